/** Reads a JSON Schema for the forms that a value may take, and the input for each. Pure. */

import { type Schema, Validator } from "@cfworker/json-schema";
import { isObject, type Json, type JsonObject } from "../../json.js";
import { isMoment } from "./dates.js";

export type Kind =
  | "text"
  | "number"
  | "date"
  | "date-time"
  | "boolean"
  | "choice"
  | "choices"
  | "list"
  | "group"
  | "json";

export interface Choice {
  value: Json;
  title: string | undefined;
}

/** References may form a circle. */
const DEEPEST = 8;

/**
 * One plain schema for each alternative, with no `$ref`, `allOf`, `anyOf` or list of types at its
 * top. Alternatives that are all constants come back as one form, whose `oneOf` lists them.
 */
export function formsOf(schema: JsonObject, root: JsonObject) {
  const all = alternatives(schema, root, DEEPEST);
  const forms = all.filter((form) => form.type !== "null" && form.const !== null);
  const nullable = forms.length < all.length || forms.some(listsNull);
  if (forms.length > 1 && forms.every((form) => "const" in form)) {
    return { forms: [{ oneOf: forms }], nullable };
  }
  return { forms, nullable };
}

function listsNull(form: JsonObject): boolean {
  return listed(form.enum).includes(null);
}

function alternatives(schema: JsonObject, root: JsonObject, depth: number): JsonObject[] {
  const { anyOf, oneOf, ...base } = flattened(schema, root, depth);
  const branches = depth > 0 ? schemasIn(anyOf ?? oneOf) : [];
  const forms = branches.flatMap((branch) => alternatives(branch, root, depth - 1));
  // Branches that only say which fields are required are rules, and not forms to choose from.
  if (forms.some((form) => ["type", "const", "enum", "properties"].some((key) => key in form))) {
    const { title: _, ...untitled } = base;
    return forms.map((form) => merged(untitled, form));
  }
  return Array.isArray(base.type) ? base.type.map((type) => ({ ...base, type })) : [base];
}

/** The schema together with what it refers to and with its `allOf`. Its own words win. */
export function flattened(schema: JsonObject, root: JsonObject, depth = DEEPEST): JsonObject {
  const { $ref, allOf, ...own } = schema;
  const parts = depth > 0 ? schemasIn([referredTo($ref, root) ?? null, ...listed(allOf)]) : [];
  return [...parts.map((part) => flattened(part, root, depth - 1)), own].reduce(merged);
}

function referredTo(reference: Json | undefined, root: JsonObject): Json | undefined {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;
  const keys = reference.split("/").slice(1).map(decodeURIComponent);
  return keys.reduce<Json | undefined>(
    (found, key) => (found as JsonObject)?.[key.replaceAll("~1", "/").replaceAll("~0", "~")],
    root,
  );
}

function merged(first: JsonObject, second: JsonObject): JsonObject {
  const both = { ...first, ...second };
  if (isObject(first.properties) && isObject(second.properties)) {
    const properties = { ...first.properties };
    for (const [name, added] of Object.entries(second.properties)) {
      const earlier = properties[name];
      properties[name] = isObject(earlier) && isObject(added) ? merged(earlier, added) : added;
    }
    both.properties = properties;
  }
  if (both.required) both.required = [...listed(first.required), ...listed(second.required)];
  return both;
}

export function listed(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function schemasIn(list: Json | undefined): JsonObject[] {
  return listed(list).flatMap((schema) => (isObject(schema) ? [schema] : []));
}

export function fits(value: Json, form: JsonObject, { $defs, definitions }: JsonObject): boolean {
  try {
    const schema = structuredClone({ $defs, definitions, ...form }) as Schema;
    return new Validator(schema, "2020-12").validate(value).valid;
  } catch {
    // The library cannot read every pattern and reference that the server can.
    return false;
  }
}

/** Without null, which has a control of its own. */
export function choicesOf(form: JsonObject): Choice[] {
  const constants = "const" in form ? [form] : schemasIn(form.oneOf);
  const choices = Array.isArray(form.enum)
    ? form.enum.map((value) => ({ value, title: undefined }))
    : constants.map((each) => ({
        value: each.const ?? null,
        title: each !== form && typeof each.title === "string" ? each.title : undefined,
      }));
  return choices.filter(({ value }) => value !== null);
}

/** The schema of a list's item. */
export function itemSchema(list: JsonObject, index: number): JsonObject {
  const schema = listed(list.prefixItems)[index] ?? list.items;
  return isObject(schema) ? schema : {};
}

/** The choices, if the form is a list in which each item is one of them. */
export function itemChoices(list: JsonObject, root: JsonObject): Choice[] {
  const { forms } = formsOf(itemSchema(list, 0), root);
  return forms.length === 1 && !list.prefixItems ? forms.flatMap(choicesOf) : [];
}

export function kindOf(form: JsonObject, value: Json | undefined, root: JsonObject): Kind {
  if (choicesOf(form).length > 0) return "choice";
  switch (form.type ?? impliedType(form, value)) {
    case "boolean":
      return "boolean";
    case "integer":
    case "number":
      return "number";
    case "string": {
      const { format } = form;
      if (format !== "date" && format !== "date-time") return "text";
      return typeof value !== "string" || isMoment(value, format) ? format : "text";
    }
    case "array": {
      if (!form.items && !form.prefixItems) return "json";
      const repeats = new Set(listed(value)).size < listed(value).length;
      return itemChoices(form, root).length > 0 && !repeats ? "choices" : "list";
    }
    case "object":
      return isObject(form.properties) || isObject(form.additionalProperties) ? "group" : "json";
    default:
      return "json";
  }
}

function impliedType(form: JsonObject, value: Json | undefined): string {
  if (form.properties) return "object";
  return form.items ? "array" : typeof value;
}
