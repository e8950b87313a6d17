/**
 * Finds the HTTP response in whatever an SDK returns or throws, and takes only what `HttpReply` names.
 * The rest stays behind, because that is where the Authorization header is.
 */

import { decodeBody, mediaType, readBody, screenText, WEB_PAGE } from "./bodies.js";
import { isObject, parseOrKeep } from "./json.js";

type Fields = Record<string, unknown>;

export interface HttpReply {
  /** Null if the SDK does not tell, and 0 if the browser does not. */
  status: number | null;
  /** Whether a redirect is known to have happened. Some SDKs hide it. */
  redirected: boolean;
  /** The address that answered, or "". */
  url: string;
  /** Data, text or an `Omitted`. Undefined if the SDK read it and did not hand it over. */
  body: unknown;
  /** The response's, in the SDK's own form. Only those that a tool lists are ever read. */
  headers?: unknown;
}

/** A Response, `{ data, error, response }` and its kin, or `{ data, status, headers }`. */
export function holdsResponse(value: unknown): value is Fields {
  if (!isObject(value)) return false;
  if (fetchResponseIn(value) || value.request instanceof Request) return true;
  return statusOf(value) !== null && [value, value.response].some(hasHeaders);
}

/** For a function that returned only data. */
export function replyWith(data: unknown): HttpReply {
  const body = typeof data === "string" ? screenText(data) : data;
  return { status: null, redirected: false, url: "", body };
}

/** For a value that holds a response, or one that was thrown. */
export async function replyIn(outer: Fields): Promise<HttpReply> {
  const fetched = fetchResponseIn(outer);
  const inner = fieldsOf(fetched ?? (isObject(outer.response) ? outer.response : outer));
  const { headers } = inner;
  const type = mediaType(
    headers instanceof Headers ? headers.get("content-type") : fieldsOf(headers)["content-type"],
  );
  const request = fieldsOf(inner.request);
  // Axios tells where it ended up only through its XMLHttpRequest or, in Node, its request.
  const url = String(
    fetched?.url ?? request.responseURL ?? fieldsOf(request.res).responseUrl ?? "",
  );
  const redirected = fetched
    ? fetched.redirected || fetched.type === "opaqueredirect"
    : leftItsAddress(fieldsOf(inner.config), url);

  const given = [holdsResponse(outer) ? outer.error : null, outer.data, outer.body]
    .concat(inner.data, inner.body)
    .find((body) => body != null && !(body instanceof Error) && body !== fetched?.body);
  const unread = fetched && !fetched.bodyUsed && !fetched.body?.locked ? fetched : undefined;
  const status = statusOf(outer);
  let body: unknown;
  if (given !== undefined) {
    body = await decodeBody(
      await withEveryDigit(given, unread, request),
      type,
      (status ?? 0) >= 400,
    );
  } else if (unread) body = await readBody(unread, type);
  else if (type.includes("html")) body = WEB_PAGE;
  return { status, redirected, url, body, headers: headers ?? outer.headers };
}

export function statusOf({ status, statusCode, response, raw }: Fields): number | null {
  const candidates = [status, statusCode, fieldsOf(response).status, fieldsOf(raw).status];
  return (candidates.find(Number.isSafeInteger) as number | undefined) ?? null;
}

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

/**
 * An SDK's JSON.parse rounds large integers, so the text is parsed again if it is still there.
 * Data that differs from the text in any other way was changed by the app, and is left as it is.
 */
async function withEveryDigit(data: unknown, unread: Response | undefined, xhr: Fields) {
  try {
    const rounded = JSON.stringify(data);
    if (typeof data === "string" || !/\d{16}|\de\+/.test(rounded)) return data;
    const text = String(unread ? await unread.text() : xhr.responseText);
    return JSON.stringify(JSON.parse(text)) === rounded ? parseOrKeep(text) : data;
  } catch {
    return data;
  }
}

/** Whether the answer came from another address than Axios's `config` asked for. */
function leftItsAddress({ baseURL, url = "" }: Fields, answeredAt: string): boolean {
  if (!answeredAt || !(baseURL || url)) return false;
  const path = String(url);
  const isRelative = baseURL && !/^(\w+:)?\/\//.test(path);
  const base = String(baseURL);
  const joined = path ? `${base.replace(/\/+$/, "")}/${path.replace(/^\/+/, "")}` : base;
  const asked = new URL(isRelative ? joined : path, globalThis.document?.baseURI ?? answeredAt);
  const answered = new URL(answeredAt);
  return asked.origin + asked.pathname !== answered.origin + answered.pathname;
}

function fetchResponseIn(value: Fields): Response | undefined {
  return [value, value.response, value.raw].find((each) => each instanceof Response);
}

function hasHeaders(value: unknown): boolean {
  return typeof fieldsOf(value).headers === "object";
}
