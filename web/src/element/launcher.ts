/** Launcher mode: a button in a corner of the page, which opens the chat as a panel. */

import { html, nothing } from "lit";
import type { ChatState } from "../state.js";
import { attempt } from "../storage.js";
import { icon } from "./icons.js";
import type { Strings } from "./strings.js";

const KEY = "sayso:open:v1";

/** A panel stays open when its tab loads another page of the app. */
export function wasOpen(): boolean {
  return attempt(() => sessionStorage.getItem(KEY)) === "true";
}

export function rememberOpen(isOpen: boolean): void {
  attempt(() => sessionStorage.setItem(KEY, String(isOpen)));
}

export function renderLauncher({ activity }: ChatState, strings: Strings, open: () => void) {
  const isWaiting = activity === "waiting";
  const label = isWaiting ? strings.openChatWaiting : strings.openChat;
  return html`<button class="launcher primary" part="button launcher" title=${label}
    aria-label=${label} aria-haspopup="dialog" @click=${open}>
    ${icon("bubble")} ${isWaiting ? html`<span class="dot" part="waiting-mark"></span>` : nothing}
  </button>`;
}
