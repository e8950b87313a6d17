/** An app's own view of a tool's arguments. It lives in the light DOM, where the app's CSS applies. */

import { html, type LitElement, nothing, type ReactiveController } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { type Call, callsIn, identityOf, type Turn } from "../state.js";

/** By tool name. A string is shown as text. Null keeps the standard view. */
export type Cards = Record<string, (call: Call) => Node | string | null>;

const SHOWN_WITHOUT_TEXT = "img, svg, canvas, video, iframe, object, input, textarea";

export function renderCustomCards(turns: readonly Turn[], cards: Cards) {
  return repeat(
    callsIn(turns).filter((call) => Object.hasOwn(cards, call.tool.name)),
    identityOf,
    (call) => guard([call, cards], () => renderCustomCard(call, cards)),
  );
}

/** If the app's function fails in any way, the card shows the standard view. */
function renderCustomCard(call: Call, cards: Cards) {
  const { name } = call.tool;
  const log = (error: unknown) => console.error(`Sayso: the card for ${name} failed.`, error);
  try {
    // It gets a copy, so that sorting a list in place, say, cannot change what is approved.
    const view: unknown = cards[name]?.(structuredClone(call));
    if (view instanceof Promise) view.catch(log);
    if (isShowable(view)) return html`<div slot="call-${call.id}">${view}</div>`;
    if (view) log(new TypeError("It must return a node, some text or null, and not a promise."));
  } catch (error) {
    log(error);
  }
  return nothing;
}

function isShowable(view: unknown): boolean {
  if (typeof view === "string") return view.trim() !== "";
  return view instanceof Element || view instanceof Text || view instanceof DocumentFragment;
}

/**
 * Watches whether a waiting card's custom view has anything on screen. A node can be empty or
 * hidden, be filled later by a framework, or be taken away for another card.
 */
export class CustomView implements ReactiveController {
  isVisible = false;
  readonly #card: LitElement;
  /** Changing the layout inside the observer's own callback would raise an error on the window. */
  readonly #resizes = new ResizeObserver(() => requestAnimationFrame(this.check));

  constructor(card: LitElement) {
    this.#card = card;
    card.addController(this);
  }

  get #slot(): HTMLSlotElement | null {
    return this.#card.querySelector(".waiting slot");
  }

  hostConnected(): void {
    this.#card.requestUpdate();
  }

  hostUpdated(): void {
    this.#resizes.disconnect();
    if (this.#slot) this.#resizes.observe(this.#slot);
    this.check();
  }

  hostDisconnected(): void {
    this.#resizes.disconnect();
  }

  check = (): void => {
    const views = (this.#slot?.assignedElements() ?? []) as HTMLElement[];
    const isVisible = views.some((view) => view.offsetHeight > 0 && hasContent(view));
    if (isVisible !== this.isVisible) this.#card.requestUpdate();
    this.isVisible = isVisible;
  };
}

function hasContent(view: HTMLElement): boolean {
  // What a custom element holds in its shadow root cannot be read from here.
  const isContent = (element: Element) =>
    element.matches(SHOWN_WITHOUT_TEXT) || element.shadowRoot || element.localName.includes("-");
  // biome-ignore lint/performance/useDomNodeTextContent: text that CSS hides must not count.
  return view.innerText.trim() !== "" || [...view.querySelectorAll("*")].some(isContent);
}
