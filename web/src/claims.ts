/**
 * Decides when this page claims a call that is approved and that no tab has been granted.
 *
 * That is a call that was approved without a click, or a write that the user approved while an
 * earlier write was open. Every tab may claim it, and the server grants it to the first.
 */

import { isTemporary, type Problem, RETRY_REFUSED_MS, sleep } from "./protocol.js";
import { type Call, currentCall, identityOf, isOpen, type Turn } from "./state.js";

/** How long a page that lacks a tool or a result leaves its call to the tabs that may have it. */
const OTHER_TABS_FIRST_MS = 1_000;

interface ClaimsOptions {
  turns(): readonly Turn[];
  canRun(call: Call): boolean;
  /** Whether it is a query of a result that this browser lacks, and another may have. */
  lacksResult(call: Call): false | Promise<boolean>;
  /** Sends the claim, and resolves to its refusal. */
  claim(call: Call): Promise<Problem | null>;
}

export class Claims {
  readonly #options: ClaimsOptions;
  /** The calls that must not be claimed again, for now or for good. */
  #claimed = new Set<string>();
  /** Those of them that were claimed too early, and wait for the next events. */
  readonly #tooEarly = new Set<string>();
  #queuedHere: Call[] = [];
  #eventFrames = 0;
  #onlyQueuedHere = false;

  constructor(options: ClaimsOptions) {
    this.#options = options;
  }

  /** Whether a write that the user approved in this page has yet to start. */
  get hasQueued(): boolean {
    return this.#queuedHere.some((card) => {
      const status = currentCall(this.#options.turns(), card)?.status;
      return status === "waiting" || status === "approved";
    });
  }

  /** Notes that this page's approval was recorded without a grant. */
  queue(card: Call): void {
    this.#queuedHere.push(card);
    this.#claimDue();
  }

  /** The user has left the conversation. Only what they approved here is still claimed. */
  leave(): void {
    this.#onlyQueuedHere = true;
  }

  /** Call it once new events have been applied. */
  onEvents(): void {
    this.#eventFrames++;
    for (const identity of this.#tooEarly) this.#claimed.delete(identity);
    this.#tooEarly.clear();
    this.#claimDue();
  }

  reset(): void {
    this.#claimed = new Set();
    this.#tooEarly.clear();
    this.#queuedHere = [];
  }

  #claimDue(): void {
    for (const call of this.#due()) {
      if (!this.#claimed.has(identityOf(call))) this.#claim(call);
    }
  }

  #due(): Call[] {
    const calls = this.#options.turns().at(-1)?.calls ?? [];
    const firstOpenWrite = calls.find((call) => call.tool.risk !== "read" && isOpen(call));
    const queuedHere = this.#queuedHere.map(identityOf);
    return (
      calls
        .filter((call) => call.status === "approved")
        .filter((call) => call.tool.risk === "read" || call === firstOpenWrite)
        // The page in which the user approved a call has its tool, so the call is left to it.
        .filter((call) => call.approvedBy !== "user" || this.#options.canRun(call))
        .filter((call) => !this.#onlyQueuedHere || queuedHere.includes(identityOf(call)))
    );
  }

  async #claim(call: Call): Promise<void> {
    const identity = identityOf(call);
    const claimed = this.#claimed.add(identity);
    const wasReset = () => claimed !== this.#claimed;
    const lacksResult = this.#options.lacksResult(call);
    if (!this.#options.canRun(call) || (lacksResult && (await lacksResult))) {
      // If no tab takes it, this page claims it only to report that it cannot be run.
      await sleep(OTHER_TABS_FIRST_MS);
      if (wasReset() || !this.#due().map(identityOf).includes(identity)) return;
    }

    const eventFrames = this.#eventFrames;
    const refusal = await this.#options.claim(call);
    if (isTemporary(refusal)) await sleep(RETRY_REFUSED_MS);
    else if (refusal?.code !== "not_ready") return;
    if (wasReset()) return;

    // `not_ready` means that an earlier write is open which has no card yet. The events that
    // close it may have arrived while the claim was on its way.
    if (refusal?.code === "not_ready" && eventFrames === this.#eventFrames) {
      this.#tooEarly.add(identity);
    } else {
      claimed.delete(identity);
      this.#claimDue();
    }
  }
}
