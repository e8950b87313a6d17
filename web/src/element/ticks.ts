/** Which lines of a batch are ticked. */

/** A `late` line is neither approved nor declined with the others, until the user ticks it. */
export type Tick = "ticked" | "unticked" | "late";

/** A step's cards come in one burst. After a longer gap, the user may have read the list. */
const BURST_GAP_MS = 2_500;

export class Ticks {
  readonly #ticks = new Map<string, Tick>();
  #lastArrival: number | undefined;
  #wasLookedAt = false;

  /** Call it with all lines, each time that the list is drawn. */
  notice(lines: string[], now: number): void {
    const arrivals = lines.filter((line) => !this.#ticks.has(line));
    if (arrivals.length === 0) return;
    if (now - (this.#lastArrival ?? now) > BURST_GAP_MS) this.markLookedAt();
    for (const line of arrivals) this.#ticks.set(line, this.#wasLookedAt ? "late" : "ticked");
    this.#lastArrival = now;
  }

  markLookedAt(): void {
    this.#wasLookedAt = true;
  }

  of(line: string): Tick {
    return this.#ticks.get(line) ?? "late";
  }

  set(lines: string[], isTicked: boolean): void {
    for (const line of lines) this.#ticks.set(line, isTicked ? "ticked" : "unticked");
  }
}
