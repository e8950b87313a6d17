/** The state of a call's object at one moment, and how two such states compare. Pure. */

import { isObject, type Json, type JsonObject, own } from "../json.js";
import type { Preview as PreviewRule } from "../protocol.js";
import type { Call, Preview } from "../state.js";
import { isSame, valueAt, valuesAt } from "./values.js";

export type Snapshot = Omit<Preview, "changedSince">;

/** As much of a call as it takes to read its object. */
export type Subject = Pick<Call, "tool" | "arguments" | "related">;

export const BLANK: Snapshot = {
  status: "ready",
  name: null,
  before: {},
  details: {},
  names: {},
  error: null,
};

export function snapshotOf(body: Json, { name, fields, details = [] }: PreviewRule): Snapshot {
  return {
    ...BLANK,
    name: name ? nameIn(valueAt(body, name)) : null,
    before: valuesAt(body, fields),
    details: valuesAt(body, Object.fromEntries(details.map((path) => [path, path]))),
  };
}

/** What an app's own function gave, without whatever has the wrong shape. */
export function snapshotFromApp({ name, before, details, names }: JsonObject): Snapshot {
  const entries = (value: Json | undefined) => Object.entries(isObject(value) ? value : {});
  const texts = (byId: Json) =>
    Object.fromEntries(entries(byId).filter(([, text]) => typeof text === "string"));
  return {
    ...BLANK,
    name: nameIn(name),
    before: Object.fromEntries(entries(before)),
    details: Object.fromEntries(entries(details)),
    names: Object.fromEntries(
      entries(names).map(([key, byId]) => [key, texts(byId)]),
    ) as Snapshot["names"],
  };
}

export function nameIn(value: Json | undefined): string | null {
  const parts = [value]
    .flat()
    .filter((part) => typeof part === "string" || typeof part === "number");
  return parts.join(", ") || null;
}

/** The arguments that say which object is meant. They are not changes. */
export function identifyingKeys(
  { tool, arguments: args }: Subject,
  { before }: Snapshot,
): string[] {
  if (tool.preview) return Object.values(tool.preview.arguments ?? {});
  // If the manifest does not name them, they are taken to be those that have no old value.
  const hasOld = (argument: string) =>
    Object.keys(before).some((key) => `${key}.`.startsWith(`${argument}.`));
  return Object.keys(args).filter((argument) => !hasOld(argument));
}

/** Whether a write's arguments hold each id of the card's object, so that it may change that. */
export function concerns(write: Subject, card: Subject, snapshot: Snapshot): boolean {
  const ids = (call: Subject, keys: string[]) =>
    keys.map((key) => String(valueAt(call.arguments, key)));
  const wanted = ids(card, identifyingKeys(card, snapshot));
  const isSameRead = write.tool.preview && write.tool.preview.tool === card.tool.preview?.tool;
  // Where the ids are known, other values do not count: milestone 2 is not issue 2.
  const given =
    isSameRead || write.tool.name === card.tool.name
      ? ids(write, identifyingKeys(write, snapshot))
      : leaves(write.arguments);
  return wanted.every((id) => given.includes(id));
}

function leaves(value: Json): string[] {
  return value && typeof value === "object"
    ? Object.values(value).flatMap(leaves)
    : [String(value)];
}

/** Whether the call's card shows the same for both: name, details and the fields that it sends. */
export function showsSame(call: Subject, a: Snapshot, b: Snapshot): boolean {
  const sent = Object.keys({ ...a.before, ...b.before }).filter(
    (key) => valueAt(call.arguments, key) !== undefined,
  );
  return (
    a.status === b.status &&
    a.name === b.name &&
    differing(a.before, b.before, sent).length === 0 &&
    differing(a.details, b.details, Object.keys({ ...a.details, ...b.details })).length === 0
  );
}

/** Whether anything that was known of the object is different now. */
export function hasChanged(then: Snapshot, now: Snapshot): boolean {
  return (
    (then.name !== null && then.name !== now.name) ||
    differing(then.before, now.before).length + differing(then.details, now.details).length > 0
  );
}

/** By default, it compares the keys that the first has. */
export function differing(a: JsonObject, b: JsonObject, keys = Object.keys(a)): string[] {
  return keys.filter((key) => !isSame(own(a, key), own(b, key)));
}
