/** The control for a single value. */

import { deepCompareStrict as isSame } from "@cfworker/json-schema";
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import type { Json } from "../../json.js";
import type { Preview } from "../../state.js";
import { revealed } from "../invisible.js";
import type { Draft, Entry } from "./entries.js";
import type { Faults } from "./faults.js";
import { listed } from "./forms.js";
import { inWords } from "./hints.js";
import type { EditorStrings } from "./strings.js";

/** A text that may be longer than this gets a box that grows. */
const ONE_LINE = 100;

export interface FormContext {
  strings: EditorStrings;
  preview: Preview | null;
  faults: Faults;
  idOf(place: string): string;
  /** Adds to the entry's draft, and then moves the focus to a place if one is given. */
  change(entry: Entry, change: Draft, focus?: string): void;
}

/** A checkbox has two states, so it suits only a value that cannot be left open. */
export function isCheckbox({ kind, nullable, required, value, schema }: Entry): boolean {
  if (kind !== "boolean" || nullable) return false;
  return typeof schema.default === "boolean" || (required && value !== undefined);
}

export function isSelect(entry: Entry): boolean {
  return entry.kind === "choice" || (entry.kind === "boolean" && !isCheckbox(entry));
}

export function renderInput(entry: Entry, context: FormContext) {
  const { kind, schema, text } = entry;
  const id = context.idOf(entry.place);
  const about = `${id}-fault ${id}-hints`;
  const invalid = context.faults.has(entry.place) || nothing;
  const choose = (value: Json | undefined) => context.change(entry, { chosen: { value } });
  const type = (event: Event) =>
    context.change(entry, { text: inputOf(event).value, cleared: false });

  if (isCheckbox(entry)) {
    return html`<input type="checkbox" id=${id} aria-describedby=${about} aria-invalid=${invalid}
      .checked=${live((entry.value ?? schema.default) === true)}
      @change=${(event: Event) => choose(inputOf(event).checked)} />`;
  }
  if (isSelect(entry)) {
    const values = optionsOf(entry);
    const options = values.map(
      (value) => html`<option .selected=${live(isSame(value, entry.value))}>
        ${value === undefined ? context.strings.optionUnset : inWords(value, entry, context.strings)}
      </option>`,
    );
    return html`<select id=${id} aria-describedby=${about} aria-invalid=${invalid}
      @change=${(event: Event) => choose(values[selectedIndex(event)])}>${options}</select>`;
  }
  if (kind === "date" || kind === "date-time") {
    // Without a last day, the year takes six digits.
    return html`<input id=${id} aria-describedby=${about} aria-invalid=${invalid}
      type=${kind === "date" ? "date" : "datetime-local"} step=${/:.*:/.test(entry.firstText) ? 1 : nothing}
      max=${kind === "date" ? "9999-12-31" : "9999-12-31T23:59"} .value=${live(text)} @input=${type} />`;
  }
  if (kind === "number" || (kind === "text" && isOneLine(entry))) {
    // A number input would round a long number, and hide what was typed if that is no number.
    const digitsOnly = schema.type === "integer" && Number(schema.minimum) >= 0;
    return html`<input id=${id} aria-describedby=${about} aria-invalid=${invalid} autocomplete="off"
      dir="auto" inputmode=${digitsOnly ? "numeric" : nothing} .value=${live(text)} @input=${type} />`;
  }
  return html`<textarea id=${id} aria-describedby=${about} aria-invalid=${invalid} class=${kind}
    dir="auto" .value=${live(text)} @input=${type}></textarea>`;
}

function optionsOf({ kind, choices, required, nullable, value }: Entry): (Json | undefined)[] {
  return [
    ...(required && value !== undefined ? [] : [undefined]),
    ...(kind === "boolean" ? [true, false] : choices.map((choice) => choice.value)),
    ...(nullable ? [null] : []),
  ];
}

function isOneLine({ schema, firstText, isItem }: Entry): boolean {
  const isShort = schema.pattern || schema.format || Number(schema.maxLength) <= ONE_LINE;
  return Boolean(isShort || isItem) && !firstText.includes("\n");
}

/** Several choices. Those that were ticked keep their order. */
export function renderCheckboxes(entry: Entry, context: FormContext) {
  const ticked = listed(entry.value);
  return entry.choices.map(({ value }) => {
    const others = ticked.filter((each) => !isSame(each, value));
    const toggle = (event: Event) => {
      const all = inputOf(event).checked ? [...others, value] : others;
      const isLeftOut = all.length === 0 && !entry.wasSet && !entry.required;
      context.change(entry, { chosen: { value: isLeftOut ? undefined : all }, cleared: false });
    };
    return html`<label class="edit-tick">
      <input type="checkbox" .checked=${live(others.length < ticked.length)} @change=${toggle}
        aria-invalid=${context.faults.has(entry.place) || nothing} />
      <bdi>${revealed(inWords(value, entry, context.strings))}</bdi>
    </label>`;
  });
}

export function inputOf({ target }: Event): HTMLInputElement {
  return target as HTMLInputElement;
}

export function selectedIndex({ target }: Event): number {
  return (target as HTMLSelectElement).selectedIndex;
}
