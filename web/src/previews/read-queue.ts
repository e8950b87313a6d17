/** Runs a few reads at a time, each within a time limit. */

import type { Outcome } from "../outcome.js";
import { READ_MS } from "../preview-loader.js";

type Read = (signal: AbortSignal) => Promise<Outcome>;

const TIMED_OUT: Outcome = {
  status: "error",
  error: { status: null, message: `There was no answer within ${READ_MS / 1000} seconds.` },
};

export class ReadQueue {
  readonly #waiting = new Map<string, { read: Read; listeners: ((outcome: Outcome) => void)[] }>();
  #free: number;

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  /** Reads with one key share a request, unless it has begun: its answer may be out of date. */
  add(key: string, read: Read): Promise<Outcome> {
    return new Promise((resolve) => {
      const entry = this.#waiting.get(key) ?? { read, listeners: [] };
      entry.listeners.push(resolve);
      this.#waiting.set(key, entry);
      queueMicrotask(() => this.#startNext());
    });
  }

  /** Gives up the reads that have not begun. */
  close(): void {
    for (const { listeners } of this.#waiting.values()) {
      for (const listener of listeners) listener(TIMED_OUT);
    }
    this.#waiting.clear();
  }

  async #startNext(): Promise<void> {
    const [next] = this.#waiting;
    if (!next || this.#free === 0) return;
    const [key, { read, listeners }] = next;
    this.#waiting.delete(key);
    this.#free--;
    const outcome = await withinLimit(read);
    this.#free++;
    for (const listener of listeners) listener(outcome);
    this.#startNext();
  }
}

/** The limit holds even for a function that ignores its signal. */
function withinLimit(read: Read): Promise<Outcome> {
  const controller = new AbortController();
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      resolve(TIMED_OUT);
      controller.abort();
    }, READ_MS);
    read(controller.signal)
      .then(resolve)
      .finally(() => clearTimeout(timer));
  });
}
