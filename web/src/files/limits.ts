/** The server's limits on files, checked in the page too so that a refusal comes at once. */

import type { Problem } from "../protocol.js";

const FILE_BYTES = 3_500_000;
const FILES_PER_MESSAGE = 4;
export const PIECE_BYTES = 90_000;

/** Why a message cannot have this file after `count` others, or null. */
export function overLimit({ name, size }: File, count: number): Problem | null {
  if (count >= FILES_PER_MESSAGE) {
    const message = `A message can have at most ${FILES_PER_MESSAGE} files.`;
    return { code: "too_many_files", message };
  }
  if (size > FILE_BYTES) {
    return { code: "file_too_large", message: `“${name}” is larger than ${FILE_BYTES / 1e6} MB.` };
  }
  return size === 0 ? { code: "file_type", message: `“${name}” is empty.` } : null;
}
