/** The app's objects in a response, by its tool's `links`. The same as `contracts/objects.py`. */

import { encode, isObject, type Json, type JsonObject, utf8 } from "../json.js";
import { DIGITS_LOST } from "../outcome.js";
import type { AppObject, LinkRule } from "../protocol.js";
import { filtersOf } from "./names.js";

export const OBJECTS_PER_RESULT = 1_000;
const NAME_CHARACTERS = 300;
const URL_CHARACTERS = 2_000;

const FIELD = /\{([^{}]+)\}/g;
const ONE_FIELD = /^\{[^{}]+\}$/;
/** Browsers read a backslash as a slash and skip line breaks, so such a URL is not what it seems. */
const MISLEADING = /\\|[^ -\u{10ffff}]/u;

export interface Found {
  objects: AppObject[];
  /** The names of the objects that did not fit, or that have no URL. */
  omitted_names: string[];
}

/** The first objects that have a URL, for as long as they fit in `room` bytes. */
export function objectsIn(
  response: Json,
  rules: LinkRule[],
  origin: string,
  room: number,
  args: Json = null,
): Found {
  // The rules with the fewest objects go first, so that a long list does not crowd them out.
  const groups = rules.map((rule) => byRule(response, rule, origin, args));
  const objects: AppObject[] = [];
  const omitted: string[][] = [];
  for (const each of merged(groups.sort((a, b) => a.length - b.length).flat())) {
    if (each.url) room -= utf8(encode(each)).length + 1;
    if (each.url && room >= 0 && objects.length < OBJECTS_PER_RESULT) objects.push(each);
    else omitted.push(each.names);
  }
  return { objects, omitted_names: filtersOf(omitted.flat()) };
}

function byRule(response: Json, rule: LinkRule, origin: string, args: Json): AppObject[] {
  const found = records(response, rule.objects?.split(".") ?? []).map((record) => {
    const fields = { ...record, arguments: args };
    const names = rule.names.map((name) => filled(name, fields));
    return {
      names: names.filter((name) => name && name === clipped(name)),
      url: resolved(filled(rule.url, fields, !ONE_FIELD.test(rule.url)), origin),
      title: clipped(filled(rule.title ?? "", fields)) || null,
    };
  });
  return merged(found.filter(({ names }) => names.length > 0));
}

function records(value: Json | undefined, path: string[]): JsonObject[] {
  if (Array.isArray(value)) return value.flatMap((item) => records(item, path));
  if (!isObject(value)) return [];
  const [first, ...rest] = path;
  return first === undefined ? [value] : records(value[first], rest);
}

/** The same URL is the same object, which has all of the names and the first title. */
function merged(objects: AppObject[]): AppObject[] {
  const byUrl = new Map<string, { names: Set<string>; title: string | null }>();
  for (const { names, url, title } of objects) {
    const same = byUrl.get(url) ?? { names: new Set(), title };
    for (const name of names) same.names.add(name);
    byUrl.set(url, same);
  }
  return Array.from(byUrl, ([url, { names, title }]) => ({ names: [...names], url, title }));
}

/** Empty if one of the template's fields has no value. */
function filled(template: string, fields: JsonObject, inUrl = false): string {
  let isWhole = true;
  const text = template.replace(FIELD, (_, path: string) => {
    const value = textAt(fields, path);
    if (!value || (inUrl && /^\.\.?$/.test(value))) isWhole = false;
    return inUrl ? encodeURIComponent(value) : value;
  });
  return isWhole ? text : "";
}

function textAt(fields: JsonObject, path: string): string {
  let value: Json | undefined = fields;
  for (const name of path.split(".")) value = isObject(value) ? value[name] : undefined;
  if (Number.isSafeInteger(value)) return String(value);
  return typeof value === "string" && !value.endsWith(DIGITS_LOST) ? value.trim() : "";
}

function clipped(text: string): string {
  return [...text.slice(0, 2 * NAME_CHARACTERS)].slice(0, NAME_CHARACTERS).join("");
}

/** Empty unless it is a plain web address. */
function resolved(url: string, origin: string): string {
  if (!url || MISLEADING.test(url)) return "";
  try {
    const { href, protocol, username, password } = new URL(url, origin || undefined);
    const isPlain = /^https?:$/.test(protocol) && !username && !password;
    return isPlain && href.length <= URL_CHARACTERS ? href : "";
  } catch {
    return "";
  }
}
