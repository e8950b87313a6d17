/** The buttons under calls that have closed, each of which starts a turn of the user's own. */

import { html, nothing } from "lit";
import type { Call } from "../state.js";
import { ChildElement } from "./child-element.js";
import { icon } from "./icons.js";
import type { OwnAction, Propose } from "./own-turns.js";

export interface Offer {
  label: string;
  action: OwnAction;
  calls: Call[];
}

const ICONS = { undo: "undo", retry: "play", edit: "pencil" } as const;

/** What a call's row or line needs from the chat in order to offer these. */
export interface FollowUpContext {
  propose: Propose;
  /** The server takes one turn at a time. */
  isTurnOpen: boolean;
}

export class SaysoFollowUp extends ChildElement {
  static override properties = { offers: { attribute: false }, context: { attribute: false } };

  declare offers: Offer[];
  declare context: FollowUpContext;
  #busy = false;
  #explaining = false;

  protected override willUpdate(): void {
    if (!this.context.isTurnOpen) this.#explaining = false;
  }

  protected override render() {
    const { isTurnOpen } = this.context;
    const { turnIsOpen } = this.strings;
    // Unlike `disabled`, `aria-disabled` keeps the focus, and lets a tap ask for the reason.
    const renderOffer = (offer: Offer) =>
      html`<button class="link" part="button ${offer.action === "undo" ? "undo" : "retry"}"
        aria-disabled=${isTurnOpen || nothing} title=${isTurnOpen ? turnIsOpen : nothing}
        @click=${() => this.#take(offer)}>${icon(ICONS[offer.action])}${offer.label}</button>`;
    return html`${this.offers.map(renderOffer)}
      ${this.#explaining ? html`<p class="quiet" role="alert">${turnIsOpen}</p>` : nothing}
      ${this.renderProblem()}`;
  }

  async #take({ action, calls }: Offer): Promise<void> {
    if (this.#busy) return;
    this.#explaining = this.context.isTurnOpen;
    this.problem = null;
    this.requestUpdate();
    if (this.#explaining) return;
    this.#busy = true;
    this.problem = await this.context.propose(action, calls);
    this.#busy = false;
  }
}

/** Leaves out each offer that has no calls. */
export function renderFollowUp(offers: Offer[], from: ChildElement & { context: FollowUpContext }) {
  const open = offers.filter(({ calls }) => calls.length > 0);
  if (open.length === 0) return nothing;
  return html`<sayso-chat-follow-up .offers=${open} .context=${from.context}
    .strings=${from.strings}></sayso-chat-follow-up>`;
}
