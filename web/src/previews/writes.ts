/** Reads an object just before its write and just after, to stop a stale write and to undo one. */

import { type Json, parseOrKeep } from "../json.js";
import { type Clearance, type PreviewOptions, UNCHECKED } from "../preview-loader.js";
import { type Call, callsIn, findCall, isOpen, isWrite, type Preview } from "../state.js";
import type { Reader } from "./reader.js";
import { type Records, type Run, versionOf } from "./records.js";
import { BLANK, concerns, hasChanged, type Snapshot, showsSame, snapshotOf } from "./snapshots.js";
import { notRestored, removing, restoring, undoTool } from "./undo.js";

/** The server and the model get this, so it holds nothing that was read. */
const CHANGED = "Its object has changed since the user approved it.";

export function earlierInStep(call: Call, calls: Call[]): Call[] {
  const step = stepOf(call, calls);
  const place = step.findIndex(({ id }) => id === call.id);
  return step.slice(0, Math.max(place, 0));
}

/** An id is `turn-step-n`. */
function stepOf(call: Call, calls: Call[]): Call[] {
  const prefix = call.id.replace(/\d+$/, "");
  return calls.filter(({ id }) => id.startsWith(prefix));
}

export class Writes {
  /** The calls whose card has the state just before their write, which no slower read replaces. */
  readonly #started = new Set<string>();
  /** The last write's reads and record. Its result does not wait for them, but the next write does. */
  #recording: Promise<unknown>;

  constructor(
    private readonly options: PreviewOptions,
    private readonly reader: Reader,
    private readonly records: Records,
  ) {
    this.#recording = records.load();
  }

  /** Resolves when the records hold all that has happened in this page and before it. */
  get recorded(): Promise<unknown> {
    return this.#recording;
  }

  remember(call: Call, preview: Preview): void {
    if (!this.#started.has(versionOf(call))) this.records.keep("card", call, preview);
  }

  /** Whether the object is as it was shown, apart from what earlier writes of the step did to it. */
  isAsShown(call: Call, shown: Snapshot, now: Snapshot): boolean {
    const expected = [shown];
    for (const write of earlierInStep(call, this.#calls)) {
      const effect = this.records.get("run", write)?.effects[versionOf(call)];
      if (effect && expected.some((each) => showsSame(call, each, effect.from)))
        expected.push(effect.to);
    }
    return expected.some((each) => showsSame(call, each, now));
  }

  /** Whether an undo's object differs from the state in which the undone call left it. */
  async hasChangedSinceCall(undo: Call, now: Snapshot): Promise<boolean> {
    if (!undo.undoes || now.status !== "ready" || !this.reader.canRead(undo)) return false;
    await this.#recording;
    // A later call that is undone first, in the same batch, is no change to warn of.
    const undoneFirst = earlierInStep(undo, this.#calls).filter(
      (each) => isOpen(each) && concerns(each, undo, now),
    );
    const [own, ...later] = [undo, ...undoneFirst.reverse()].map(
      (each) => this.#runUndoneBy(each)?.after,
    );
    return own !== undefined && hasChanged(later.reduce<Snapshot>(overlaid, own), now);
  }

  async beforeRun(call: Call): Promise<Clearance> {
    await this.#recording;
    const later = this.#laterOnSameObject(call);
    const [old = BLANK, ...others] = await this.#read([call, ...later]);
    if (this.reader.canRead(call)) {
      const fault = await this.#faultIn(call, old);
      this.#keepCard(call, old, fault === CHANGED);
      if (fault) return { fault };
    }
    const onSuccess = (response: Json) => {
      this.#recording = this.#record(call, parseOrKeep(response) as Json, old, later, others).catch(
        console.error,
      );
    };
    return { onSuccess };
  }

  get #calls(): Call[] {
    return callsIn(this.options.turns());
  }

  #read(calls: Call[]): Promise<Snapshot[]> {
    return Promise.all(calls.map((call) => this.reader.object(call)));
  }

  #laterOnSameObject(write: Call): Call[] {
    return stepOf(write, this.#calls)
      .slice(earlierInStep(write, this.#calls).length + 1)
      .filter((call) => isOpen(call) && isWrite(call) && this.reader.canRead(call))
      .filter((call) => concerns(write, call, call.preview ?? BLANK));
  }

  async #faultIn(call: Call, now: Snapshot): Promise<string | null> {
    // With "always allow", the user's consent does not rest on a card.
    if (call.approvedBy && call.approvedBy !== "user") return null;
    // The tab that approved it may have gone.
    if (!this.records.get("approved", call)) await this.records.load();
    const shown = this.records.get("approved", call) ?? this.records.get("card", call);
    if (shown?.status === "failed") return null;
    if (!shown || now.status === "failed") return UNCHECKED;
    return this.isAsShown(call, shown, now) ? null : CHANGED;
  }

  /** The call's row keeps the state in which the write found its object. */
  async #keepCard(call: Call, old: Snapshot, isStale: boolean): Promise<void> {
    if (old.status === "failed") return;
    this.#started.add(versionOf(call));
    const earlier = this.records.get("card", call);
    const changedSince = isStale ? "card" : earlier?.changedSince === "call" ? "call" : null;
    const keep = async (names: Snapshot["names"]) => {
      await this.records.keep("card", call, { ...old, names, changedSince });
      this.records.tellOtherTabs();
      this.options.onChange();
    };
    await keep({ ...earlier?.names, ...old.names });
    if (isStale) await keep(await this.reader.names(call, old));
  }

  async #record(call: Call, response: Json, old: Snapshot, later: Call[], others: Snapshot[]) {
    const [own, now] = await Promise.all([this.#readAfter(call, response, old), this.#read(later)]);
    if (!call.tool.undo && !call.undoes && later.length === 0) return;
    const effects = later.map((each, place) => [
      versionOf(each),
      { from: others[place], to: now[place] },
    ]);
    const run = { old, after: BLANK, undo: null, notRestored: [], ...own };
    await this.records.keep("run", call, { ...run, effects: Object.fromEntries(effects) });
    this.records.tellOtherTabs();
    this.options.onChange();
  }

  async #readAfter(call: Call, response: Json, old: Snapshot): Promise<Partial<Run>> {
    if (call.tool.undo === "restore") {
      if (old.status !== "ready" || !this.reader.canRead(call)) return {};
      const after = await this.reader.object(call);
      if (!call.undoes) return { after, undo: restoring(call, old, after) };
      const undone = this.#runUndoneBy(call);
      return {
        after,
        notRestored: undone?.undo ? notRestored(undone.undo, undone.old, after) : [],
      };
    }
    const [tool, undo] = [undoTool(call), removing(call, old, response)];
    if (!tool || !undo || call.undoes) return {};
    const removal = { tool, arguments: undo, related: call.related };
    const read = this.reader.canRead(removal) ? await this.reader.object(removal) : null;
    if (read?.status === "ready") return { undo, after: read };
    // A create's response is the new object, as a rule.
    return { undo, after: tool.preview ? snapshotOf(response, tool.preview) : BLANK };
  }

  #runUndoneBy({ undoes }: Call): Run | undefined {
    if (!undoes) return undefined;
    const undone = findCall(this.options.turns(), undoes);
    return undone ? this.records.get("run", undone) : this.records.latestRun(undoes);
  }
}

/** The first state, with the values that the second has for the same fields. */
function overlaid(first: Snapshot, second: Snapshot | undefined): Snapshot {
  const merged = (part: "before" | "details") =>
    Object.fromEntries(
      Object.entries({ ...first[part], ...second?.[part] }).filter(([key]) => key in first[part]),
    );
  return {
    ...first,
    name: first.name && (second?.name ?? first.name),
    before: merged("before"),
    details: merged("details"),
  };
}
