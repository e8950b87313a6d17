/** The browser's own check of a call, made just before it runs. */

import { type Schema, Validator } from "@cfworker/json-schema";
import { isObject, type Json, type JsonObject } from "./json.js";
import { pathFault } from "./paths.js";
import type { Tool } from "./protocol.js";

/** Why these arguments must not run, or null. */
export function faultIn(args: JsonObject, tool: Tool): string | null {
  if (hasRoundedInteger(args)) return "A number is too large for a browser to keep exact.";
  try {
    const { errors } = new Validator(portable(tool.arguments) as Schema, "2020-12").validate(args);
    const cause = errors.findLast((error) => error.keyword !== "false");
    return cause ? `${cause.instanceLocation}: ${cause.error}` : pathFault(args, tool);
  } catch (error) {
    return `The schema cannot be read: ${error}`;
  }
}

/** A rounded id would name another record than the one that was approved. */
export function hasRoundedInteger(value: Json): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && Object.values(value ?? {}).some(hasRoundedInteger);
}

/** Leaves to the server what validators disagree on: formats, and other dialects of patterns. */
export function portable(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(portable);
  if (!isObject(schema)) return schema;
  const kept = Object.entries(schema).flatMap(([keyword, value]) => {
    if (keyword === "const" || keyword === "enum") return [[keyword, value]];
    if (typeof value !== "string") return [[keyword, portable(value)]];
    const disputed = keyword === "format" || (keyword === "pattern" && !compiles(value));
    return disputed ? [] : [[keyword, value]];
  });
  return Object.fromEntries(kept);
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}
