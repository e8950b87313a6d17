/** One call of a batch: a tick, its object and its change. It opens to show the rest. */

import { html, nothing } from "lit";
import { renderBrief } from "./arguments.js";
import { CallElement } from "./call-element.js";
import {
  noteOn,
  renderApprover,
  renderNote,
  renderResult,
  renderStatus,
  renderStatusIcon,
  statusNames,
  statusOf,
} from "./call-row.js";
import { renderPlace, renderTitle } from "./card-head.js";
import { leavesOf, shownFields } from "./changes.js";
import { renderFollowUp } from "./follow-up.js";
import { icon } from "./icons.js";
import { isLoading, renderDetails, renderName } from "./preview.js";
import type { Tick } from "./ticks.js";

/** Fires `tick` when the user turns its box on or off, and `editing` when its editor opens or closes. */
export class SaysoLine extends CallElement {
  static override properties = { tick: { attribute: false }, shared: { attribute: false } };

  declare tick: Tick;
  /** The paths of the fields that the batch shows once, for all its lines. */
  declare shared: ReadonlySet<string>;
  #isOpen = false;
  #isEditing = false;

  get isEditing(): boolean {
    return this.#isEditing && this.call.status === "waiting";
  }

  protected override render() {
    const { call, strings } = this;
    const isWaiting = call.status === "waiting";
    const kinds = ["line", statusNames(call)];
    if (isWaiting && this.tick !== "ticked") kinds.push("unticked");
    const label = `line-${call.id}`;
    const toggle = () => {
      this.#isOpen = !this.#isOpen || this.isEditing;
      this.requestUpdate();
    };
    return html`<div class="${kinds.join(" ")} ${this.hasCustomView ? "custom" : ""}"
      part=${kinds.join(" ")} role="group" tabindex="-1" aria-labelledby=${label}>
      ${isWaiting ? this.#renderBox(label) : this.#renderMark()}
      <button class="opener" aria-expanded=${this.#isOpen} @click=${toggle}>
        <span class="row-name" id=${label}>${renderPlace(this.place, strings)}${this.#renderName()}</span>
        ${isWaiting ? this.#renderTags() : nothing}
        ${icon(isWaiting && isLoading(call) ? "spinner" : "chevron")}
      </button>
      <div class="line-body ${this.#isOpen ? "open" : ""}">
        ${isWaiting ? this.#renderProposal() : this.#renderOutcome()}
      </div>
    </div>`;
  }

  #renderBox(label: string) {
    return html`<label class="tick">
      <input type="checkbox" aria-labelledby=${label} .checked=${this.tick === "ticked"}
        @change=${() => this.dispatchEvent(new Event("tick"))} />
    </label>`;
  }

  #renderMark() {
    const status = statusOf(this.call, this.strings);
    return html`<span class="tick" role="img" title=${status} aria-label=${status}>
      ${renderStatusIcon(this.call)}
    </span>`;
  }

  #renderName() {
    const { call, callTitle } = this;
    const fields = leavesOf(shownFields(call)).filter(
      ({ path }) => !this.shared.has(JSON.stringify(path)),
    );
    const hasBrief = fields.length > 0 && !this.#isOpen && !this.hasCustomView;
    const brief = hasBrief ? renderBrief(fields, this.strings) : nothing;
    if (call.preview?.name) return html`${renderName(call)} ${brief}`;
    return callTitle || !hasBrief ? html`${renderTitle(callTitle, call.tool)} ${brief}` : brief;
  }

  #renderTags() {
    const { strings } = this;
    return html`${this.tick === "late" ? html`<span class="tag">${strings.late}</span>` : nothing}
      ${this.call.revision > 1 ? html`<span class="tag">${strings.edited}</span>` : nothing}`;
  }

  #renderProposal() {
    if (this.isEditing) return this.renderEditor(() => this.#setEditing(false));
    const edit = html`<div class="actions">
      <button part="button" @click=${() => this.#setEditing(true)}>${this.strings.edit}</button>
    </div>`;
    const more = html`${renderDetails(this.call, this.folding)} ${this.canEdit ? edit : nothing}`;
    return html`${this.renderArguments(this.#isOpen)} ${this.renderWarnings(false)}
      ${this.#isOpen ? more : nothing}`;
  }

  #renderOutcome() {
    const { call, strings, folding } = this;
    if (!this.#isOpen) return nothing;
    return html`${renderStatus(call, strings)}
      ${renderNote(noteOn(call, this.client.canRun(call), strings))} ${renderApprover(call, strings)}
      ${this.renderArguments()} ${renderDetails(call, folding)} ${renderResult(call, folding)}
      ${renderFollowUp(Object.values(this.offers), this)}`;
  }

  #setEditing(isEditing: boolean): void {
    this.#isEditing = isEditing;
    this.requestUpdate();
    this.dispatchEvent(new Event("editing"));
  }
}
