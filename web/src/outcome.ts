/**
 * Says how a call ended, from what its function returned or threw.
 *
 * It is `ok` only if the API did it. A write is an `error` only if the API refused it, because an
 * error invites the model to try again. Every other write is `unknown`.
 */

import { asFile, Omitted, WEB_PAGE } from "./bodies.js";
import { listedHeaders } from "./headers.js";
import { encode, isObject, type Json } from "./json.js";
import type { CallError, Tool } from "./protocol.js";
import { reasonIn, statusInWords } from "./reasons.js";
import {
  fieldsOf,
  type HttpReply,
  holdsResponse,
  replyIn,
  replyWith,
  statusOf,
} from "./responses.js";
import { project } from "./results.js";

/** A body is projected, but not yet shortened. */
export type Outcome = Listed &
  ({ status: "ok"; body: Json } | { status: "error" | "unknown"; error: CallError });

/** The response headers that the tool lists. */
type Listed = { headers?: Record<string, string> };

/** `refused` means that the request certainly changed nothing. */
type Failure = { error: CallError; refused: boolean };
/** What one response says: its data, or how it failed. */
type Judgement = ({ data: unknown } | Failure) & { listed?: Listed };

export const DIGITS_LOST = "(exact digits lost)";

const SIGN_IN_URL = /^[^?#]*\/((log|sign)[-_]?(in|on)|sso|authorize)(\.\w+)?\/?($|[?#;])/i;
/** What SDKs say when they have only the status, which is told better in words. */
const STOCK_MESSAGE =
  /^Request failed with status|^Response returned an error|^HTTP \d+$|^Http failure r/;

/** Calls `run` once. Never throws. `onSuccess` gets the body as it is before the projection. */
export async function outcomeOf(
  run: () => unknown,
  tool: Tool,
  signal: AbortSignal,
  onSuccess?: (whole: Json) => void,
): Promise<Outcome> {
  const judgement = await new Promise((resolve) => resolve(run())).then(
    (returned) => judge(returned, returned instanceof Error, tool),
    (thrown) => judge(thrown, true, tool),
  );
  const ok = (body: Json): Outcome => ({ status: "ok", body, ...judgement.listed });
  const failed = ({ error, refused }: Failure): Outcome => {
    const inDoubt = (tool.risk !== "read" || signal.aborted) && !refused;
    return { status: inDoubt ? "unknown" : "error", error, ...judgement.listed };
  };
  if ("error" in judgement) return failed(judgement);

  try {
    const parts = await judgeWithin(judgement.data, tool);
    const failure = [...parts.values()].find((part) => "error" in part);
    // The function's other requests may have run.
    if (failure && tool.risk !== "read") return failed({ ...failure, refused: false });
    const whole = jsonOf(judgement.data, parts, tool);
    onSuccess?.(whole);
    return ok(project(whole, tool.projection));
  } catch {
    // An error here would invite the model to repeat a call that worked.
    return ok("The call succeeded, but its result cannot be written as JSON.");
  }
}

async function judge(value: unknown, threw: boolean, tool: Tool): Promise<Judgement> {
  try {
    const hasReply = holdsResponse(value) || (threw && isObject(value));
    const fields = hasReply ? fieldsOf(value) : {};
    const reply = hasReply ? await replyIn(fields) : replyWith(value);
    const complaint = threw ? { thrown: value } : fields.error ? { thrown: fields.error } : null;
    const message = failureIn(reply, complaint, tool);
    const listed = listedHeaders(reply.headers, tool.headers);
    if (message === null) return { data: reply.body, listed };
    // After a redirect the status may be that of a second request, made once the write was done.
    return { ...failureOf(reply.status, message, reply.redirected), listed };
  } catch {
    // The connection broke, or the call was aborted, in the middle of the body.
    return failureOf(null, "The response could not be read to its end.", true);
  }
}

/** Only the API's own word says that a call failed. A proxy's 502 or 504 can follow a success. */
function failureOf(status: number | null, message: string, inDoubt: boolean): Failure {
  const isFailure = status !== null && status >= 300;
  const refused = !inDoubt && isFailure && status >= 400 && status !== 502 && status !== 504;
  return { error: { status: isFailure ? status : null, message }, refused };
}

/** Why the reply is no success, or null if it is one. A `complaint` is the SDK's own error. */
function failureIn(
  reply: HttpReply,
  complaint: { thrown: unknown } | null,
  tool: Tool,
): string | null {
  const { redirected, url, body } = reply;
  const status = reply.status ?? 200;
  const unparsed = isParseError(complaint?.thrown);
  // With status 200 a body may be the data itself, of which only the messages are a reason.
  const messagesOnly = tool.projection !== null || status < 400;
  const reason = () =>
    reasonIn(body, messagesOnly) ||
    (body instanceof Omitted ? "" : reasonOf(complaint?.thrown, tool)) ||
    (unparsed && status < 400 ? "The response is not JSON." : statusInWords(status));

  if (redirected && SIGN_IN_URL.test(url)) {
    return "The request was redirected to a sign-in page. The session may have expired.";
  }
  if (status >= 400) return reason();
  if (status >= 300 || (status === 0 && redirected)) {
    return "The request was redirected, and the redirect was not followed. The session may have expired.";
  }
  // A sign-in page comes with status 200, so these statuses are the API's own word that it is done.
  if (status === 204 || (status === 201 && body === WEB_PAGE)) return null;
  if (body === WEB_PAGE) {
    return "A web page came back instead of the API's answer. The session may have expired.";
  }
  // An SDK that expects JSON fails on an empty body, on text and on a file. The call did not.
  const onlyUnparsed = reply.status && body !== undefined && unparsed;
  if (status === 0 || (complaint && !onlyUnparsed) || admitsFailure(body, tool)) return reason();
  if (redirected && tool.risk !== "read" && status === 200 && !(body instanceof Object)) {
    return "The request was redirected, and what came back does not show that it was done.";
  }
  return null;
}

/** GraphQL and some other APIs report a failure with status 200. A read may keep partial data. */
function admitsFailure(body: unknown, { risk }: Tool): boolean {
  const { data, errors, extensions: _, ...rest } = fieldsOf(body);
  const hasErrors = Array.isArray(errors) && typeof fieldsOf(errors[0]).message === "string";
  if (hasErrors && Object.keys(rest).length === 0) return risk !== "read" || data == null;
  return risk !== "read" && (rest.ok === false || rest.success === false);
}

/** The reason in what an SDK threw: an Error, or the response's body itself. */
function reasonOf(thrown: unknown, tool: Tool): string {
  // A parser's message quotes the body, and tells the model nothing that it can act on.
  if (isParseError(thrown)) return "";
  if (!(thrown instanceof Error || holdsResponse(thrown))) {
    return reasonIn(thrown, tool.projection !== null);
  }
  const { message, response } = fieldsOf(thrown);
  const { errors } = fieldsOf(response); // Where GraphQL clients put them.
  const own = STOCK_MESSAGE.test(String(message)) ? null : message;
  return reasonIn(errors, true) || reasonIn({ ...thrown, message: own }, true);
}

function isParseError(thrown: unknown): boolean {
  const { error, cause } = fieldsOf(thrown);
  return [thrown, error, cause].some((each) => fieldsOf(each).name === "SyntaxError");
}

/** Judges each response inside the data, as `Promise.all` gives them, by the same rules. */
async function judgeWithin(data: unknown, tool: Tool): Promise<Map<unknown, Judgement>> {
  const responses = new Set<unknown>();
  stringify(data, (value) => {
    if (value instanceof Error) return null;
    if (!holdsResponse(value)) return undefined;
    responses.add(value);
    return null;
  });
  const judged = new Map<unknown, Judgement>();
  for (const response of responses) judged.set(response, await judge(response, false, tool));
  return judged;
}

/** Plain JSON, in which responses and errors have lost their HTTP. */
function jsonOf(data: unknown, parts: Map<unknown, Judgement>, tool: Tool): Json {
  const text = stringify(data, (value) => {
    const part = parts.get(value);
    if (part) return "error" in part ? part.error : jsonOf(part.data, new Map(), tool);
    if (value instanceof Error) {
      const status = statusOf(fieldsOf(value)) || null;
      return { status, message: reasonOf(value, tool) || statusInWords(status) };
    }
    if (holdsResponse(value)) return null;
    return isRounded(value) ? `about ${value.toPrecision(15)} ${DIGITS_LOST}` : undefined;
  });
  return JSON.parse(encode(JSON.parse(text)));
}

/** An integer that JavaScript would print in full although its last digits are made up. */
function isRounded(value: unknown): value is number {
  return typeof value === "number" && Math.abs(value) >= 2 ** 53 && Math.abs(value) < 1e21;
}

/** JSON.stringify that knows maps, sets and files. `replace` gives undefined to keep a value. */
function stringify(data: unknown, replace: (value: unknown) => unknown): string {
  const text = JSON.stringify(data, function (this: Record<string, unknown>, key, converted) {
    // The original, because `toJSON` has already spilled an Axios error's headers into `converted`.
    const value = this[key];
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (typeof value === "bigint") return String(value);
    const replaced = asFile(value)?.description ?? replace(value);
    return replaced === undefined ? converted : replaced;
  });
  return text ?? "null";
}
