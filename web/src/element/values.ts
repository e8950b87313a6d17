/** One value, or an old one beside a new one. Whatever they hold is shown as text. */

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { type Json, own } from "../json.js";
import type { ShownField } from "./changes.js";
import { clipped } from "./clipped.js";
import { revealed } from "./invisible.js";
import type { Strings } from "./strings.js";
import { condensed, type Stretch, wordDiff } from "./word-diff.js";

const FOLD_CHARACTERS = 240;
const FOLD_LINES = 6;
/** What a value gets where it cannot be unfolded, as on a batch's closed line. */
const BRIEF_CHARACTERS = 100;
/** Up to this length, an old text stands whole beside the new one. */
const SHORT_CHARACTERS = 48;
const LISTED_ITEMS = 20;

export interface Folding {
  strings: Strings;
  isUnfolded(path: string): boolean;
  /** Without it, long values are cut short and have no button. */
  toggle?: (path: string) => void;
}

type Scalar = string | number | boolean | null;

export function renderField(field: ShownField, folding: Folding) {
  const { kind, value, before = null, names } = field;
  const { strings } = folding;
  const path = JSON.stringify(field.path);
  const short = (item: Scalar) => renderShort(item, names, strings);

  if (kind !== "changed") {
    if (isShort(value)) return short(value);
    if (!isShortList(value)) return renderValue(value, path, folding);
    return renderItems(value.map(short), strings);
  }
  if (isShort(before) && isShort(value)) return renderPair(short(before), short(value), strings);
  const oldItems = before ?? [];
  if (isShortList(oldItems) && isShortList(value)) {
    return renderListChange(oldItems, value, short, strings);
  }
  // Comparing long texts takes a while, and a batch draws its lines again at each step.
  const causes = [before, value, folding.isUnfolded(path), strings];
  return guard(causes, () => renderTextChange(before, value, path, folding));
}

/** A long value is cut, with a button that says how much more there is. */
export function renderValue(value: Json, path: string, folding: Folding) {
  if (value === "") return html`<i class="quiet">${folding.strings.empty}</i>`;
  const text = textOf(value);
  const limit = folding.toggle ? FOLD_CHARACTERS : BRIEF_CHARACTERS;
  const start = [...text.split("\n", FOLD_LINES).join("\n")].slice(0, limit);
  const hidden = [...text].length - start.length;
  const folded = hidden > 0 && !folding.isUnfolded(path);
  const shown = revealed(folded ? `${start.join("")}…` : text);
  return html`<bdi class=${typeof value === "string" ? "value" : "value json"}>${shown}</bdi>
    ${renderToggle(hidden, path, folding)}`;
}

function renderToggle(hidden: number, path: string, { strings, isUnfolded, toggle }: Folding) {
  if (hidden === 0 || !toggle) return nothing;
  const unfolded = isUnfolded(path);
  return html`<button type="button" class="link" aria-expanded=${unfolded}
    @click=${() => toggle(path)}>${unfolded ? strings.showLess : strings.showAll(hidden)}</button>`;
}

function renderShort(value: Scalar, names: ShownField["names"], strings: Strings) {
  if (value === null) return html`<i class="absent">${strings.none}</i>`;
  if (value === "") return html`<i class="absent">${strings.empty}</i>`;
  if (typeof value === "boolean") return value ? strings.yes : strings.no;
  const text = html`<bdi class="short">${revealed(String(value))}</bdi>`;
  const name = own(names, String(value));
  if (name === undefined) return text;
  return html`<bdi class="short">${revealed(clipped(name, BRIEF_CHARACTERS))}</bdi> <span class="id">(${text})</span>`;
}

function renderPair(before: unknown, after: unknown, strings: Strings) {
  return html`<del part="old">${before}</del>
    <span class="arrow" role="img" aria-label=${strings.becomes}>→</span>
    <ins part="new">${after}</ins>`;
}

function renderItems(items: unknown[], strings: Strings) {
  if (items.length === 0) return html`<i class="absent">${strings.none}</i>`;
  return items.map((item) => html`<span class="item">${item}</span> `);
}

function renderListChange(
  before: Scalar[],
  after: Scalar[],
  short: (item: Scalar) => unknown,
  strings: Strings,
) {
  const removed = before.filter((item) => !after.includes(item));
  const isAdded = (item: Scalar) => !before.includes(item);
  if (removed.length === 0 && !after.some(isAdded)) {
    // Only the order differs, which marking single items would not show.
    const whole = (items: Scalar[]) => renderItems(items.map(short), strings);
    return renderPair(whole(before), whole(after), strings);
  }
  const items = [
    ...removed.map((item) => html`<del part="old">${short(item)}</del>`),
    ...after.map((item) =>
      isAdded(item) ? html`<ins part="new">${short(item)}</ins>` : short(item),
    ),
  ];
  return renderItems(items, strings);
}

function renderTextChange(before: Json, after: Json, path: string, folding: Folding) {
  const isText = [before, after].every((value) => typeof value === "string" || value === null);
  const text = (value: Json) => (value === null && isText ? "" : textOf(value));
  const whole = wordDiff(text(before), text(after));
  const { stretches, hidden } = condensed(
    whole,
    folding.toggle ? FOLD_CHARACTERS : BRIEF_CHARACTERS,
  );
  const shown = (folding.isUnfolded(path) ? whole : stretches).map(renderStretch);
  return html`<bdi class=${isText ? "value diff" : "value diff json"}>${shown}</bdi>
    ${renderToggle(hidden, path, folding)}`;
}

function renderStretch({ kind, text }: Stretch) {
  if (kind === "removed") return html`<del part="old">${revealed(text)}</del>`;
  return kind === "added" ? html`<ins part="new">${revealed(text)}</ins>` : revealed(text);
}

function isShort(value: Json): value is Scalar {
  if (typeof value === "string") return value.length <= SHORT_CHARACTERS && !value.includes("\n");
  return value === null || typeof value !== "object";
}

function isShortList(value: Json): value is Scalar[] {
  return Array.isArray(value) && value.length <= LISTED_ITEMS && value.every(isShort);
}

function textOf(value: Json): string {
  if (typeof value === "string") return value;
  const compact = JSON.stringify(value);
  return compact.length <= 60 ? compact : JSON.stringify(value, null, 2);
}
