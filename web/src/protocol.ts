/** The parts of the protocol that its JSON Schema does not hold. */

import type { Events, Problem, Submit } from "./frames.generated.js";

export type * from "./frames.generated.js";
export type BrowserEvent = Events["events"][number];
export type Command = Submit["command"];

export const FRAME_BYTES = 128 * 1024;
export const JSON_DEPTH = 32;
export const MESSAGE_CHARACTERS = 16_000;
export const REASON_CHARACTERS = 1_000;
export const NOTE_CHARACTERS = 1_000;
export const TITLE_CHARACTERS = 80;
export const MOST_LISTED_CONVERSATIONS = 2_000;
export const RESULT_BYTES = 4096;
export const MOST_RESULT_BYTES = FRAME_BYTES / 2;
export const HEADER_CHARACTERS = 2_000;

export const CLOSE_BAD_ORIGIN = 4403;
export const ID = /^[A-Za-z0-9_-]{1,64}$/;

/** 128 random bits. Unlike `crypto.randomUUID`, this also works on a page without TLS. */
export function newId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** How long the page waits before it repeats a claim or a result that was refused for now. */
export const RETRY_REFUSED_MS = 5_000;

/** Whether the same command may be taken later. */
export function isTemporary(refusal: Problem | null): boolean {
  return refusal?.code === "store_full" || refusal?.code === "rate_limited";
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
