/** The form in which a user changes a call's arguments. */

import { html, nothing } from "lit";
import type { Json, JsonObject } from "../../json.js";
import type { Call } from "../../state.js";
import { type Field, fieldsOf, fromText, inputFor, toText } from "../fields.js";
import { revealed } from "../invisible.js";
import type { Strings } from "../strings.js";

/**
 * What the user typed, by field. A field that was not touched is never read back from its input,
 * because an input can alter a value, for example its line breaks.
 */
export type Typed = Map<string, string>;

export function renderInputs(call: Call, typed: Typed, strings: Strings) {
  return fieldsOf(call.arguments, call.tool.arguments).map((field, index) => {
    const id = `${call.id}-${index}`;
    const onInput = ({ target }: Event) =>
      typed.set(field.name, (target as HTMLInputElement).value);
    return html`<div class="field" @input=${onInput}>
      <label for=${id}>${revealed(field.label)}</label>
      ${field.required ? nothing : html`<small>${strings.optional}</small>`}
      ${renderInput(field, id)}
      <small id="${id}-hint">${field.hint}</small>
    </div>`;
  });
}

function renderInput(field: Field, id: string) {
  const input = inputFor(field);
  const text = toText(field);
  const hint = `${id}-hint`;
  if (input.kind === "number") {
    return html`<input id=${id} aria-describedby=${hint} autocomplete="off" .value=${text} />`;
  }
  if (input.kind !== "choice") {
    return html`<textarea id=${id} aria-describedby=${hint} class=${input.kind} dir="auto"
      .value=${text}></textarea>`;
  }
  const options = input.choices.map((choice) => {
    const value = JSON.stringify(choice, null, 2);
    const label = typeof choice === "string" ? choice : value;
    return html`<option value=${value} ?selected=${value === text}>${label}</option>`;
  });
  const unset = field.required && field.value !== null ? nothing : html`<option value=""></option>`;
  return html`<select id=${id} aria-describedby=${hint}>${unset}${options}</select>`;
}

/** The new arguments, or a message about the first input that cannot be read. */
export function readInputs(call: Call, typed: Typed, strings: Strings): JsonObject | string {
  const entries: [string, Json][] = [];
  for (const field of fieldsOf(call.arguments, call.tool.arguments)) {
    const text = typed.get(field.name);
    try {
      const value = text === undefined ? field.value : fromText(field, text);
      if (value !== undefined) entries.push([field.name, value]);
    } catch {
      return (inputFor(field).kind === "number" ? strings.notNumber : strings.notJson)(field.label);
    }
  }
  return Object.fromEntries(entries);
}
