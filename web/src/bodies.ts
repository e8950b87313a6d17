/** Turns a response's body into data or text, or into a description if the model cannot use it. */

import { parseOrKeep } from "./json.js";

/** Stands for a body that is not passed on. In a result it becomes its description. */
export class Omitted {
  constructor(readonly description: string) {}

  toJSON(): string {
    return this.description;
  }
}

/** A page's forms hold tokens, so none of it is passed on. */
export const WEB_PAGE = new Omitted("A web page, which was left out.");
export const PAGE_TAG = /<(!doctype html|html|head|body|form|input|meta|script)[\s>]/i;

/** An event stream is text too, but it may never end. */
const TEXT_TYPE = /^$|^text\/(?!event-stream)|(json|xml|yaml|javascript|urlencoded)$/;

export function file(type: string, bytes?: number): Omitted {
  return new Omitted(`A file${bytes ? ` of ${bytes} bytes` : ""}${type && ` (${type})`}.`);
}

/** Describes a Blob, a buffer or a stream. Gives null for any other value. */
export function asFile(value: unknown, type = ""): Omitted | null {
  if (value instanceof Blob) return file(type || mediaType(value.type), value.size);
  if (value instanceof ReadableStream) return file(type);
  const isBuffer = value instanceof ArrayBuffer || value instanceof Uint8Array;
  return isBuffer ? file(type, value.byteLength) : null;
}

/** A Content-Type without its parameters. */
export function mediaType(header: unknown): string {
  return /^[\w.+-]+\/[\w.+-]+/.exec(String(header))?.[0].toLowerCase() ?? "";
}

/** Reads a body that nobody has read. The download of a file is cancelled instead. */
export async function readBody(response: Response, type: string): Promise<unknown> {
  if (!response.body) return null;
  if (TEXT_TYPE.test(type)) return parseOrKeep(screenText(await response.text(), type) || null);
  // Not awaited: if the SDK has cloned the response, this settles only once the clone is read.
  response.body.cancel().catch(() => {});
  const { headers } = response;
  const bytes = headers.has("content-encoding") ? undefined : Number(headers.get("content-length"));
  return bytes === 0 && headers.has("content-length") ? null : file(type, bytes);
}

/** The same for a body that an SDK has read, in whichever form it was asked for. */
export async function decodeBody(body: unknown, type: string, failed: boolean): Promise<unknown> {
  if (typeof body === "string") {
    const text = screenText(body, type) || null;
    return /^\s*[{[]/.test(body) ? parseOrKeep(text) : text;
  }
  const described = asFile(body, type);
  // An SDK that expects a file also delivers the API's refusal, or a sign-in page, as bytes.
  const isMessage = described && (failed || /(json|html)$/.test(type));
  return isMessage ? readBody(new Response(body as BodyInit), type) : (described ?? body);
}

/** Gives the text back unless it is a web page, or a file that was read as text. */
export function screenText(text: string, type = ""): string | Omitted {
  if (text && (!TEXT_TYPE.test(type) || /^%PDF-|\0/.test(text))) return file(type);
  // The type alone does not tell: Express and PHP label plain words and even JSON as text/html.
  const isPage = type.includes("html")
    ? !/^\s*[{[]/.test(text) && /<[a-z!][^<>]*>/i.test(text)
    : /^\s*</.test(text) && PAGE_TAG.test(text);
  return isPage ? WEB_PAGE : text;
}
