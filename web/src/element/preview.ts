/** What a card says of its object: its name, its other fields, and whether it could be read. */

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { CallError } from "../protocol.js";
import type { Call, Preview } from "../state.js";
import { renderFields } from "./arguments.js";
import { detailFields } from "./changes.js";
import { clipped } from "./clipped.js";
import { icon } from "./icons.js";
import { revealed } from "./invisible.js";
import type { Strings } from "./strings.js";
import { isDelete } from "./titles.js";
import type { Folding } from "./values.js";

const NAME_CHARACTERS = 160;
const REASON_CHARACTERS = 200;

const versions = new WeakMap<Preview, number>();
let lastVersion = 0;

/** Differs whenever the card shows something else. It is what `ClickGuard` watches. */
export function decisionOn({ id, revision, preview }: Call): string {
  if (preview && !versions.has(preview)) versions.set(preview, ++lastVersion);
  return `${id}.${revision}.${preview ? versions.get(preview) : 0}`;
}

export function isLoading(call: Call): boolean {
  return call.preview?.status === "loading";
}

export function renderName({ preview }: Call) {
  if (!preview?.name) return nothing;
  const name = revealed(clipped(preview.name, NAME_CHARACTERS));
  return html`<bdi class="object" part="object">${name}</bdi>`;
}

export function renderDetails(call: Call, folding: Folding) {
  const fields = detailFields(call);
  if (fields.length === 0) return nothing;
  const { strings } = folding;
  let caption = strings.aboutObject;
  if (call.status !== "waiting") caption = strings.aboutObjectThen;
  else if (isDelete(call)) caption = strings.whatGoes;
  return html`<div class="object-details">
    <p class="quiet">${caption}</p>
    ${renderFields(fields, folding, "details")}
  </div>`;
}

export function renderLoading(strings: Strings) {
  return html`<p class="reading quiet" part="notice loading">${icon("spinner")}${strings.previewLoading}</p>`;
}

/** What stands in the way of a well-informed approval. `announce` is off on a batch's lines. */
export function renderWarnings(
  call: Call,
  strings: Strings,
  reread: () => void,
  announce: boolean,
) {
  const { preview } = call;
  if (!preview || preview.status === "loading") return nothing;
  const { status, changedSince, error } = preview;
  const again = html`<button class="link" part="button" @click=${reread}>${strings.readAgain}</button>`;
  const reason = error
    ? html` <bdi>${revealed(clipped(errorText(error), REASON_CHARACTERS))}</bdi>`
    : nothing;
  // A new node for each change makes a screen reader say it again.
  const stale = keyed(preview, renderNotice("stale", strings.stale, announce));
  return html`${changedSince === "card" ? stale : nothing}
    ${changedSince === "call" ? renderNotice("changed", strings.changedSince) : nothing}
    ${status === "missing" ? renderNotice("missing", html`${strings.previewMissing} ${again}`) : nothing}
    ${status === "failed" ? renderNotice("failed", html`${strings.previewFailed}${reason} ${again}`) : nothing}`;
}

export function renderNotice(kind: string, content: unknown, isAlert = false) {
  return html`<p class="notice" part="notice ${kind}" role=${isAlert ? "alert" : nothing}>
    ${icon("warning")}<span>${content}</span>
  </p>`;
}

export function errorText({ status, message }: CallError): string {
  return status && !message.includes(String(status)) ? `${message} (${status})` : message;
}
