/** Keeps the preview of each waiting card up to date. */

import { hasPreview, LOADING, type PreviewOptions } from "../preview-loader.js";
import { sleep } from "../protocol.js";
import type { Registry } from "../registry.js";
import { type Call, mayHaveChangedData, type Preview } from "../state.js";
import type { Reader } from "./reader.js";
import { type Records, versionOf } from "./records.js";
import { concerns, type Snapshot } from "./snapshots.js";
import { earlierInStep, type Writes } from "./writes.js";

/** After this long a card shows ids, and gets their names when they come. */
const NAMES_MS = 2_000;

interface Card {
  preview: Preview;
  /** Resolves to what its latest read made it show. */
  shown: Promise<Preview>;
  /** How many earlier writes of its step had closed when that read began. */
  writes: number;
}

export class Cards {
  readonly #cards = new Map<string, Card>();

  constructor(
    private readonly options: PreviewOptions,
    private readonly reader: Reader,
    private readonly records: Records,
    private readonly writes: Writes,
  ) {}

  /** Reads for a card that is new or edited, or whose object an earlier write may have changed. */
  observe(calls: Call[], registry: Registry): void {
    const waiting = calls.filter((call) => call.status === "waiting");
    if (waiting.length === 0) this.reader.forgetNames();
    for (const call of waiting) {
      const card = this.#cards.get(versionOf(call));
      if (!card && !hasPreview(call, registry, this.options.appPreviews())) continue;
      const closed = earlierInStep(call, calls).filter(mayHaveChangedData);
      const writes = closed.filter((write) => card && concerns(write, call, card.preview)).length;
      if (!card || writes > card.writes) this.#show(call, this.reader.object(call), { writes });
    }
  }

  previewOf(call: Call): Preview | null {
    const own = this.#cards.get(versionOf(call))?.preview;
    if (call.status === "waiting") return own ?? null;
    return this.records.get("card", call) ?? (own === LOADING ? null : own) ?? null;
  }

  /** What the card shows once it has loaded. */
  loaded(call: Call): Promise<Preview> | undefined {
    return this.#cards.get(versionOf(call))?.shown;
  }

  refresh(call: Call): void {
    const card = this.#cards.get(versionOf(call));
    if (!card) return;
    card.preview = LOADING;
    this.reader.forgetNames();
    this.#show(call, this.reader.object(call));
  }

  showChanged(call: Call, now: Snapshot): Promise<Preview> {
    return this.#show(call, Promise.resolve(now), { isStale: true });
  }

  #show(
    call: Call,
    reading: Promise<Snapshot>,
    { writes = 0, isStale = false } = {},
  ): Promise<Preview> {
    const earlier = this.#cards.get(versionOf(call));
    const publish = (preview: Preview) => {
      // A later read has taken this one's place.
      if (this.#cards.get(versionOf(call)) !== card) return;
      card.preview = preview;
      this.writes.remember(call, preview);
      this.options.onChange();
    };
    const shown = reading.then(async (snapshot) => {
      const isChanged = await this.writes.hasChangedSinceCall(call, snapshot);
      const changedSince = isStale ? "card" : isChanged ? "call" : null;
      const unnamed: Preview = { ...snapshot, changedSince };
      const named = this.reader.names(call, snapshot).then((names) => ({ ...unnamed, names }));
      const preview = await Promise.race([named, sleep(NAMES_MS).then(() => unnamed)]);
      publish(preview);
      if (preview === unnamed) named.then(publish);
      return preview;
    });
    const card: Card = {
      preview: earlier?.preview ?? LOADING,
      shown,
      writes: Math.max(writes, earlier?.writes ?? 0),
    };
    this.#cards.set(versionOf(call), card);
    return shown;
  }
}
