/** Starts an undo or a retry, and takes the user to its card when that arrives. */

import type { LitElement, ReactiveController } from "lit";
import type { Client } from "../client.js";
import type { Problem } from "../protocol.js";
import type { Call } from "../state.js";
import type { SaysoCard } from "./card.js";

/** `edit` is a retry whose card opens in the editor. */
export type OwnAction = "undo" | "retry" | "edit";
export type Propose = (action: OwnAction, calls: Call[]) => Promise<Problem | null>;

type Host = LitElement & { client: Client | undefined };

export class OwnTurns implements ReactiveController {
  readonly #host: Host;
  readonly #scrollToEnd: () => void;
  #awaited: { action: OwnAction; count: number; after: string | undefined } | undefined;

  constructor(host: Host, scrollToEnd: () => void) {
    this.#host = host;
    this.#scrollToEnd = scrollToEnd;
    host.addController(this);
  }

  propose: Propose = async (action, calls) => {
    const { client } = this.#host;
    if (!client) return null;
    this.#awaited = { action, count: calls.length, after: client.state.turns.at(-1)?.id };
    const refusal = await (action === "undo" ? client.undo(calls) : client.retry(calls));
    if (refusal) this.#awaited = undefined;
    return refusal;
  };

  hostUpdated(): void {
    const awaited = this.#awaited;
    const turn = this.#host.client?.state.turns.at(-1);
    if (!awaited || !turn || turn.id === awaited.after) return;
    this.#scrollToEnd();
    // Cards become a batch as more arrive, so the focus moves only once all are there.
    if (turn.action && !turn.outcome && turn.calls.length < awaited.count) return;
    this.#awaited = undefined;
    if (turn.action) this.#goToCard(awaited.action === "edit");
  }

  async #goToCard(edit: boolean): Promise<void> {
    const root = this.#host.renderRoot;
    await new Promise(requestAnimationFrame);
    // Someone who has begun to type a message keeps their place.
    if (root.querySelector(".composer :focus")) return;
    const card = root.querySelector<HTMLElement>(".card.waiting");
    card?.focus({ preventScroll: true });
    if (edit) card?.closest<SaysoCard>("sayso-chat-card")?.edit();
  }
}
