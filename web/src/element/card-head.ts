/** The top of a card or a batch: what it does, and how risky that is. */

import { html, nothing } from "lit";
import type { Tool } from "../protocol.js";
import { icon } from "./icons.js";
import { revealed } from "./invisible.js";
import type { Strings } from "./strings.js";

const RISK_ICONS = { read: "eye", write: "pencil", destructive: "warning" } as const;

/** Without a title, the tool's name stands in its place. */
export function renderTitle(title: string | null, tool: Tool) {
  if (title === null) return html`<code class="tool">${tool.name}</code>`;
  return html`<bdi class="tool title" part="card-title">${revealed(title)}</bdi>`;
}

export function renderRisk({ risk }: Tool, strings: Strings) {
  return html`<span class="risk" part="risk">${icon(RISK_ICONS[risk])}${strings[risk]}</span>`;
}

/** A call's place among its step's writes, where the order of the cards does not show it. */
export function renderPlace(place: number | undefined, strings: Strings) {
  if (place === undefined) return nothing;
  return html`<span class="place" role="img" title=${strings.place(place)}
    aria-label=${strings.place(place)}>${place}</span>`;
}

/** Beside a title, the description that was written for the model is folded away. */
export function renderAbout({ name, description }: Tool) {
  return html`<details class="about">
    <summary><code part="tool-name">${name}</code>${icon("chevron")}</summary>
    <p class="quiet">${description}</p>
  </details>`;
}
