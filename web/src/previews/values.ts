/** Finds values by the manifest's dotted paths, in responses and in arguments. Pure. */

import { deepCompareStrict } from "@cfworker/json-schema";
import { isObject, type Json, type JsonObject, own } from "../json.js";
import type { Tool } from "../protocol.js";

/**
 * The value at a path, which passes through lists. Undefined means that it is not known. A null on
 * the way is the answer: an issue whose `milestone` is null is known to have no `milestone.id`.
 */
export function valueAt(value: Json | undefined, path: string): Json | undefined {
  if (value === null) return null;
  if (Array.isArray(value)) {
    const found = value.flatMap((item) => valueAt(item, path));
    return found.includes(undefined) ? undefined : (found as Json[]);
  }
  if (!isObject(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  const key = Object.keys(value).find((each) => path.startsWith(`${each}.`));
  return key === undefined ? undefined : valueAt(value[key], path.slice(key.length + 1));
}

/** The values that are known, of those that `paths` name. */
export function valuesAt(source: Json, paths: Record<string, string> = {}): JsonObject {
  const found = Object.entries(paths).map(([key, path]) => [key, valueAt(source, path)]);
  return Object.fromEntries(found.filter(([, value]) => value !== undefined));
}

/** APIs give an empty list as `[]` in one response and as null in the next. */
export function isSame(a: Json | undefined, b: Json | undefined): boolean {
  const plain = (value: Json | undefined) => (Array.isArray(value) && !value.length ? null : value);
  return deepCompareStrict(plain(a), plain(b));
}

/** A key names an argument or, if there is none of that name, a field inside one. */
export function stepsTo(key: string, tool: Tool): string[] {
  return own(tool.arguments.properties, key) === undefined ? key.split(".") : [key];
}

export function schemaOf(key: string, tool: Tool): Json | undefined {
  const inner = (schema: Json | undefined, step: string) => own(own(schema, "properties"), step);
  return stepsTo(key, tool).reduce(inner, tool.arguments);
}

/** Gives ids the type that the tool takes them in, since one API may have both `7` and `"7"`. */
export function typedFor(tool: Tool, ids: JsonObject): JsonObject {
  const typed = Object.entries(ids).map(([key, id]) => {
    const type = own(schemaOf(key, tool), "type");
    if (type === "string" && typeof id === "number") return [key, String(id)];
    const isInteger = Number.isSafeInteger(Number(id)) && String(Number(id)) === id;
    return [key, type === "integer" && isInteger ? Number(id) : id];
  });
  return Object.fromEntries(typed);
}
