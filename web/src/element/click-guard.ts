/**
 * Keeps a click that was meant for something else from making a decision.
 *
 * A button opts in with the attribute `data-decision`, whose value says what it decides. It is
 * disabled for a moment when it appears, when it moves and when that value changes. This uses
 * `aria-disabled`, because a button that gets `disabled` loses the focus.
 */

import type { LitElement, ReactiveController } from "lit";

/** Longer than a slow double tap, and shorter than it takes to read a card. */
const PAUSE_MS = 600;
/** After a smaller move, the pointer is still on the button that it was aimed at. */
const MOVE_PIXELS = 8;

const DECISION = "[data-decision]";

interface Measurement {
  x: number;
  y: number;
  decision: string | undefined;
}

interface Pause {
  timer: ReturnType<typeof setTimeout>;
  /** A keyboard reaches a button wherever it is, so only a change of meaning can mislead it. */
  forKeyboard: boolean;
}

export class ClickGuard implements ReactiveController {
  readonly #host: LitElement;
  readonly #mutations = new MutationObserver(() => this.#measure());
  readonly #paused = new WeakMap<Element, Pause>();
  #resizes: ResizeObserver | undefined;
  #listening: AbortController | undefined;
  #seen = new Map<Element, Measurement>();
  #scrollerSize = "";
  #pressedWhilePaused = false;

  /** Add it after `Scroll`, so that it measures once that has scrolled to new content. */
  constructor(host: LitElement) {
    this.#host = host;
  }

  hostConnected(): void {
    const root = this.#host.renderRoot;
    this.#listening = new AbortController();
    const options = { capture: true, signal: this.#listening.signal };
    root.addEventListener("pointerdown", (event) => this.#onPress(event), options);
    root.addEventListener("click", (event) => this.#onClick(event as MouseEvent), options);
    root.addEventListener("keydown", (event) => ignoreHeldEnter(event as KeyboardEvent), options);
    root.addEventListener("scroll", () => this.#measure({ scrolled: true }), options);
    const attributeFilter = ["data-decision", "hidden"];
    this.#mutations.observe(root, { subtree: true, childList: true, attributeFilter });
  }

  hostUpdated(): void {
    for (const box of this.#host.renderRoot.querySelectorAll(".scroller, .content")) {
      this.#resizes ??= new ResizeObserver(() => this.#measure());
      this.#resizes.observe(box);
    }
  }

  hostDisconnected(): void {
    this.#listening?.abort();
    this.#mutations.disconnect();
    this.#resizes?.disconnect();
    this.#seen.clear();
  }

  #measure({ scrolled = false } = {}): void {
    const root = this.#host.renderRoot;
    const before = this.#seen;
    this.#seen = new Map();
    const buttons = [...root.querySelectorAll<HTMLElement>(DECISION)];
    if (buttons.length === 0) return;

    // A user who scrolls expects the buttons to move. A change of size also causes scroll events.
    const scroller = root.querySelector(".scroller");
    const size = `${scroller?.clientHeight} ${scroller?.scrollHeight}`;
    const byUser = scrolled && size === this.#scrollerSize;
    this.#scrollerSize = size;

    const origin = this.#host.getBoundingClientRect();
    for (const button of buttons) {
      const { x, y, width } = button.getBoundingClientRect();
      if (width === 0) continue;
      const now = { x: x - origin.x, y: y - origin.y, decision: button.dataset.decision };
      const last = before.get(button);
      const changed = last !== undefined && last.decision !== now.decision;
      const moved = !last || Math.hypot(now.x - last.x, now.y - last.y) > MOVE_PIXELS;
      if (changed || !last || (moved && !byUser)) this.#pause(button, changed);
      // The old place is kept after a small move, so that many small moves add up.
      this.#seen.set(button, changed || moved ? now : last);
    }
  }

  #pause(button: Element, changed: boolean): void {
    const earlier = this.#paused.get(button);
    clearTimeout(earlier?.timer);
    const timer = setTimeout(() => {
      this.#paused.delete(button);
      button.removeAttribute("aria-disabled");
    }, PAUSE_MS);
    const forKeyboard = changed || earlier?.forKeyboard === true;
    this.#paused.set(button, { timer, forKeyboard });
    // A screen reader would announce the state of the focused button, which its keys still press.
    if (forKeyboard || !button.matches(":focus-visible")) button.ariaDisabled = "true";
  }

  #onPress({ target }: Event): void {
    const button = (target as Element).closest(DECISION);
    this.#pressedWhilePaused = button !== null && this.#paused.has(button);
  }

  #onClick(click: MouseEvent): void {
    const button = (click.target as Element).closest(DECISION);
    if (!button) return;
    const pause = this.#paused.get(button);
    // `detail` counts the clicks in a row. It is 0 for a key, and for most assistive technology.
    const unmeant =
      click.detail === 0
        ? pause?.forKeyboard
        : pause || this.#pressedWhilePaused || click.detail > 1;
    if (!unmeant) return;
    click.preventDefault();
    click.stopPropagation();
  }
}

/** Enter repeats while it is held, and would press whatever its first press gave the focus to. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  const inControl = (event.target as Element).matches("button, input");
  if (event.repeat && event.key === "Enter" && inControl) event.preventDefault();
}
