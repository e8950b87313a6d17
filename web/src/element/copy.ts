/** A button that copies a text, and says for a moment whether it did. */

import { html, nothing } from "lit";
import { ChildElement } from "./child-element.js";
import { icon } from "./icons.js";
import type { Strings } from "./strings.js";

const SAY_MS = 2_000;

/** A page without TLS has no clipboard, and so gets no button. */
export function renderCopy(text: string, label: string, strings: Strings) {
  if (!navigator.clipboard) return nothing;
  return html`<sayso-chat-copy .text=${text} .label=${label} .strings=${strings}></sayso-chat-copy>`;
}

export class SaysoCopy extends ChildElement {
  static override properties = { label: { attribute: false }, outcome: { state: true } };

  declare text: string;
  declare label: string;
  declare outcome: "copied" | "notCopied" | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  protected override render() {
    const label = this.outcome ? this.strings[this.outcome] : this.label;
    const picture = this.outcome && (this.outcome === "copied" ? "check" : "warning");
    return html`<button class="round plain" part="button copy" title=${label} aria-label=${label}
      @click=${this.#copy}>${icon(picture ?? "copy")}</button>`;
  }

  async #copy(): Promise<void> {
    this.outcome = await navigator.clipboard.writeText(this.text).then(
      () => "copied" as const,
      () => "notCopied" as const,
    );
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.outcome = undefined;
    }, SAY_MS);
  }
}
