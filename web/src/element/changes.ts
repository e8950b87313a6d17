/** A call's arguments, each compared with what the preview found. Pure. */

import { isObject, type Json, type JsonObject, own } from "../json.js";
import { isSame, schemaOf, stepsTo } from "../previews/values.js";
import type { Tool } from "../protocol.js";
import type { Call } from "../state.js";
import { fieldsOf, humanised } from "./fields.js";

/** Objects that lie deeper are shown as JSON. */
const LABELLED_LEVELS = 2;

export interface ShownField {
  /** The names that lead to it from the arguments' root. */
  path: string[];
  label: string;
  hint: string;
  /** `given` is an argument whose present value is not known. */
  kind: "changed" | "given" | "default" | "unchanged" | "identifying";
  value: Json;
  before: Json | undefined;
  /** By id, the names of the objects that the values refer to. */
  names: Readonly<Record<string, string>>;
  /** An object's own fields, if they are shown one by one. */
  inner: ShownField[];
}

/** Every argument, and the default of each one that is left out. What changes comes first. */
export function shownFields(call: Call): ShownField[] {
  const fields = fieldsAt(call, [], call.arguments, call.tool.arguments, undefined);
  return [...fields.filter((field) => !isQuiet(field)), ...fields.filter(isQuiet)];
}

/** What a card calls the argument with this dotted key. */
export function labelOf(key: string, tool: Tool): string {
  const title = own(schemaOf(key, tool), "title");
  return typeof title === "string" ? title : stepsTo(key, tool).map(humanised).join(" › ");
}

export function isQuiet({ kind }: ShownField): boolean {
  return kind === "unchanged" || kind === "identifying";
}

/** The fields that hold a value, with the labels of the objects around them joined to their own. */
export function leavesOf(fields: ShownField[]): ShownField[] {
  return fields.flatMap((field) => {
    const joined = (leaf: ShownField) => ({ ...leaf, label: `${field.label} › ${leaf.label}` });
    return field.inner.length > 0 ? leavesOf(field.inner).map(joined) : [field];
  });
}

/** What the preview says of the object besides the arguments. */
export function detailFields({ preview }: Call): ShownField[] {
  return Object.entries(preview?.details ?? {}).map(([key, value]) => {
    const label = humanised(key.replaceAll(".", "_"));
    const common = { hint: key, kind: "given", before: undefined, names: {} } as const;
    return { ...common, path: ["", key], label, value, inner: [] };
  });
}

function fieldsAt(
  call: Call,
  parent: string[],
  values: JsonObject,
  schema: JsonObject,
  parentBefore: JsonObject | undefined,
): ShownField[] {
  const { preview, tool } = call;
  const identifying = Object.values((preview && tool.preview?.arguments) ?? {});
  return fieldsOf(values, schema).flatMap((field): ShownField[] => {
    const isDefault = field.value === undefined;
    const value = isDefault ? (field.schema.default ?? undefined) : field.value;
    if (value === undefined) return [];

    const path = [...parent, field.name];
    const key = path.join(".");
    // An argument whose own name has dots takes precedence over a path that reads the same.
    const known = parent.length > 0 && Object.hasOwn(call.arguments, key) ? null : preview;
    const found = known?.status === "ready" ? own(known.before, key) : undefined;
    const before = found === undefined ? own(parentBefore, field.name) : found;
    const inner =
      !isDefault && isObject(value) && parent.length < LABELLED_LEVELS && covers(value, before)
        ? fieldsAt(call, path, value, field.schema, isObject(before) ? before : undefined)
        : [];

    let kind: ShownField["kind"] = "given";
    if (isDefault) kind = "default";
    else if (identifying.includes(key)) kind = "identifying";
    else if (before !== undefined) kind = isSame(before, value) ? "unchanged" : "changed";

    const names = own(known?.names, key) ?? {};
    const { label, hint = field.name } = field;
    return [{ path, label, hint, kind, value, before, names, inner }];
  });
}

/** If the old value has anything that the new object lacks, the two are compared as wholes. */
function covers(value: JsonObject, before: Json | undefined): boolean {
  if (before === undefined || before === null) return true;
  return isObject(before) && Object.keys(before).every((key) => Object.hasOwn(value, key));
}

/** The fields that are alike in all the calls, and that none of them is known to change. */
export function sharedFields(calls: readonly Call[]): ShownField[] {
  const [first = [], ...others] = calls.map((call) => leavesOf(shownFields(call)));
  const isAlike = (a: ShownField, b: ShownField) =>
    isSame(a.path, b.path) && a.kind === b.kind && isSame([a.value, a.names], [b.value, b.names]);
  return first.filter(
    (field) =>
      field.kind !== "changed" && others.every((all) => all.some((one) => isAlike(field, one))),
  );
}
