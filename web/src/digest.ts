/**
 * Shortens a large result, and is loaded when there first is one. `contracts/shortening.py` describes
 * a shortened result and applies the same rules. Tests hold the two together.
 */

import { isObject, type Json, type JsonObject, utf8 } from "./json.js";
import { MOST_RESULT_BYTES, type Shortened } from "./protocol.js";
import { countIn, TRUNCATION_NOTE, truncateText } from "./results.js";

/** The names of fields that say how much there is, or how to get the rest. */
const PAGING = /total|count|cursor|next|prev|more|token|pag(e|ing|ination)|meta|link/i;
/** A field is offered at least this many bytes, so an id, a date or a title stays whole. */
const LEAST_ROOM = 96;

/** The body and its outline together take at most `limit` bytes. */
export function shorten(body: Json, limit: number): { body: Json; shortened?: Shortened } {
  if (typeof body === "string") {
    // Escapes do not count towards the limit of plain text, but a frame must still carry them.
    const text = fitIn(truncateText(body, limit), MOST_RESULT_BYTES);
    if (text === body) return { body };
    return { body: text, shortened: { bytes: utf8(body).length, fields: {}, name: null } };
  }
  const bytes = size(body);
  if (bytes <= limit) return { body };
  const fields = outlineOf(body, Math.floor(limit / 4));
  return { body: fitIn(body, limit - size(fields)), shortened: { bytes, fields, name: null } };
}

function size(value: Json): number {
  return utf8(JSON.stringify(value)).length;
}

/** As much of the value as fits in `room` bytes, which must be at least `LEAST_ROOM`. */
function fitIn(value: Json, room: number): Json {
  if (size(value) <= room) return value;
  if (Array.isArray(value)) return fitList(value, room);
  if (isObject(value)) return fitObject(value, room);
  let start = "";
  room -= size(TRUNCATION_NOTE);
  for (const character of String(value)) {
    room -= size(character) - 2;
    if (room < 0) break;
    start += character;
  }
  return start + TRUNCATION_NOTE;
}

/** The first items, whole. Only if not even one fits is that one shortened. */
function fitList(list: Json[], room: number): Json {
  const earlier = countIn(list.at(-1));
  const [items, count] = earlier ? [list.slice(0, -1), earlier] : [list, list.length];
  const note = `${TRUNCATION_NOTE}: ${count} items in all`;
  room -= size([note]);
  const kept: Json[] = [];
  for (const item of items) {
    const bytes = size(item) + 1;
    if (bytes > room) break;
    kept.push(item);
    room -= bytes;
  }
  if (kept.length === 0 && room > LEAST_ROOM) kept.push(fitIn(items[0] ?? null, room - 1));
  return kept.length === count ? kept : [...kept, note];
}

/**
 * Totals and cursors come first. Then small fields stay whole, and large ones share the rest.
 * A map keyed by id is treated as a list is: its first entries stay whole.
 */
function fitObject(object: JsonObject, room: number): Json {
  const count = Object.keys(object).length;
  const note = { [TRUNCATION_NOTE]: `${countIn(object[TRUNCATION_NOTE]) || count} fields in all` };
  room -= size(note);
  const fields = Object.entries(object)
    .filter(([key]) => key !== TRUNCATION_NOTE)
    .map(([key, value]) => ({ key, value, label: size(key) + 2, bytes: size(value) }));
  const kept = new Map<string, Json>();

  const keep = ({ key, value, label, bytes }: (typeof fields)[number], most: number) => {
    const share = Math.min(most, room - label);
    if (share < Math.min(bytes, LEAST_ROOM)) return;
    const fitted = fitIn(value, share);
    kept.set(key, fitted);
    room -= label + size(fitted);
  };

  const smallestFirst = [...fields].sort((a, b) => a.bytes - b.bytes);
  for (const field of smallestFirst) {
    if (PAGING.test(field.key) && field.bytes <= (room * 3) / 4) keep(field, room);
  }
  if (isMap(object)) {
    for (const [place, entry] of fields.filter(({ key }) => !kept.has(key)).entries()) {
      if (place > 0 && entry.label + entry.bytes > room) break;
      keep(entry, room);
    }
  } else {
    const rest = smallestFirst.filter(({ key }) => !kept.has(key));
    for (const [place, field] of rest.entries()) {
      keep(field, Math.max(Math.floor(room / (rest.length - place)), LEAST_ROOM));
    }
  }
  const inOrder = fields.filter(({ key }) => kept.has(key)).map(({ key }) => [key, kept.get(key)]);
  return { ...Object.fromEntries(inOrder), ...(kept.size < count && note) };
}

/** Whether the keys are data, such as ids: there are very many, or their values are alike. */
function isMap(object: JsonObject): boolean {
  const values = Object.values(object);
  const records = values.filter((value) => isObject(value) && Object.keys(value).length > 0);
  if (values.length > 200 || records.length < 5) return values.length > 200;
  const sharing = (key: string) => records.filter((each) => Object.hasOwn(each as object, key));
  const keys = Object.keys(records[0] as object).slice(0, 20);
  return keys.some((key) => sharing(key).length * 4 >= values.length * 3);
}

/** The names of the fields, from the top down, for as long as there is room. */
function outlineOf(body: Json, room: number): Shortened["fields"] {
  const outline = new Map<string, string[]>();
  room -= size({}) + size(TRUNCATION_NOTE) + 1;
  let level: [string, Json[]][] = [["", [body]]];
  while (level.length > 0 && room >= 0) {
    const below: typeof level = [];
    const named: [string, string[]][] = [];
    for (const [path, values] of level) {
      const prefix = path && `${path}.`;
      const entries: Json[][] = [];
      const children = new Map<string, Json[]>();
      for (const value of values) {
        if (isObject(value) && isMap(value)) entries.push(Object.values(value));
        else if (isObject(value)) {
          for (const [key, child] of Object.entries(value)) append(children, key, child);
        }
      }
      named.push([path || "@", [...children.keys()]]);
      below.push(
        [`${path}[]`, values.filter(Array.isArray).flat()],
        [`${prefix}*`, entries.flat()],
      );
      for (const [key, found] of children) below.push([prefix + key, found]);
    }
    // Small objects go first, so that one large one does not crowd out many.
    for (const [path, names] of named.sort((a, b) => a[1].length - b[1].length)) {
      for (const [place, name] of names.entries()) {
        if (room < 0) break;
        room -= size(name) + 1 + (place ? 0 : size(path) + 3);
        if (room >= 0 || place) append(outline, path, room < 0 ? TRUNCATION_NOTE : name);
      }
    }
    level = below.filter(([, values]) => values.length > 0);
  }
  return Object.fromEntries(outline);
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}
