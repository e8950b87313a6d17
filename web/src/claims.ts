/**
 * Decides when this page claims a call that is approved and that no tab has been granted.
 *
 * That is a call that was approved without a click, or a write that the user approved while an
 * earlier write was open. Every tab may claim it, and the server grants it to the first.
 */

import { isTemporary, type Problem, RETRY_REFUSED_MS, sleep } from "./protocol.js";
import { type Call, currentCall, identityOf, isOpen, isWrite, type Turn } from "./state.js";

/** How long a page leaves a call to tabs that approved it, have its tool or result, or are in view. */
const OTHER_TABS_FIRST_MS = 1_000;
/** How long a page that has begun to unload is given to go. It stays if the load is cancelled. */
const UNLOADING_MS = 10_000;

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
  /** Whether the last queued write came to this page, so that the approving tab seems to be gone. */
  #hasTakenOver = false;
  #eventFrames = 0;
  #onlyQueuedHere = false;
  #unloadingUntil = 0;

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

  /** Notes approvals of this page that come without a grant. The returned function forgets them. */
  queue(cards: readonly Call[]): () => void {
    const added = cards.map((card) => ({ ...card }));
    this.#queuedHere.push(...added);
    this.#claimDue();
    return () => {
      this.#queuedHere = this.#queuedHere.filter((card) => !added.includes(card));
    };
  }

  /** The user has left the conversation. Only what they approved here is still claimed. */
  leave(): void {
    this.#onlyQueuedHere = true;
  }

  /** Call it once new events have been applied. */
  onEvents(): void {
    this.#eventFrames++;
    if (this.#options.turns().at(-1)?.outcome) this.#hasTakenOver = false;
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
    const firstOpenWrite = calls.find((call) => isWrite(call) && isOpen(call));
    return (
      calls
        .filter((call) => call.status === "approved")
        .filter((call) => call.tool.risk === "read" || call === firstOpenWrite)
        // The page in which the user approved a call has its tool, so the call is left to it.
        .filter((call) => call.approvedBy !== "user" || this.#options.canRun(call))
        .filter((call) => !this.#onlyQueuedHere || this.#isQueuedHere(call))
    );
  }

  #isQueuedHere(call: Call): boolean {
    return this.#queuedHere.some((card) => identityOf(card) === identityOf(call));
  }

  /** A page lives on while the next one loads. A call that it took then would end as unknown. */
  #watchForUnload(): void {
    const note = () => {
      this.#unloadingUntil = Date.now() + UNLOADING_MS;
    };
    // The listener is not left in place, since it keeps some browsers from caching the page.
    globalThis.addEventListener?.("beforeunload", note);
    setTimeout(() => globalThis.removeEventListener?.("beforeunload", note), UNLOADING_MS);
  }

  async #claim(call: Call): Promise<void> {
    const identity = identityOf(call);
    const claimed = this.#claimed.add(identity);
    const wasReset = () => claimed !== this.#claimed;
    const lacksResult = this.#options.lacksResult(call);
    const isApprovedElsewhere = call.approvedBy === "user" && !this.#isQueuedHere(call);
    // If no other tab takes it, this page claims it, if only to report that it cannot run it.
    const suitsOtherTabs =
      !this.#options.canRun(call) ||
      (isApprovedElsewhere && !this.#hasTakenOver) ||
      (call.tool.moves_page && globalThis.document?.hidden) ||
      (lacksResult && (await lacksResult));
    const delay = Math.max(
      suitsOtherTabs ? OTHER_TABS_FIRST_MS : 0,
      this.#unloadingUntil - Date.now(),
    );
    if (delay > 0) {
      await sleep(delay);
      if (wasReset() || !this.#due().map(identityOf).includes(identity)) return;
    }
    if (call.tool.moves_page) this.#watchForUnload();

    const eventFrames = this.#eventFrames;
    const refusal = await this.#options.claim(call);
    if (isApprovedElsewhere) this.#hasTakenOver = !refusal;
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
