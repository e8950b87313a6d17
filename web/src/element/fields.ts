/** A call's arguments as labelled fields, to show or to edit. Pure. */

import { isObject, type Json, type JsonObject, own } from "../json.js";

export interface Field {
  name: string;
  label: string;
  hint: string | undefined;
  required: boolean;
  schema: JsonObject;
  /** Undefined for a field that the schema offers and the call leaves out. */
  value: Json | undefined;
}

/** In the schema's order, then whatever else the call holds: no argument is ever left out. */
export function fieldsOf(values: JsonObject, schema: JsonObject): Field[] {
  const properties = isObject(schema.properties) ? schema.properties : {};
  const required = Array.isArray(schema.required) ? schema.required : [];
  const names = new Set([...Object.keys(properties), ...Object.keys(values)]);
  return [...names].map((name) => {
    const field = isObject(properties[name]) ? properties[name] : {};
    // A key that the schema does not name is data, and is shown exactly.
    const plainLabel = Object.hasOwn(properties, name) ? humanised(name) : name;
    return {
      name,
      label: typeof field.title === "string" ? field.title : plainLabel,
      hint: typeof field.description === "string" ? field.description : undefined,
      required: required.includes(name),
      schema: field,
      value: own(values, name),
    };
  });
}

export function humanised(name: string): string {
  const words = name
    .replace(/(?<=\p{Ll})\p{Lu}(?=\p{Ll})/gu, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/(?<=\w)[_-](?=\w)/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
