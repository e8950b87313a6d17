/**
 * `<sayso-chat-editor>`: the form in which a user changes a waiting call's arguments.
 *
 * It takes the focus when it appears, and fires `done` once the user has saved or cancelled. Its
 * parent keeps it until then, even if the call gets a new revision, so that nothing typed is lost.
 */

import { html, nothing } from "lit";
import type { Call } from "../../state.js";
import { ChildElement } from "../child-element.js";
import { readInputs, renderInputs, type Typed } from "./inputs.js";

export class SaysoEditor extends ChildElement {
  static override properties = { call: { attribute: false } };

  declare call: Call;
  readonly #typed: Typed = new Map();
  #saving = false;

  protected override firstUpdated(): void {
    this.focusOn("input, select, textarea");
  }

  protected override render() {
    const { strings } = this;
    return html`<form @submit=${this.#save}
        @keydown=${({ key }: KeyboardEvent) => key === "Escape" && this.#finish()}>
        ${renderInputs(this.call, this.#typed, strings)}
        <div class="actions">
          <button class="strong" part="button" aria-disabled=${this.#saving || nothing}>${strings.save}</button>
          <button type="button" class="plain" part="button" @click=${this.#finish}>
            ${strings.cancel}
          </button>
        </div>
      </form>
      ${this.renderProblem()}`;
  }

  async #save(event: Event): Promise<void> {
    event.preventDefault();
    if (this.#saving) return;
    const edited = readInputs(this.call, this.#typed, this.strings);
    this.problem = typeof edited === "string" ? { message: edited } : null;
    if (typeof edited !== "string" && this.#typed.size > 0) {
      this.#saving = true;
      this.requestUpdate();
      this.problem = await this.client.edit(this.call, edited);
      this.#saving = false;
      this.requestUpdate();
    }
    if (!this.problem) this.#finish();
  }

  #finish(): void {
    this.dispatchEvent(new Event("done"));
  }
}
