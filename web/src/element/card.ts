/** One proposed call, and the user's decision on it. */

import { html, nothing, type PropertyValues } from "lit";
import { type Problem, REASON_CHARACTERS } from "../protocol.js";
import { type Call, isQueued } from "../state.js";
import { type Folding, renderArguments } from "./arguments.js";
import { renderCallRow } from "./call-row.js";
import { ChildElement } from "./child-element.js";
import { CustomView } from "./custom-cards.js";
import { fieldsOf } from "./fields.js";
import { icon } from "./icons.js";

const RISK_ICONS = { read: "eye", write: "pencil", destructive: "warning" } as const;

type Mode = "deciding" | "editing" | "declining";

export class SaysoCard extends ChildElement {
  static override properties = { call: { attribute: false } };

  declare call: Call;
  #mode: Mode = "deciding";
  #busy = false;
  #always = false;
  readonly #unfolded = new Set<string>();
  readonly #customView = new CustomView(this);

  protected override willUpdate(changed: PropertyValues<this>): void {
    const previous = changed.get("call");
    if (!previous) return;
    // A reason was meant for the arguments that another tab has now replaced.
    if (previous.revision !== this.call.revision && this.#mode === "declining") {
      this.#mode = "deciding";
    }
    if (previous.status !== this.call.status && this.querySelector(".actions :focus")) {
      this.#focusCard();
    }
  }

  protected override render() {
    const { call } = this;
    const folding: Folding = {
      strings: this.strings,
      isUnfolded: (path) => this.#unfolded.has(path),
      toggle: (path) => {
        if (!this.#unfolded.delete(path)) this.#unfolded.add(path);
        this.requestUpdate();
      },
    };
    const standard = renderArguments(call.arguments, call.tool.arguments, folding);
    const slot = `call-${call.id}`;
    const kinds = `card ${call.tool.risk} ${call.status}`;
    const content =
      call.status === "waiting"
        ? this.#renderProposal(html`<div>
            <slot name=${slot} @slotchange=${this.#customView.check}></slot>
            ${this.#customView.isVisible ? nothing : standard}
          </div>`)
        : this.#renderRow(html`<slot name=${slot}>${standard}</slot>`, folding);
    return html`<div class=${kinds} part=${kinds} role="group" tabindex="-1"
      aria-label=${call.tool.name} aria-busy=${this.#busy}>${content}</div>`;
  }

  #renderRow(args: unknown, folding: Folding) {
    const { call } = this;
    const decline = html`<div class="queued">
      <div class="actions">${this.#renderDecline()}</div>
      ${this.renderProblem()}
    </div>`;
    return html`${renderCallRow(call, args, this.client.canRun(call), folding)}
      ${isQueued(call) ? decline : nothing}`;
  }

  #renderProposal(args: unknown) {
    const { call, strings } = this;
    const { name, description, risk } = call.tool;
    return html`<div class="card-head">
        <code class="tool">${name}</code>
        ${call.revision > 1 ? html`<span class="quiet">${strings.edited}</span>` : nothing}
        <span class="risk" part="risk">${icon(RISK_ICONS[risk])}${strings[risk]}</span>
      </div>
      <p class="description">${description}</p>
      ${this.#mode === "editing" ? this.#renderEditor() : args}
      ${this.#mode === "deciding" ? this.#renderDecision() : nothing}
      ${this.#mode === "declining" ? this.#renderReason() : nothing}
      ${this.renderProblem()}`;
  }

  #renderDecision() {
    const { call, strings } = this;
    const canRun = this.client.canRun(call);
    const always = html`<label class="always">
      <input type="checkbox" .checked=${this.#always} @change=${this.#toggleAlways} />
      ${strings.alwaysAllow}
    </label>`;
    const edit = html`<button class="plain" part="button" ?disabled=${this.#busy}
      @click=${() => this.#enter("editing")}>${strings.edit}</button>`;
    return html`
      ${canRun ? nothing : html`<p class="note">${strings.missingTool(call.tool.name)}</p>`}
      ${canRun && call.canAlwaysAllow ? always : nothing}
      <div class="actions">
        <button class="primary" part="button approve" ?disabled=${this.#busy || !canRun}
          data-decision=${call.revision} @keydown=${this.#guardEnter}
          @click=${this.#approve}>${strings.approve}</button>
        ${this.#renderDecline()}
        <span class="more">
          ${fieldsOf(call.arguments, call.tool.arguments).length > 0 ? edit : nothing}
          <button class="plain" part="button" ?disabled=${this.#busy}
            @click=${() => this.#enter("declining")}>${strings.addReason}</button>
        </span>
      </div>`;
  }

  #renderDecline() {
    return html`<button part="button decline" ?disabled=${this.#busy} data-decision
      @click=${() => this.#act(this.client.decline(this.call))}>${this.strings.decline}</button>`;
  }

  #renderEditor() {
    return html`<sayso-chat-editor .call=${this.call} .client=${this.client} .strings=${this.strings}
      @done=${() => this.#enter("deciding")}></sayso-chat-editor>`;
  }

  #renderReason() {
    const input = html`<label class="field">
      <span>${this.strings.reason}</span>
      <input maxlength=${REASON_CHARACTERS} autocomplete="off" dir="auto" />
    </label>`;
    return this.#renderForm(input, this.strings.decline, () => {
      const reason = this.querySelector<HTMLInputElement>("form input")?.value;
      // A second Enter on "Say why not" arrives here, in the empty box that the first one opened.
      if (!reason && this.querySelector("form [aria-disabled]")) return;
      this.#act(this.client.decline(this.call, reason));
    });
  }

  #renderForm(inputs: unknown, action: string, onSubmit: () => void) {
    const submit = (event: Event) => {
      event.preventDefault();
      onSubmit();
    };
    const cancel = () => this.#enter("deciding");
    return html`<form @submit=${submit} @keydown=${({ key }: KeyboardEvent) => key === "Escape" && cancel()}>
      ${inputs}
      <div class="actions">
        <button class="strong" part="button" ?disabled=${this.#busy}
          ?data-decision=${this.#mode === "declining"}>${action}</button>
        <button type="button" class="plain" part="button" @click=${cancel}>
          ${this.strings.cancel}
        </button>
      </div>
    </form>`;
  }

  #enter(mode: Mode): void {
    this.#mode = mode;
    this.problem = null;
    this.requestUpdate();
    if (mode !== "editing") this.focusOn(mode === "deciding" ? ".card" : "form input");
  }

  #toggleAlways({ target }: Event): void {
    this.#always = (target as HTMLInputElement).checked;
  }

  #guardEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter" || this.call.tool.risk !== "destructive") return;
    event.preventDefault();
    this.problem = { message: this.strings.noEnter };
  }

  #approve(): void {
    this.#act(this.client.approve(this.call, { always: this.#always }));
  }

  /** A focused button that is removed or disabled would send the focus to the top of the page. */
  #focusCard(): void {
    this.querySelector<HTMLElement>(".card")?.focus({ preventScroll: true });
  }

  async #act(action: Promise<Problem | null>): Promise<void> {
    this.#focusCard();
    this.#busy = true;
    this.problem = null;
    this.requestUpdate();
    this.problem = await action;
    this.#busy = false;
    this.requestUpdate();
  }
}
