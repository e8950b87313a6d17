/** The words around an input: what a value is called, and what is there now. Pure. */

import { isObject, type Json, type JsonObject, own } from "../../json.js";
import type { Preview } from "../../state.js";
import { clipped } from "../clipped.js";
import { localTime } from "./dates.js";
import type { Entry } from "./entries.js";
import { choicesOf, schemasIn } from "./forms.js";
import type { EditorStrings } from "./strings.js";

const HINT_CHARACTERS = 120;

export function hintsOf(entry: Entry, preview: Preview | null, strings: EditorStrings): string[] {
  const { key, kind, value, schema } = entry;
  const names = own(preview?.names, key);
  const said = (shown: Json) => clipped(inWords(shown, entry, strings, names), HINT_CHARACTERS);
  const present = presentValue(entry, preview);
  const usual = value === undefined && kind !== "boolean" ? schema.default : undefined;
  const name = typeof value === "object" ? undefined : own(names, String(value));
  return [
    name && clipped(name, HINT_CHARACTERS),
    present !== undefined && strings.presentValue(said(present)),
    usual !== undefined && strings.defaultValue(said(usual)),
    kind === "date-time" && strings.localTime(Intl.DateTimeFormat().resolvedOptions().timeZone),
    entry.hint,
  ].filter((hint) => typeof hint === "string");
}

export function presentValue(entry: Entry, preview: Preview | null): Json | undefined {
  return entry.isItem || entry.kind === "group" ? undefined : own(preview?.before, entry.key);
}

export function inWords(
  value: Json,
  entry: Entry,
  strings: EditorStrings,
  names?: Readonly<Record<string, string>>,
): string {
  if (Array.isArray(value)) {
    return value.map((item) => inWords(item, entry, strings, names)).join(", ") || strings.noValue;
  }
  if (isObject(value)) return JSON.stringify(value);
  const title = entry.choices.find((choice) => choice.value === value)?.title;
  const name = title ?? own(names, String(value));
  if (name) return name;
  if (typeof value === "boolean") return value ? strings.optionYes : strings.optionNo;
  if (value === null || value === "") return strings.noValue;
  const moment = entry.kind === "date-time" ? new Date(value) : undefined;
  if (!moment || Number.isNaN(moment.getTime())) return String(value);
  return localTime(moment);
}

/** What to call one of a schema's alternatives: its title, the constant that marks it, or its type. */
export function nameOfForm(form: JsonObject, index: number, strings: EditorStrings): string {
  const fields = isObject(form.properties) ? schemasIn(Object.values(form.properties)) : [];
  const [mark] = [form, ...fields].map(choicesOf).find((choices) => choices.length === 1) ?? [];
  return String(form.title ?? mark?.value ?? strings.formNamed(String(form.type), index + 1));
}
