/** The box that the user types in. */

import { html, nothing } from "lit";
import { ChildElement } from "./child-element.js";
import { icon } from "./icons.js";

export class SaysoComposer extends ChildElement {
  static override properties = { canStop: { attribute: false } };

  declare canStop: boolean;

  get #box(): HTMLTextAreaElement {
    return this.querySelector("textarea") as HTMLTextAreaElement;
  }

  override focus(): void {
    this.#box?.focus();
  }

  /** A refused message goes back into the box, so nothing that was typed is lost. */
  async send(text: string): Promise<void> {
    this.problem = null;
    const problem = await this.client.send(text).catch((error) => {
      reportError(error);
      return { code: "failed", message: this.strings.failed };
    });
    // The text is not put back if its conversation closed, since another user may have signed in.
    if (!problem || problem.code === "closed") return;
    this.problem = problem;
    this.#setText([text, this.#box.value].filter(Boolean).join("\n"));
  }

  protected override render() {
    const { strings } = this;
    const stop = html`<button type="button" class="round" part="button stop" title=${strings.stop}
      aria-label=${strings.stop} @click=${this.#stop}>${icon("stop")}</button>`;
    return html`${this.renderProblem()}
      <form class="composer" part="composer" @submit=${this.#submit}>
        <textarea rows="1" dir="auto" enterkeyhint="send" aria-label=${strings.message}
          placeholder=${strings.placeholder} @keydown=${this.#onKey} @input=${this.#fit}></textarea>
        ${this.canStop ? stop : nothing}
        <button class="round primary" part="button send" title=${strings.send}
          aria-label=${strings.send}>${icon("send")}</button>
      </form>`;
  }

  #onKey(event: KeyboardEvent): void {
    // Safari ends a composition before its Enter arrives, and tells only by this key code.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && !event.shiftKey && !composing) this.#submit(event);
  }

  #submit(event: Event): void {
    event.preventDefault();
    const text = this.#box.value.trim();
    if (!text) return;
    this.#setText("");
    this.send(text);
  }

  async #stop(): Promise<void> {
    this.focus();
    this.problem = await this.client.stop();
  }

  #setText(text: string): void {
    this.#box.value = text;
    this.#fit();
  }

  /** Sizes the box to its text. A strict content security policy allows `style` to be set so. */
  #fit(): void {
    this.#box.style.height = "";
    if (this.#box.value) this.#box.style.height = `${this.#box.scrollHeight}px`;
  }
}
