/** Puts files in the place of their names. Pure. */

import { isObject, type Json } from "../json.js";

/** Only a string that the schema marks with `x-file` is a file's name. */
export function withFiles(value: Json, schema: Json | undefined, files: readonly File[]): unknown {
  if (!isObject(schema)) return value;
  if (schema["x-file"] === true && typeof value === "string") {
    return files.find(({ name }) => name === value) ?? value;
  }
  if (Array.isArray(value)) return value.map((item) => withFiles(item, schema.items, files));
  const { properties } = schema;
  if (!isObject(value) || !isObject(properties)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [name, withFiles(field, properties[name], files)]),
  );
}
