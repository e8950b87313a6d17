/** Runs what this page is granted: only if it is what the card showed, and only once. */

import { deepCompareStrict } from "@cfworker/json-schema";
import { execute, notRun, type Result } from "./executor.js";
import type { JsonObject } from "./json.js";
import type { PreviewLoader } from "./preview-loader.js";
import { type Grant, newId } from "./protocol.js";
import type { Registry } from "./registry.js";
import { type Call, currentCall, isOpen, type Turn } from "./state.js";
import type { WholeResults } from "./whole-results.js";

/**
 * What this page was granted, by idempotency key. A store that is restored from a copy can grant
 * a call again, and can use its id for another call, but a key always means the same call.
 */
export type Runs = Map<string, { card: Call; result: Promise<Result> }>;

export class Runner {
  /** Never stored. A reloaded or duplicated tab has another, so it is not granted a call again. */
  readonly nonce = newId();
  readonly #registry: () => Registry;
  readonly #runs: Runs;
  readonly #wholeResults: WholeResults;
  readonly #previews: PreviewLoader;
  readonly #argumentsWithFiles: (card: Call) => Promise<JsonObject>;
  readonly #running = new Map<AbortController, Call>();
  #turns: readonly Turn[] = [];
  #clockOffset = 0;

  constructor(
    registry: () => Registry,
    runs: Runs,
    wholeResults: WholeResults,
    previews: PreviewLoader,
    argumentsWithFiles: (card: Call) => Promise<JsonObject>,
  ) {
    this.#argumentsWithFiles = argumentsWithFiles;
    this.#previews = previews;
    this.#registry = registry;
    this.#runs = runs;
    this.#wholeResults = wholeResults;
  }

  /** For a grant that has only a deadline. The user's clock may be hours off the server's. */
  setClock(serverTime: string): void {
    this.#clockOffset = Date.parse(serverTime) - Date.now();
  }

  /** Aborts the running calls that have closed. */
  observe(turns: readonly Turn[]): void {
    this.#turns = turns;
    for (const [controller, card] of this.#running) if (this.#isClosed(card)) controller.abort();
  }

  /** `card` is the call as this page showed it when it asked for the grant. */
  async run(grant: Grant, card: Call): Promise<Result> {
    const earlier = this.#runs.get(grant.idempotency_key);
    if (earlier && matches(grant, earlier.card)) return earlier.result;
    if (earlier) return notRun(grant, "This page was already given this call with other content.");

    const result = matches(grant, card)
      ? this.#execute(grant, card)
      : Promise.resolve(notRun(grant, "The call is not the one that its card showed."));
    this.#runs.set(grant.idempotency_key, { card, result });
    return result;
  }

  async #execute(grant: Grant, card: Call): Promise<Result> {
    const controller = new AbortController();
    const timeLeft = this.#millisecondsLeft(grant);
    if (timeLeft <= 0 || this.#isClosed(card)) controller.abort();
    const deadline = setTimeout(() => controller.abort(), timeLeft);
    this.#running.set(controller, card);
    const result = await this.#prepareAndExecute(grant, card, controller.signal);
    this.#running.delete(controller);
    clearTimeout(deadline);
    return result;
  }

  async #prepareAndExecute(grant: Grant, card: Call, signal: AbortSignal): Promise<Result> {
    const given = card.files.length
      ? await this.#argumentsWithFiles(card).catch(console.error)
      : grant.arguments;
    if (!given) return notRun(grant, "The page could not get the file.");
    const { fault, onSuccess } = await this.#previews.beforeRun(card, signal);
    if (fault) return notRun(grant, fault);
    return execute(grant, this.#registry(), signal, this.#wholeResults, onSuccess, given);
  }

  #millisecondsLeft({ seconds_left, deadline }: Grant): number {
    if (typeof seconds_left === "number") return seconds_left * 1000;
    return Date.parse(deadline) - this.#clockOffset - Date.now();
  }

  #isClosed(card: Call): boolean {
    const call = currentCall(this.#turns, card);
    return call !== undefined && !isOpen(call);
  }
}

function matches({ definition, arguments: granted }: Grant, card: Call): boolean {
  const sameTool = definition.name === card.tool.name && definition.risk === card.tool.risk;
  return sameTool && deepCompareStrict(granted, card.arguments);
}
