import { html, LitElement, nothing } from "lit";
import type { Client } from "../client.js";
import type { Problem } from "../protocol.js";
import { type Strings, wordsFor } from "./strings.js";

/**
 * The base of the elements inside `<sayso-chat>` that have state of their own. They render into
 * the chat's shadow root, so that its styles and the app's `::part()` rules reach them.
 */
export class ChildElement extends LitElement {
  static override properties: typeof LitElement.properties = {
    client: { attribute: false },
    strings: { attribute: false },
    problem: { state: true },
  };

  declare client: Client;
  declare strings: Strings;
  declare problem: Problem | { message: string } | null | undefined;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected renderProblem() {
    if (!this.problem) return nothing;
    return html`<p class="problem" part="problem" role="alert">${wordsFor(this.problem, this.strings)}</p>`;
  }

  /** Moves the focus once the next render is done. */
  protected async focusOn(selector: string): Promise<void> {
    await this.updateComplete;
    this.querySelector<HTMLElement>(selector)?.focus();
  }
}
