/**
 * Previews and undo, for one session. This folder is loaded only when a call needs it.
 *
 * A write's object is read up to four times: to draw its card, when the user approves, just before
 * the write, and just after it. The second and third reads stop an approval that has gone stale.
 * The third and fourth give the undo its old values, and say what the write has really changed.
 * Nothing that is read leaves the browser, until the user proposes an undo with its old values.
 */

import type { JsonObject } from "../json.js";
import type { Clearance, PreviewOptions } from "../preview-loader.js";
import { type Problem, sleep } from "../protocol.js";
import { lookUp, type Registry } from "../registry.js";
import { type Call, currentCall, isOpen, isWrite } from "../state.js";
import { Cards } from "./cards.js";
import { Reader } from "./reader.js";
import { Records, versionOf } from "./records.js";
import { BLANK, identifyingKeys, type Snapshot } from "./snapshots.js";
import { undoTool } from "./undo.js";
import { isSame, valueAt } from "./values.js";
import { Writes } from "./writes.js";

/** A stale card keeps its old state this long, so a double click cannot approve the new one. */
const DOUBLE_CLICK_MS = 500;

const STALE: Problem = {
  code: "stale",
  message: "This has changed since it was shown. Check it, and approve again.",
};

export class Previewer {
  readonly #options: PreviewOptions;
  readonly #reader: Reader;
  readonly #records: Records;
  readonly #writes: Writes;
  readonly #cards: Cards;

  constructor(options: PreviewOptions) {
    this.#options = options;
    this.#reader = new Reader(options);
    this.#records = new Records(options.store, options.onChange);
    this.#writes = new Writes(options, this.#reader, this.#records);
    this.#cards = new Cards(options, this.#reader, this.#records, this.#writes);
  }

  /** Starts the reads that these calls need, and gives the fields that each has for now. */
  observe(calls: Call[], registry: Registry): (call: Call) => Partial<Call> {
    this.#cards.observe(calls, registry);
    const undos = calls.filter((call) => call.undoes);
    return (call) => {
      const own = undos.filter(({ undoes }) => undoes === call.id);
      const run = this.#records.get("run", own.find(hasSucceeded) ?? call);
      return {
        preview: this.#cards.previewOf(call),
        undo: this.#undoOf(call, own, registry),
        notRestored: run?.notRestored.length ? run.notRestored : call.notRestored,
      };
    };
  }

  /** Reads each card's object again. If one is not as it was shown, its card shows what it is now. */
  async confirm(cards: readonly Call[]): Promise<Problem | null> {
    const doubleClick = sleep(DOUBLE_CLICK_MS);
    // The server refuses the approval of a call that has been edited or decided since.
    const open = cards.filter(
      (card) => isWrite(card) && this.#isWaiting(card) && this.#reader.canRead(card),
    );
    const read = await Promise.all(open.map((card) => this.#readAgain(card)));
    await this.#writes.recorded;
    const stale = read.filter(
      ({ card, shown, now }) => this.#isWaiting(card) && !this.#writes.isAsShown(card, shown, now),
    );
    if (stale.length === 0) {
      await Promise.all(read.map(({ card, now }) => this.#records.keep("approved", card, now)));
      return null;
    }
    await doubleClick;
    await Promise.all(stale.map(({ card, now }) => this.#cards.showChanged(card, now)));
    return STALE;
  }

  /** Gives up when the call is closed. The executor then says that it did not start. */
  beforeRun(card: Call, signal: AbortSignal): Promise<Clearance> {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve({});
      signal.addEventListener("abort", () => resolve({}));
      this.#writes.beforeRun(card).then(resolve);
    });
  }

  undoArguments(call: Call): JsonObject | null | undefined {
    return call.undo === "available" ? this.#records.get("run", call)?.undo : null;
  }

  refresh(call: Call): void {
    if (this.#isWaiting(call)) this.#cards.refresh(call);
  }

  close(): void {
    this.#reader.close();
    this.#records.close();
  }

  async #readAgain(card: Call): Promise<{ card: Call; shown: Snapshot; now: Snapshot }> {
    const isLoading = !card.preview || card.preview.status === "loading";
    const shown = (isLoading ? await this.#cards.loaded(card) : card.preview) ?? BLANK;
    return { card, shown, now: await this.#reader.object(card) };
  }

  #isWaiting(card: Call): boolean {
    const call = currentCall(this.#options.turns(), card);
    return call?.status === "waiting" && versionOf(call) === versionOf(card);
  }

  /** An undo that failed, was declined or ended `unknown` can be proposed again. */
  #undoOf(call: Call, undos: Call[], registry: Registry): Call["undo"] {
    const done = undos.find(hasSucceeded);
    if (done) return this.#isAboutSameObject(done, call) ? "done" : null;
    const tool = undoTool(call);
    const isOffered =
      call.status === "ok" && !undos.some(isOpen) && this.#records.get("run", call)?.undo;
    return isOffered && tool && lookUp(registry, tool.name) ? "available" : null;
  }

  /** The user can edit an undo until it names another object. */
  #isAboutSameObject(undo: Call, call: Call): boolean {
    const run = this.#records.get("run", call);
    if (!run?.undo) return undo.revision === 1;
    const offered = run.undo;
    const ids =
      call.tool.undo === "restore" ? identifyingKeys(call, run.old) : Object.keys(offered);
    return ids.every((key) => isSame(valueAt(offered, key), valueAt(undo.arguments, key)));
  }
}

function hasSucceeded({ status, lateResult }: Call): boolean {
  return status === "ok" || lateResult?.status === "ok";
}
