/** Hides the chat's keys from the page around it, and an input method's keys from the chat. */

import type { LitElement, ReactiveController } from "lit";

const TYPING = ["keydown", "keypress", "keyup", "copy", "cut", "paste"];

/**
 * Outside a shadow root, every key seems to be pressed on the element itself and not in a text
 * box. A page would then take "/" for its shortcut, and move the focus in the middle of a word.
 */
export class KeyBarrier implements ReactiveController {
  readonly #host: LitElement;
  #listening: AbortController | undefined;

  constructor(host: LitElement) {
    this.#host = host;
  }

  hostConnected(): void {
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    for (const type of TYPING) this.#host.addEventListener(type, keepInside, { signal });
    this.#host.renderRoot.addEventListener("keydown", leaveToInputMethod, {
      capture: true,
      signal,
    });
  }

  hostDisconnected(): void {
    this.#listening?.abort();
  }
}

/** A listener for `keydown`. It marks the key as used, so that nothing further out closes too. */
export function onEscape(action: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.key !== "Escape" || event.defaultPrevented) return;
    event.preventDefault();
    action();
  };
}

/** A dialog around the chat needs Tab to keep the focus, and Escape to close. */
function keepInside(event: Event): void {
  const key = event.type === "keydown" && !event.defaultPrevented && (event as KeyboardEvent).key;
  if (key !== "Tab" && key !== "Escape") event.stopPropagation();
}

/** Enter picks a candidate there and Escape drops one, so neither may send or cancel. */
function leaveToInputMethod(event: Event): void {
  // Safari ends a composition before its Enter arrives, and tells only by this key code.
  const { isComposing, keyCode } = event as KeyboardEvent;
  if (isComposing || keyCode === 229) event.stopPropagation();
}
