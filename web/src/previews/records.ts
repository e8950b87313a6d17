/** What the page remembers of its calls, across reloads and for the app's other tabs. */

import { isObject, type Json, type JsonObject, utf8 } from "../json.js";
import { type Call, identityOf, type Preview } from "../state.js";
import { bodyAt, LIFETIME_MS, type WholeResults } from "../whole-results.js";
import type { Snapshot } from "./snapshots.js";

const VERSION = 1;
/** Its messages are empty. They only tell other tabs to look in the store. */
const CHANNEL = "sayso:records:v1";

/** What was read around a write that succeeded. */
export interface Run {
  old: Snapshot;
  /** For a create, the new object as its removal's card would show it. */
  after: Snapshot;
  /** The arguments of its undo, or null if it cannot be undone. */
  undo: JsonObject | null;
  notRestored: string[];
  /** By `versionOf` a later call of its step, what it did to that call's object. */
  effects: Record<string, { from: Snapshot; to: Snapshot }>;
}

/** Each kind is a record of its own, since different tabs may write them. */
interface Kinds {
  card: Preview;
  /** What the card showed when the user approved it. */
  approved: Snapshot;
  run: Run;
}

/** Differs for each edit of a call, and for another call that has its id after a restore. */
export function versionOf(call: Call): string {
  return `${identityOf(call)} ${call.revision}`;
}

export class Records {
  readonly #store: WholeResults;
  readonly #onChange: () => void;
  readonly #known = new Map<string, { keptAt: number; value: unknown }>();
  readonly #channel = new BroadcastChannel(CHANNEL);
  #isClosed = false;

  constructor(store: WholeResults, onChange: () => void) {
    this.#store = store;
    this.#onChange = onChange;
    this.#channel.onmessage = () => this.load();
  }

  get<Kind extends keyof Kinds>(kind: Kind, call: Call): Kinds[Kind] | undefined {
    const record = this.#known.get(`${kind} ${versionOf(call)}`);
    const isKept = record && Date.now() - record.keptAt < LIFETIME_MS;
    return isKept ? (record.value as Kinds[Kind]) : undefined;
  }

  /** For a call of a turn that is not loaded, of which only the id is known. */
  latestRun(id: string): Run | undefined {
    const runs = [...this.#known].filter(([name]) => name.startsWith(`run ${id} `));
    return runs.sort(([, a], [, b]) => b.keptAt - a.keptAt)[0]?.[1].value as Run | undefined;
  }

  /** This page has the record at once. It resolves when a reload would have it too. */
  async keep<Kind extends keyof Kinds>(kind: Kind, call: Call, value: Kinds[Kind]): Promise<void> {
    const text = JSON.stringify({ version: VERSION, value });
    if (text === JSON.stringify({ version: VERSION, value: this.get(kind, call) })) return;
    const name = `${kind} ${versionOf(call)}`;
    const stored = this.#store.keepAs([name], JSON.parse(text) as Json, utf8(text).length);
    this.#known.set(name, { keptAt: Date.now(), value });
    await stored;
  }

  tellOtherTabs(): void {
    // A write's record can be ready only after its session has closed.
    const channel = this.#isClosed ? new BroadcastChannel(CHANNEL) : this.#channel;
    channel.postMessage(null);
    if (this.#isClosed) channel.close();
  }

  /** Takes in what other tabs and earlier pages have kept. */
  async load(): Promise<void> {
    const loads = (await this.#store.keys()).map(async (key) => {
      const [keptAt, , , , name] = key;
      const isNewer = () => keptAt > (this.#known.get(String(name))?.keptAt ?? 0);
      const record = Array.isArray(name) && isNewer() ? await bodyAt(key) : undefined;
      if (isObject(record) && record.version === VERSION && isNewer()) {
        this.#known.set(String(name), { keptAt, value: record.value });
      }
    });
    await Promise.all(loads);
    if (!this.#isClosed) this.#onChange();
  }

  close(): void {
    this.#isClosed = true;
    this.#channel.close();
  }
}
