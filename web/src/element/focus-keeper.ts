import type { LitElement, ReactiveController } from "lit";

const HOLDERS = "[role=group][tabindex], .scroller, .conversations, .panel";

/**
 * A focused control that is removed, hidden or disabled would send the focus to the top of the
 * page. This gives it to the nearest line, card, log or list that is still there.
 */
export class FocusKeeper implements ReactiveController {
  readonly #host: LitElement;
  readonly #mutations = new MutationObserver(() => this.#restore());
  #listening: AbortController | undefined;
  /** The focused control, and then what holds it, from the inside out. */
  #chain: HTMLElement[] = [];

  constructor(host: LitElement) {
    this.#host = host;
  }

  hostConnected(): void {
    const root = this.#host.renderRoot;
    this.#listening = new AbortController();
    const options = { signal: this.#listening.signal };
    root.addEventListener("focusin", (event) => this.#remember(event), options);
    // A removal also ends the focus. The observer sees that before this timer runs.
    root.addEventListener("focusout", () => setTimeout(() => this.#forgetIfLeft()), options);
    const attributeFilter = ["disabled", "hidden"];
    this.#mutations.observe(root, { subtree: true, childList: true, attributeFilter });
  }

  hostDisconnected(): void {
    this.#listening?.abort();
    this.#mutations.disconnect();
    this.#chain = [];
  }

  #remember(event: Event): void {
    const [control, ...around] = event.composedPath() as HTMLElement[];
    const holders = around.filter((node) => node instanceof HTMLElement && node.matches(HOLDERS));
    this.#chain = control ? [control, ...holders] : [];
  }

  #forgetIfLeft(): void {
    if (!this.#host.shadowRoot?.activeElement) this.#chain = [];
  }

  #restore(): void {
    const [control, ...holders] = this.#chain;
    if (!control || canHoldFocus(control)) return;
    const active = this.#host.shadowRoot?.activeElement ?? this.#host.ownerDocument.activeElement;
    if (active !== control && active !== this.#host.ownerDocument.body) return;
    holders.find(canHoldFocus)?.focus({ preventScroll: true });
  }
}

function canHoldFocus(element: HTMLElement): boolean {
  return element.isConnected && !element.matches(":disabled, [hidden], [hidden] *");
}
