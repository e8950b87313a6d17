/** Puts the reason for a failure into one short line, with nothing that could be a credential. */

import { Omitted, PAGE_TAG } from "./bodies.js";
import { isObject, parseOrKeep } from "./json.js";

const REASON_LENGTH = 1_000;
const MASK = "[credential]";

const STATUSES: Record<number, string> = {
  400: "The request is not valid.",
  401: "Not signed in, or the session has expired.",
  403: "This is not allowed.",
  404: "It was not found.",
  409: "It conflicts with the current state.",
  410: "It no longer exists.",
  412: "It has changed in the meantime.",
  413: "The request is too large.",
  422: "The request is not valid.",
  429: "Too many requests. Try again later.",
};

/** Keys under which APIs explain a failure. */
const MESSAGE_KEY =
  /^(.*errors?|error_?(description|summary)|.*(message|msg)s?|details?|reasons?|issues|violations|invalid[-_]?params)$/i;
const HEADERS_KEY = /(headers|cookies?)$/i;
/** Keys that hold the HTTP exchange or a stack trace, which explain nothing to a user. */
const DEBUG_KEY = /^(config|request|response|stack.*|trace.*|status(code)?)$/i;

const SECRET_NAME =
  "(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private)[-_ ]?key|authorization|credentials?|signature|session(?:[-_]?id)?|csrf|xsrf)";
const SECRET_KEY = new RegExp(SECRET_NAME, "i");
/** Long or with a digit, so that "password: required" and "Basic authentication" stay readable. */
const SECRET_VALUE = "(?:[\\w.~+/=-]{16,}|(?=[\\w.~+/=-]*\\d)[\\w.~+/=-]{6,})";
/** What the first group matches is kept, and the rest is masked. */
const SECRETS = [
  `()\\b(?:Bearer|Basic)\\s+${SECRET_VALUE}`,
  "()\\beyJ[\\w-]+\\.[\\w-]+\\.[\\w-]*", // A JWT.
  "()\\b(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza)[\\w-]{16,}", // Vendors' keys.
  "()-----BEGIN [^]*", // A PEM key.
  "(://)[^\\s/@]+(?=@)", // The user and password in a URL.
  "(\\b(?:cookie|authorization): )[^\\n]*[\\d=][^\\n]*", // A quoted header.
  `(${SECRET_NAME}["']?\\s*[:=]\\s*["'])[^"']+`,
  `(${SECRET_NAME}=)[^\\s&;]+`,
  `(${SECRET_NAME}(?: is)?:? +["']?)${SECRET_VALUE}`,
].map((pattern) => new RegExp(pattern, "gi"));

export function statusInWords(status: number | null): string {
  if (!status || status < 400) return "The call failed.";
  return STATUSES[status] ?? (status < 500 ? "The API refused the request." : "The server failed.");
}

/**
 * The reason in an error's body, or "". With `messagesOnly`, fields that are not known to be
 * messages are left out. A 409 may hold the whole record, with fields that a projection drops.
 */
export function reasonIn(body: unknown, messagesOnly: boolean): string {
  try {
    const text = [...new Set(phrasesIn(body, "", messagesOnly))].join("; ");
    // Masking comes before the last cut, which could leave half a credential that fits no pattern.
    const masked = SECRETS.reduce(
      (rest, secret) => rest.replace(secret, `$1${MASK}`),
      text.slice(0, 8 * REASON_LENGTH),
    ).replace(/\s+/g, " ");
    return masked.length > REASON_LENGTH ? `${masked.slice(0, REASON_LENGTH - 1)}…` : masked;
  } catch {
    return ""; // The body refers to itself.
  }
}

/** Each message, after the name of the field that it is about. */
function phrasesIn(given: unknown, field: string, messagesOnly: boolean): string[] {
  const value = typeof given === "string" && /^\s*[{[]/.test(given) ? parseOrKeep(given) : given;
  if (Array.isArray(value)) return value.flatMap((item) => phrasesIn(item, field, messagesOnly));
  if (typeof value === "string") {
    // A message may go on to quote the body: a web page, or JSON with any fields in it.
    const [beforePage = ""] = value.split(PAGE_TAG, 1);
    const text = (messagesOnly ? beforePage.replace(/[{[]\s*["{][\s\S]*/, "") : beforePage).trim();
    return text ? [field ? `${field}: ${text}` : text] : [];
  }
  if (!isObject(value) || value instanceof Omitted) return [];

  const entries = Object.entries(value).filter(([key]) => !HEADERS_KEY.test(key));
  const within = (key: string) => (MESSAGE_KEY.test(key) ? field : field ? `${field}.${key}` : key);
  const byField = (fields: [string, unknown][]) =>
    fields.flatMap(([key, inner]) => phrasesIn(inner, within(key), messagesOnly));
  if (isFieldMap(value)) return byField(entries);

  const about = fieldNamedBy(value) || field;
  // Records have titles too. One beside an HTTP status is that of RFC 9457 or JSON:API.
  const hasTitle = !messagesOnly || Number(value.status) >= 400;
  const messages = entries
    .filter(([key]) => MESSAGE_KEY.test(key) || (key === "title" && hasTitle))
    .flatMap(([key, inner]) =>
      key === "errors" && isObject(inner) && Object.values(inner).every(isText)
        ? byField(Object.entries(inner))
        : phrasesIn(inner, about, messagesOnly),
    );
  if (messages.length > 0) return messages;
  if (fieldNamedBy(value) && isText(value.code)) return phrasesIn(value.code, about, true);
  if (messagesOnly) return [];
  return byField(
    entries
      .filter(([key]) => !DEBUG_KEY.test(key))
      .map(([key, inner]) => {
        if (SECRET_KEY.test(key)) return [key, MASK];
        // A larger number may have been rounded, and is left out.
        const isExact = typeof inner === "number" && Math.abs(inner) < 2 ** 53;
        return [key, isExact ? String(inner) : inner];
      }),
  );
}

/** Lists of messages by field, as Rails, Laravel and Django give them. */
function isFieldMap(value: unknown): boolean {
  const holdsMessages = (inner: unknown) =>
    Array.isArray(inner)
      ? inner.every((item) => isText(item) || isFieldMap(item))
      : isFieldMap(inner);
  return isObject(value) && Object.values(value).every(holdsMessages);
}

function fieldNamedBy(error: Record<string, unknown>): string {
  const { loc, field, path, pointer, param, source, name, reason } = error;
  const place = loc ?? field ?? pointer ?? param ?? (isObject(source) ? source.pointer : null);
  // Spring and NestJS give the request's URL as `path`, and an Error's `name` is its class.
  const parts = place ?? (Array.isArray(path) ? path : reason && name);
  return Array.isArray(parts) ? parts.join(".") : isText(parts) ? parts : "";
}

function isText(value: unknown): value is string {
  return typeof value === "string";
}
