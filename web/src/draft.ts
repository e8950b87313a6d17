/** Puts streamed text together from deltas that may be lost, repeated or out of order. Pure. */

import type { Delta } from "./protocol.js";

export interface Draft {
  readonly turn: number;
  readonly step: number;
  readonly attempt: number;
  readonly text: string;
  /** Of `text`, in code points. */
  readonly length: number;
  /** The attempt has not begun, because the model is busy. */
  readonly waiting: boolean | undefined;
  /** Deltas beyond a gap, which wait for it to be filled. */
  readonly ahead: readonly Delta[];
}

export function extendDraft(draft: Draft | null, delta: Delta): Draft {
  const { turn, step, attempt, waiting } = delta;
  const newer = draft ? turn - draft.turn || step - draft.step || attempt - draft.attempt : 1;
  if (draft && newer < 0) return draft;

  const base = draft && newer === 0 ? draft : { text: "", length: 0, ahead: [] };
  let { text, length } = base;
  const ahead: Delta[] = [];
  for (const next of [...base.ahead, delta].sort((a, b) => a.offset - b.offset)) {
    if (next.offset > length) {
      ahead.push(next);
    } else {
      const unseen = [...next.text].slice(length - next.offset);
      text += unseen.join("");
      length += unseen.length;
    }
  }
  return { turn, step, attempt, text, length, waiting, ahead };
}
