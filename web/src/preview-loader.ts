/** Loads `previews/` when a call first needs it, and gives placeholder previews until then. */

import type { Json } from "./json.js";
import type { Previewer } from "./previews/previewer.js";
import { type Problem, sleep, type Tool } from "./protocol.js";
import { lookUp, type Previews, type Registry } from "./registry.js";
import { type Call, identityOf, isWrite, type Preview, type Turn } from "./state.js";
import type { WholeResults } from "./whole-results.js";

/** How long the page waits for one read, or for the code that makes it. */
export const READ_MS = 10_000;

export const UNCHECKED = "The page could not check that its object is still as the user saw it.";

export const LOADING: Preview = {
  status: "loading",
  name: null,
  before: {},
  details: {},
  names: {},
  changedSince: null,
  error: null,
};

const NOT_LOADED: Preview = {
  ...LOADING,
  status: "failed",
  error: { status: null, message: "Its code could not be loaded. Reloading the page may help." },
};

export interface PreviewOptions {
  turns(): readonly Turn[];
  registry(): Registry;
  appPreviews(): Previews;
  store: WholeResults;
  onChange(): void;
}

/** Why a granted call must not run, or else a function to call with its response. */
export interface Clearance {
  fault?: string;
  onSuccess?: (whole: Json) => void;
}

export class PreviewLoader {
  readonly #options: PreviewOptions;
  readonly #approvedHere = new Set<string>();
  #loading: Promise<void> | undefined;
  #previewer: Previewer | undefined;
  #placeholder = LOADING;

  constructor(options: PreviewOptions) {
    this.#options = options;
  }

  /** Starts whatever these calls need, and gives the fields that each has for now. */
  observe(calls: Call[], registry: Registry): (call: Call) => Partial<Call> {
    if (this.#previewer) return this.#previewer.observe(calls, registry);
    const isPreviewed = (call: Call) => hasPreview(call, registry, this.#options.appPreviews());
    if (
      !this.#loading &&
      calls.some((call) => call.tool.undo || call.undoes || isPreviewed(call))
    ) {
      this.#loading = this.#load();
    }
    return (call) => ({
      preview: call.status === "waiting" && isPreviewed(call) ? this.#placeholder : null,
    });
  }

  /** Resolves to a refusal if a card is stale. Gives nothing where there is nothing to wait for. */
  confirm(cards: readonly Call[]): Promise<Problem | null | undefined> | undefined {
    for (const card of cards) this.#approvedHere.add(identityOf(card));
    if (cards.some((card) => card.preview)) {
      return this.#loading?.then(() => this.#previewer?.confirm(cards));
    }
  }

  async beforeRun(card: Call, signal: AbortSignal): Promise<Clearance> {
    if (!isWrite(card)) return {};
    await this.#loading;
    if (this.#previewer) return this.#previewer.beforeRun(card, signal);
    // This page's card said that its preview had failed, but another page's may have shown one.
    const isSeenElsewhere = card.approvedBy === "user" && !this.#approvedHere.has(identityOf(card));
    const { registry, appPreviews } = this.#options;
    return isSeenElsewhere && hasPreview(card, registry(), appPreviews())
      ? { fault: UNCHECKED }
      : {};
  }

  undoArguments(call: Call) {
    return this.#previewer?.undoArguments(call);
  }

  refresh(call: Call): void {
    if (this.#placeholder === NOT_LOADED) this.#loading = this.#load();
    this.#previewer?.refresh(call);
    this.#options.onChange();
  }

  close(): void {
    this.#loading?.then(() => this.#previewer?.close());
  }

  async #load(): Promise<void> {
    this.#placeholder = LOADING;
    const loading = import("./previews/previewer.js").catch(console.error);
    const code = await Promise.race([loading, sleep(READ_MS)]);
    if (code) this.#previewer = new code.Previewer(this.#options);
    else this.#placeholder = NOT_LOADED;
    this.#options.onChange();
  }
}

/** Whether there is anything that this page can read for the call's card. */
export function hasPreview(call: Call, registry: Registry, appPreviews: Previews): boolean {
  const { name, preview, lookups = {} } = call.tool;
  return (
    !!lookUp(appPreviews as Registry, name) ||
    [preview, ...Object.values(lookups)].some((read) => read && readTool(call, read.tool, registry))
  );
}

/** The definition of a tool that may run with no approval, to draw this call's card. */
export function readTool(
  { related }: Pick<Call, "related">,
  name: string,
  registry: Registry,
): Tool | undefined {
  const tool = related[name];
  return tool?.risk === "read" && !tool.moves_page && lookUp(registry, tool.name)
    ? tool
    : undefined;
}
