/** One proposed call, and the user's decision on it. */

import { html, nothing, type PropertyValues } from "lit";
import { type Problem, REASON_CHARACTERS } from "../protocol.js";
import type { Call } from "../state.js";
import { type Folding, renderArguments } from "./arguments.js";
import { renderCallRow } from "./call-row.js";
import { ChildElement } from "./child-element.js";
import { readInputs, renderInputs, type Typed } from "./editor.js";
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
  #typed: Typed = new Map();
  readonly #unfolded = new Set<string>();

  protected override willUpdate(changed: PropertyValues<this>): void {
    // An edit from another tab replaces the arguments that this form was opened on.
    const previous = changed.get("call");
    if (previous && previous.revision !== this.call.revision) this.#mode = "deciding";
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
    const args = html`<slot name="call-${call.id}">${standard}</slot>`;
    const kinds = `card ${call.tool.risk} ${call.status}`;
    const content =
      call.status === "waiting"
        ? this.#renderProposal(args)
        : renderCallRow(call, args, this.client.canRun(call), folding);
    return html`<div class=${kinds} part=${kinds} role="group" tabindex="-1"
      aria-label=${call.tool.name} aria-busy=${this.#busy}>${content}</div>`;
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
          @keydown=${this.#guardEnter} @click=${this.#approve}>${strings.approve}</button>
        <button part="button decline" ?disabled=${this.#busy}
          @click=${() => this.#act(this.client.decline(call))}>${strings.decline}</button>
        <span class="more">
          ${fieldsOf(call.arguments, call.tool.arguments).length > 0 ? edit : nothing}
          <button class="plain" part="button" ?disabled=${this.#busy}
            @click=${() => this.#enter("declining")}>${strings.addReason}</button>
        </span>
      </div>`;
  }

  #renderEditor() {
    const inputs = renderInputs(this.call, this.#typed, this.strings);
    return this.#renderForm(inputs, this.strings.save, () => {
      const edited = readInputs(this.call, this.#typed, this.strings);
      if (typeof edited === "string") this.problem = { message: edited };
      else if (this.#typed.size === 0) this.#enter("deciding");
      else this.#act(this.client.edit(this.call, edited));
    });
  }

  #renderReason() {
    const input = html`<label class="field">
      <span>${this.strings.reason}</span>
      <input maxlength=${REASON_CHARACTERS} autocomplete="off" dir="auto" />
    </label>`;
    return this.#renderForm(input, this.strings.decline, () => {
      const reason = this.querySelector<HTMLInputElement>("form input")?.value;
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
        <button class="strong" part="button" ?disabled=${this.#busy}>${action}</button>
        <button type="button" class="plain" part="button" @click=${cancel}>
          ${this.strings.cancel}
        </button>
      </div>
    </form>`;
  }

  #enter(mode: Mode): void {
    this.#mode = mode;
    this.#typed = new Map();
    this.problem = null;
    this.requestUpdate();
    this.focusOn(mode === "deciding" ? ".card" : "form :is(input, select, textarea)");
  }

  #toggleAlways({ target }: Event): void {
    this.#always = (target as HTMLInputElement).checked;
  }

  #guardEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter" || this.call.tool.risk !== "destructive") return;
    event.preventDefault();
    this.problem = { message: this.strings.noEnter };
  }

  #approve(click: MouseEvent): void {
    // The second half of a double click can land on the next card, which has just moved here.
    if (click.detail > 1) return;
    this.#act(this.client.approve(this.call, { always: this.#always }));
  }

  async #act(action: Promise<Problem | null>): Promise<void> {
    // The button is about to be disabled, which would send the focus back to the top of the page.
    this.querySelector<HTMLElement>(".card")?.focus({ preventScroll: true });
    this.#busy = true;
    this.problem = null;
    this.requestUpdate();
    this.problem = await action;
    this.#busy = false;
    this.requestUpdate();
  }
}
