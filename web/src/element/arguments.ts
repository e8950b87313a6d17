/** The arguments on a card. What is shown here is what runs. */

import { html, nothing } from "lit";
import { isQuiet, type ShownField } from "./changes.js";
import { revealed } from "./invisible.js";
import type { Strings } from "./strings.js";
import { type Folding, renderField } from "./values.js";

export function renderArguments(fields: ShownField[], folding: Folding) {
  if (fields.length > 0) return renderFields(fields, folding, "arguments");
  return html`<p class="quiet" part="arguments">${folding.strings.noArguments}</p>`;
}

export function renderFields(fields: ShownField[], folding: Folding, part?: string) {
  const rows = fields.map((field): unknown => {
    const shown =
      field.inner.length > 0 ? renderFields(field.inner, folding) : renderMarked(field, folding);
    const tone = isQuiet(field) ? "minor" : nothing;
    return html`<dt class=${tone} title=${field.hint}>${revealed(field.label)}</dt>
      <dd class=${tone}>${shown}</dd>`;
  });
  return html`<dl class="arguments" part=${part ?? nothing}>${rows}</dl>`;
}

/** The same fields as running text, for a line that can be opened to see them whole. */
export function renderBrief(fields: ShownField[], strings: Strings) {
  const folding = { strings, isUnfolded: () => false };
  const renderPair = (field: ShownField) =>
    html`<span class=${isQuiet(field) ? "pair minor" : "pair"}><bdi class="key">${revealed(field.label)}</bdi>
      ${renderMarked(field, folding)}</span> `;
  return fields.length > 0 ? html`<span class="brief">${fields.map(renderPair)}</span>` : nothing;
}

function renderMarked(field: ShownField, folding: Folding) {
  const { strings } = folding;
  const value = renderField(field, folding);
  if (field.kind === "default") {
    return html`${value} <span class="tag" part="default">${strings.byDefault}</span>`;
  }
  return field.kind === "unchanged" ? html`${value} <small>${strings.unchanged}</small>` : value;
}
