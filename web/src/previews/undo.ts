/** Works out the call that takes another back, where enough is known for that. Pure. */

import { faultIn } from "../arguments.js";
import { isObject, type Json, type JsonObject, own } from "../json.js";
import { DIGITS_LOST } from "../outcome.js";
import type { Tool } from "../protocol.js";
import { differing, identifyingKeys, type Snapshot, type Subject } from "./snapshots.js";
import { isSame, schemaOf, stepsTo, typedFor, valueAt, valuesAt } from "./values.js";

/** The tool that takes the call back, if this user may call it. */
export function undoTool({ tool, related }: Subject): Tool | undefined {
  if (tool.undo === "restore") return tool;
  return tool.undo ? own(related, tool.undo.tool) : undefined;
}

/** The arguments that put back what an update has changed, or null. */
export function restoring(call: Subject, old: Snapshot, after: Snapshot): JsonObject | null {
  // An object that is missing afterwards has moved, and the same ids would not find it.
  if (old.status !== "ready" || after.status !== "ready") return null;
  const { tool, arguments: sent } = call;
  // Only the manifest can say for certain which arguments are ids, and need no old value.
  if (!tool.preview) return null;
  const ids = identifyingKeys(call, old);
  const fields = Object.keys(old.before).filter((key) => !ids.includes(key));
  if (!Object.entries(sent).every(([key, value]) => isCovered(key, value, [...ids, ...fields]))) {
    return null;
  }
  const changed = differing(old.before, after.before, fields);
  const keys = fields.filter(
    (key) =>
      valueAt(sent, key) !== undefined || (changed.includes(key) && wasReset(key, tool, after)),
  );
  if (!keys.some((key) => changed.includes(key))) return null;
  if (!keys.every((key) => canPutBack(key, call, old.before[key] ?? null))) return null;

  const withOld = (args: JsonObject, key: string) => {
    const value = old.before[key] ?? (Array.isArray(valueAt(sent, key)) ? [] : null);
    return withValue(args, stepsTo(key, tool), value);
  };
  return ifValid(keys.reduce(withOld, sent), tool);
}

/** The arguments that delete what a create has made, or null. */
export function removing(call: Subject, old: Snapshot, response: Json): JsonObject | null {
  const [rule, tool] = [call.tool.undo, undoTool(call)];
  if (!tool || !rule || rule === "restore") return null;
  // A PUT may create its object or replace it, and deleting it would not undo the second.
  const previewsSameObject = tool.preview && tool.preview.tool === call.tool.preview?.tool;
  if (previewsSameObject && old.status !== "missing") return null;
  const args = {
    ...valuesAt(call.arguments, rule.arguments),
    ...valuesAt(response, rule.from_result),
  };
  const wanted = Object.keys({ ...rule.arguments, ...rule.from_result });
  const areKnown = wanted.every((key) => !isSame(own(args, key) ?? null, null));
  return areKnown ? ifValid(typedFor(tool, args), tool) : null;
}

/** The arguments of a restore whose values the object does not have. */
export function notRestored(restore: JsonObject, old: Snapshot, now: Snapshot): string[] {
  const keys = Object.keys(old.before).filter((key) => valueAt(restore, key) !== undefined);
  return now.status === "ready" ? differing(old.before, now.before, keys) : [];
}

function isCovered(key: string, value: Json, known: string[]): boolean {
  if (known.includes(key)) return true;
  return (
    isObject(value) &&
    Object.entries(value).every(([inner, each]) => isCovered(`${key}.${inner}`, each, known))
  );
}

/** A PUT empties the fields that it leaves out, or gives them their defaults. */
function wasReset(key: string, tool: Tool, after: Snapshot): boolean {
  const now = own(after.before, key) ?? null;
  return [null, "", own(schemaOf(key, tool), "default")].some((reset) => isSame(reset, now));
}

function canPutBack(key: string, { tool, arguments: args }: Subject, old: Json): boolean {
  // A query or a header has no way to say null.
  const place = own(schemaOf(key, tool), "x-in");
  if (isSame(old, null) && (place === "query" || place === "header")) return false;
  return !addsKeys(valueAt(args, key), old);
}

/** An API that merges objects would keep a key that the old value simply lacks. */
function addsKeys(sent: Json | undefined, old: Json | undefined): boolean {
  if (!isObject(sent) || !isObject(old)) return false;
  return Object.keys(sent).some((key) => !Object.hasOwn(old, key) || addsKeys(sent[key], old[key]));
}

function withValue(
  holder: Json | undefined,
  [step = "", ...rest]: string[],
  value: Json,
): JsonObject {
  const inner = rest.length > 0 ? withValue(own(holder, step), rest, value) : value;
  return { ...(isObject(holder) && holder), [step]: inner };
}

function ifValid(args: JsonObject, tool: Tool): JsonObject | null {
  return JSON.stringify(args).includes(DIGITS_LOST) || faultIn(args, tool) ? null : args;
}
