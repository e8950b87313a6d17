/** Lays out the entries: labels, hints and faults, groups and lists. */

import { encodePointer } from "@cfworker/json-schema";
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { isObject } from "../../json.js";
import { icon } from "../icons.js";
import { revealed } from "../invisible.js";
import { type Entry, itemsOf } from "./entries.js";
import { isWithin } from "./faults.js";
import { hintsOf, nameOfForm, presentValue } from "./hints.js";
import {
  type FormContext,
  inputOf,
  isCheckbox,
  isSelect,
  renderCheckboxes,
  renderInput,
  selectedIndex,
} from "./inputs.js";

/** More optional fields than this, with no value, fold away. */
const MOST_UNSET = 3;

export function renderForm(form: Entry, context: FormContext) {
  return html`${renderAlternatives(form, context)}${renderGroup(form, context)}${renderFault(form, context)}`;
}

function renderEntry(entry: Entry, context: FormContext): unknown {
  const id = context.idOf(entry.place);
  const { kind, label } = entry;
  const optional = entry.required ? nothing : html`<small>${context.strings.optional}</small>`;
  const hints = html`<div class="edit-hints" id="${id}-hints">
    ${hintsOf(entry, context.preview, context.strings).map(
      (hint) => html`<small dir="auto">${revealed(hint)}</small>`,
    )}
  </div>`;
  if (kind === "group" || kind === "list" || kind === "choices") {
    const content = { group: renderGroup, list: renderList, choices: renderCheckboxes }[kind];
    return html`<fieldset class="edit-field" data-kind=${kind} id=${id} aria-labelledby="${id}-label"
      aria-describedby="${id}-fault ${id}-hints">
      <div class="edit-field-head">
        <span class="edit-label" id="${id}-label">${revealed(label)}</span>
        ${optional}${renderClear(entry, context)}${renderLeaveOut(entry, context)}
      </div>
      ${hints}${renderAlternatives(entry, context)}
      <div class="edit-fields">${entry.cleared ? nothing : content(entry, context)}</div>
      ${renderFault(entry, context)}
    </fieldset>`;
  }
  const input = renderInput(entry, context);
  const [before, after] = isCheckbox(entry) ? [input, nothing] : [nothing, input];
  return html`<div class="edit-field ${entry.isItem ? "edit-item" : ""}">
    <div class="edit-field-head">
      ${before}<label class="edit-label" for=${id}>${revealed(label)}</label>
      ${isCheckbox(entry) ? nothing : optional}${renderClear(entry, context)}
    </div>
    ${renderAlternatives(entry, context)}${after}${renderFault(entry, context)}${hints}
  </div>`;
}

function renderFault({ place }: Entry, { faults, idOf }: FormContext) {
  const fault = faults.get(place);
  if (!fault) return nothing;
  return html`<p class="edit-fault" part="problem" role="alert" id="${idOf(place)}-fault">${revealed(fault)}</p>`;
}

/** An empty input leaves its field out, so to erase a present value takes a control of its own. */
function renderClear(entry: Entry, context: FormContext) {
  const takesEmptyText = entry.kind === "text" && !entry.required && !entry.schema.minLength;
  const canErase = entry.nullable || (takesEmptyText && presentValue(entry, context.preview));
  if (!canErase || isSelect(entry)) return nothing;
  const { noValue } = context.strings;
  const toggle = (event: Event) => context.change(entry, { cleared: inputOf(event).checked });
  return html`<label class="edit-tick edit-aside">
    <input type="checkbox" aria-label="${noValue}: ${entry.label}" .checked=${live(entry.cleared)}
      @change=${toggle} />${noValue}
  </label>`;
}

function renderLeaveOut(entry: Entry, context: FormContext) {
  if (entry.required || entry.value === undefined || entry.cleared) return nothing;
  const { leaveOut } = context.strings;
  const unset = { chosen: { value: undefined }, fields: undefined, items: undefined };
  return html`<button type="button" class="link edit-aside" part="button"
    aria-label="${leaveOut}: ${entry.label}"
    @click=${() => context.change(entry, unset, entry.place)}>${leaveOut}</button>`;
}

function renderAlternatives(entry: Entry, context: FormContext) {
  if (entry.forms.length < 2 || entry.cleared) return nothing;
  const { strings } = context;
  const options = entry.forms.map(
    (form, index) => html`<option .selected=${live(form === entry.schema)}>
      ${nameOfForm(form, index, strings)}
    </option>`,
  );
  return html`<select class="edit-forms" aria-label=${strings.formOf(entry.label)}
    @change=${(event: Event) => context.change(entry, { form: selectedIndex(event) })}>${options}</select>`;
}

function renderGroup(group: Entry, context: FormContext) {
  const { strings } = context;
  if (group.value === undefined) {
    return html`<button type="button" class="link" part="button"
      aria-label="${strings.fillIn}: ${group.label}"
      @click=${() => context.change(group, { fields: new Map() }, group.place)}>
      ${icon("plus")}${strings.fillIn}
    </button>`;
  }
  const unset = group.children.filter((child) => !child.required && !child.wasSet);
  const spare = unset.length > MOST_UNSET && unset.length < group.children.length ? unset : [];
  const isInUse = ({ place, draft }: Entry) =>
    Object.keys(draft).length > 0 || [...context.faults.keys()].some((at) => isWithin(at, place));
  const isFolded = spare.length > 0 && !group.draft.unfolded && !spare.some(isInUse);
  const shown = [...group.children.filter((c) => !spare.includes(c)), ...(isFolded ? [] : spare)];
  const unfold = html`<button type="button" class="link" part="button"
    @click=${() => context.change(group, { unfolded: true }, spare[0]?.place)}>
    ${strings.moreFields(spare.length)}
  </button>`;
  return html`${repeat(
    shown,
    ({ place }) => place,
    (child) => renderEntry(child, context),
  )}
  ${isFolded ? unfold : nothing}
  ${isObject(group.schema.additionalProperties) ? renderNewField(group, context) : nothing}`;
}

/** For an object whose keys are the user's to choose. */
function renderNewField(group: Entry, context: FormContext) {
  const { strings } = context;
  const { text = "", fields } = group.draft;
  const add = (event: Event) => {
    event.preventDefault();
    const name = text.trim();
    if (!name) return;
    const added = new Map(fields).set(name, fields?.get(name) ?? { text: undefined });
    context.change(group, { text: "", fields: added }, `${group.place}/${encodePointer(name)}`);
  };
  return html`<div class="edit-row">
    <input aria-label=${strings.newField} placeholder=${strings.newField} autocomplete="off"
      .value=${live(text)} @keydown=${(event: KeyboardEvent) => event.key === "Enter" && add(event)}
      @input=${(event: Event) => context.change(group, { text: inputOf(event).value })} />
    <button type="button" part="button" aria-label=${strings.addItemTo(group.label)}
      @click=${add}>${strings.addItem}</button>
  </div>`;
}

function renderList(list: Entry, context: FormContext) {
  const { strings } = context;
  const items = itemsOf(list);
  const rows = list.children.map((child, index) => {
    const others = items.filter((_, at) => at !== index);
    const next = list.children[Math.min(index, others.length - 1)] ?? list;
    return html`<div class="edit-row">
      ${renderEntry(child, context)}
      <button type="button" class="round plain" part="button" title=${strings.removeItem(child.label)}
        aria-label=${strings.removeItem(child.label)}
        @click=${() => context.change(list, { items: others }, next.place)}>${icon("close")}</button>
    </div>`;
  });
  const longer = { items: [...items, { fields: new Map() }] };
  const add = html`<button type="button" class="link" part="button"
    aria-label=${strings.addItemTo(list.label)}
    @click=${() => context.change(list, longer, `${list.place}/${items.length}`)}>
    ${icon("plus")}${strings.addItem}
  </button>`;
  return html`${rows}${items.length >= Number(list.schema.maxItems) ? nothing : add}`;
}
