/**
 * What a result may hold. The server applies the same rules again: see `contracts/results.py`.
 * Tests hold the two together.
 */

import { encode, isObject, type Json, parseOrKeep, utf8 } from "./json.js";
import { RESULT_BYTES } from "./protocol.js";

export const TRUNCATION_NOTE = "…truncated";
const UNREADABLE = "The response was left out, because it could not be read as JSON.";
/** Marks of text that may hold fields: JSON, XML, a query string, or the lines of CSV or YAML. */
const STRUCTURE = /[{[<="\n\r]/;
const COUNT = /^(?:…truncated: (\d{1,15}) items|(\d{1,15}) fields) in all$/;

/** Keeps the fields that the dotted `paths` name. A path applies to each item of a list. */
export function project(body: Json, paths: readonly string[] | null): Json {
  if (!paths) return body;
  if (Array.isArray(body)) return body.map((item) => project(item, paths));
  if (typeof body === "string") return projectText(body, paths);
  if (!isObject(body)) return body;
  const kept = Object.entries(body).flatMap(([key, value]) => {
    if (paths.includes(key) || (key === TRUNCATION_NOTE && countIn(value))) return [[key, value]];
    const inner = paths
      .filter((path) => path.startsWith(`${key}.`))
      .map((path) => path.slice(key.length + 1));
    return inner.length > 0 ? [[key, project(value, inner)]] : [];
  });
  return Object.fromEntries(kept);
}

/** Text where the paths expect fields. JSON is projected, and only a plain line is kept as it is. */
function projectText(text: string, paths: readonly string[]): string {
  if (!STRUCTURE.test(text.trim())) return text;
  const parsed = parseOrKeep(text) as Json;
  return parsed === text ? UNREADABLE : encode(project(parsed, paths));
}

/** At most `limit` bytes of UTF-8, the note included, cut between characters. */
export function truncateText(text: string, limit = RESULT_BYTES): string {
  if (utf8(text).length <= limit) return text;
  const room = new Uint8Array(limit - utf8(TRUNCATION_NOTE).length);
  const { read } = new TextEncoder().encodeInto(text, room);
  return text.slice(0, read) + TRUNCATION_NOTE;
}

/** The count in the note of an earlier cut, or 0. */
export function countIn(note: Json | undefined): number {
  const found = typeof note === "string" ? COUNT.exec(note) : null;
  return Number(found?.[1] ?? found?.[2] ?? 0);
}
