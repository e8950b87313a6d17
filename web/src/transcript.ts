/** The reducer: a conversation as the frames so far describe it. Pure. */

import { type Draft, extendDraft } from "./draft.js";
import type { BrowserEvent, Delta } from "./protocol.js";
import type { Turn } from "./state.js";
import { evolveTurn, startTurn, withAnswer } from "./turn.js";

export interface Transcript {
  readonly turns: readonly Turn[];
  /** Events about turns that are not loaded, kept until an `older` frame brings those. */
  readonly early: readonly BrowserEvent[];
  readonly draft: Draft | null;
}

export const EMPTY_TRANSCRIPT: Transcript = { turns: [], early: [], draft: null };

/** Applies the next events. */
export function withEvents(transcript: Transcript, events: readonly BrowserEvent[]): Transcript {
  const turns = new Map(transcript.turns.map((turn) => [turn.number, turn]));
  const early: BrowserEvent[] = [];
  for (const event of [...transcript.early, ...events]) {
    if (!("turn" in event)) continue;
    const turn = turns.get(event.turn);
    if (turn) turns.set(event.turn, evolveTurn(turn, event));
    else if (event.type === "turn.started") turns.set(event.turn, startTurn(event));
    else early.push(event);
  }
  const ordered = [...turns.values()].sort((a, b) => a.number - b.number);
  return showDraft({ turns: ordered, early, draft: transcript.draft });
}

/** Adds whole older turns, and then the later events that were kept for them. */
export function withOlder(transcript: Transcript, events: readonly BrowserEvent[]): Transcript {
  return withEvents({ ...transcript, early: events }, transcript.early);
}

export function withDelta(transcript: Transcript, delta: Delta): Transcript {
  return showDraft({ ...transcript, draft: extendDraft(transcript.draft, delta) });
}

/**
 * Shows the draft if its step is still being written. Deltas are not ordered with events, so one
 * can arrive before its turn has started, or after its step has finished.
 */
function showDraft(transcript: Transcript): Transcript {
  const { turns, draft } = transcript;
  const turn = turns.at(-1);
  if (!draft || !turn || turn.number < draft.turn) return transcript;

  const { step, text } = draft;
  const answers = turn.answers.filter((answer) => answer.complete);
  const isOver =
    turn.number > draft.turn ||
    turn.outcome ||
    [...answers, ...turn.calls].some((part) => part.step >= step);
  if (isOver) return { ...transcript, draft: { ...draft, waiting: false } };

  const shown = text
    ? withAnswer(turn, { step, text, complete: false, decoration: null })
    : { ...turn, answers };
  return { ...transcript, turns: [...turns.slice(0, -1), shown] };
}
