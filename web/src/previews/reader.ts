/** Reads a call's object, and the names for its ids, by the same path as any other call. */

import { callTool } from "../executor.js";
import { isObject, type Json, type JsonObject, own, parseOrKeep } from "../json.js";
import { type Outcome, outcomeOf } from "../outcome.js";
import { type PreviewOptions, readTool } from "../preview-loader.js";
import { type Lookup, newId, type Tool } from "../protocol.js";
import { lookUp, type Registry } from "../registry.js";
import { ReadQueue } from "./read-queue.js";
import {
  BLANK,
  nameIn,
  type Snapshot,
  type Subject,
  snapshotFromApp,
  snapshotOf,
} from "./snapshots.js";
import { typedFor, valueAt, valuesAt } from "./values.js";

/** Together they make the six requests that a browser sends to one host at a time. */
const OBJECTS_AT_ONCE = 4;
const NAMES_AT_ONCE = 2;
const IDS_PER_ARGUMENT = 40;

const NO_OBJECT = { status: null, message: "The response holds no object." };

export class Reader {
  readonly #options: PreviewOptions;
  /** Two queues, so that a write never waits for names. */
  readonly #objects = new ReadQueue(OBJECTS_AT_ONCE);
  readonly #lookups = new ReadQueue(NAMES_AT_ONCE);
  readonly #looked = new Map<string, Promise<Outcome>>();

  constructor(options: PreviewOptions) {
    this.#options = options;
  }

  canRead(call: Subject): boolean {
    return Boolean(this.#appPreview(call) ?? this.#previewTool(call));
  }

  /** The object as it is from now on, never as an earlier read found it. Never throws. */
  async object(call: Subject): Promise<Snapshot> {
    const appPreview = this.#appPreview(call);
    if (appPreview) {
      const asRead: Tool = { ...call.tool, risk: "read", projection: null };
      const read = (signal: AbortSignal) =>
        outcomeOf(
          () => appPreview(structuredClone(call.arguments), { signal, idempotencyKey: newId() }),
          asRead,
          signal,
        );
      const outcome = await this.#objects.add(keyOf(call.tool, call.arguments), read);
      return snapshotIn(outcome, (body) => snapshotFromApp(isObject(body) ? body : {}));
    }
    const [tool, rule] = [this.#previewTool(call), call.tool.preview];
    if (!tool || !rule) return BLANK;
    const outcome = await this.#read(this.#objects, tool, valuesAt(call.arguments, rule.arguments));
    return snapshotIn(outcome, (body) => snapshotOf(body, rule));
  }

  /** The names for the old and new ids of each argument that the call sends. Never throws. */
  async names(call: Subject, { before, names }: Snapshot): Promise<Snapshot["names"]> {
    const found = Object.entries(call.tool.lookups ?? {}).map(async ([key, lookup]) => {
      const sent = valueAt(call.arguments, key);
      const given = own(names, key);
      const ids = sent === undefined ? [] : [...new Set([sent, own(before, key)].flat())];
      const named = ids
        .filter((id) => typeof id === "string" || typeof id === "number")
        .filter((id) => own(given, String(id)) === undefined)
        .slice(0, IDS_PER_ARGUMENT)
        .map(async (id) => [id, await this.#name(call, key, lookup, id)]);
      const known = (await Promise.all(named)).filter(([, name]) => name !== null);
      return known.length > 0 ? [[key, { ...Object.fromEntries(known), ...given }]] : [];
    });
    return { ...names, ...Object.fromEntries((await Promise.all(found)).flat()) };
  }

  /** Until this is called, each id is looked up once for all cards. */
  forgetNames(): void {
    this.#looked.clear();
  }

  close(): void {
    this.#lookups.close();
  }

  async #name(call: Subject, key: string, lookup: Lookup, id: Json): Promise<string | null> {
    const tool = readTool(call, lookup.tool, this.#options.registry());
    if (!tool) return null;
    const args = valuesAt({ ...call.arguments, [key]: id }, lookup.arguments);
    const reading = this.#looked.get(keyOf(tool, args)) ?? this.#read(this.#lookups, tool, args);
    this.#looked.set(keyOf(tool, args), reading);
    return snapshotIn(await reading, (body) => ({
      ...BLANK,
      name: nameIn(valueAt(body, lookup.name)),
    })).name;
  }

  #read(queue: ReadQueue, tool: Tool, ids: JsonObject): Promise<Outcome> {
    // A projection limits what the model gets, and the model gets none of this.
    const whole = { ...tool, projection: null };
    return queue.add(keyOf(tool, ids), (signal) =>
      callTool(whole, typedFor(tool, ids), this.#options.registry(), {
        idempotencyKey: newId(),
        signal,
      }),
    );
  }

  #appPreview({ tool }: Subject) {
    return lookUp(this.#options.appPreviews() as Registry, tool.name);
  }

  #previewTool(call: Subject): Tool | undefined {
    const name = call.tool.preview?.tool;
    return name ? readTool(call, name, this.#options.registry()) : undefined;
  }
}

function keyOf(tool: Tool, args: JsonObject): string {
  return JSON.stringify([tool.name, args]);
}

function snapshotIn(outcome: Outcome, read: (body: Json) => Snapshot): Snapshot {
  if (outcome.status !== "ok") {
    const { error } = outcome;
    const isMissing = error.status === 404 || error.status === 410;
    return isMissing ? { ...BLANK, status: "missing" } : { ...BLANK, status: "failed", error };
  }
  const body = parseOrKeep(outcome.body) as Json;
  if (body === null) return { ...BLANK, status: "missing" };
  return typeof body === "object" ? read(body) : { ...BLANK, status: "failed", error: NO_OBJECT };
}
