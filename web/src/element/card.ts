/** One proposed call, and the user's decision on it. */

import { html, nothing, type PropertyValues } from "lit";
import { REASON_CHARACTERS } from "../protocol.js";
import { isQueued } from "../state.js";
import { CallElement } from "./call-element.js";
import { renderCallRow, statusNames } from "./call-row.js";
import { renderAbout, renderPlace, renderRisk, renderTitle } from "./card-head.js";
import { renderFollowUp } from "./follow-up.js";
import { onEscape } from "./keys.js";
import { decisionOn, isLoading, renderDetails, renderLoading, renderName } from "./preview.js";

type Mode = "deciding" | "editing" | "declining";

export class SaysoCard extends CallElement {
  #mode: Mode = "deciding";

  edit(): void {
    this.#enter("editing");
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    const previous = changed.get("call");
    // A reason was meant for the arguments that another tab has now replaced.
    if (previous && previous.revision !== this.call.revision && this.#mode === "declining") {
      this.#mode = "deciding";
    }
  }

  protected override render() {
    const { call, callTitle } = this;
    const { name, risk } = call.tool;
    const kinds = `card ${risk} ${statusNames(call)}`;
    const title = html`${renderPlace(this.place, this.strings)}${renderTitle(callTitle, call.tool)}`;
    return html`<div class=${kinds} part=${kinds} role="group" tabindex="-1" data-tool=${name}
      aria-label=${callTitle ? `${callTitle} (${name})` : name} aria-busy=${this.busy}>
      ${call.status === "waiting" ? this.#renderProposal(title) : this.#renderRow(title)}
    </div>`;
  }

  #renderRow(title: unknown) {
    const { call, folding } = this;
    const body = html`${this.renderArguments()} ${renderDetails(call, folding)}`;
    const decline = html`<div class="queued">
      <div class="actions">${this.#renderDecline()}</div>
      ${this.renderProblem()}
    </div>`;
    return html`${renderCallRow(call, { title, body, canRun: this.client.canRun(call) }, folding)}
      ${isQueued(call) ? decline : nothing} ${renderFollowUp(Object.values(this.offers), this)}`;
  }

  #renderProposal(title: unknown) {
    const { call, strings } = this;
    const { tool } = call;
    const body = html`${this.renderArguments()} ${renderDetails(call, this.folding)}
      ${tool.title ? renderAbout(tool) : nothing} ${this.renderWarnings(true)}`;
    return html`<div class="card-head">
        ${title} ${call.revision > 1 ? html`<span class="quiet">${strings.edited}</span>` : nothing}
        ${renderRisk(tool, strings)}
      </div>
      ${tool.title ? nothing : html`<p class="description">${tool.description}</p>`}
      ${isLoading(call) ? renderLoading(strings) : renderName(call)}
      ${this.#mode === "editing" ? this.renderEditor(() => this.#enter("deciding")) : body}
      ${this.#mode === "deciding" ? this.#renderDecision() : nothing}
      ${this.#mode === "declining" ? this.#renderReason() : nothing}
      ${this.renderProblem()}`;
  }

  #renderDecision() {
    const { call, strings } = this;
    const canRun = this.client.canRun(call);
    const approve = () => this.act(this.client.approve(call, { always: this.always }));
    const edit = html`<button class="plain" part="button" ?disabled=${this.busy}
      @click=${this.edit}>${strings.edit}</button>`;
    return html`
      ${canRun ? nothing : html`<p class="note">${strings.missingTool(call.tool.name)}</p>`}
      ${canRun && call.canAlwaysAllow ? this.renderAlways() : nothing}
      <div class="actions">
        <button class="primary" part="button approve" data-decision=${decisionOn(call)}
          ?disabled=${this.busy || !canRun || isLoading(call)}
          @keydown=${(event: KeyboardEvent) => this.guardEnter(event, call.tool)}
          @click=${approve}>${strings.approve}</button>
        ${this.#renderDecline()}
        <span class="more">
          ${this.canEdit ? edit : nothing}
          <button class="plain" part="button" ?disabled=${this.busy}
            @click=${() => this.#enter("declining")}>${strings.addReason}</button>
        </span>
      </div>`;
  }

  #renderDecline() {
    return html`<button part="button decline" ?disabled=${this.busy} data-decision
      @click=${() => this.act(this.client.decline(this.call))}>${this.strings.decline}</button>`;
  }

  #renderReason() {
    const { strings } = this;
    const submit = (event: Event) => {
      event.preventDefault();
      const reason = this.querySelector<HTMLInputElement>("form input")?.value;
      // A second Enter on "Say why not" arrives here, in the empty box that the first one opened.
      if (!reason && this.querySelector("form [aria-disabled]")) return;
      this.act(this.client.decline(this.call, reason));
    };
    const cancel = () => this.#enter("deciding");
    return html`<form @submit=${submit} @keydown=${onEscape(cancel)}>
      <label class="field">
        <span>${strings.reason}</span>
        <input maxlength=${REASON_CHARACTERS} autocomplete="off" dir="auto" />
      </label>
      <div class="actions">
        <button class="strong" part="button" ?disabled=${this.busy} data-decision>${strings.decline}</button>
        <button type="button" class="plain" part="button" @click=${cancel}>${strings.cancel}</button>
      </div>
    </form>`;
  }

  #enter(mode: Mode): void {
    this.#mode = mode;
    this.problem = null;
    this.requestUpdate();
    if (mode !== "editing") this.focusOn(mode === "deciding" ? ".card" : "form input");
  }
}
