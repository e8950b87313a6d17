/** How one turn changes with each event. Pure. */

import type { BrowserEvent, CallValidated, TurnStarted } from "./protocol.js";
import type { Answer, Call, Turn } from "./state.js";

export function startTurn({ turn, message, text, files = [], action = null }: TurnStarted): Turn {
  const empty = { answers: [], calls: [], unread: [], outcome: null, problem: null };
  return { number: turn, id: message, text, files, action, ...empty, rating: null, note: null };
}

export function evolveTurn(turn: Turn, event: BrowserEvent): Turn {
  switch (event.type) {
    case "turn.ended": {
      // Whoever interrupts an answer may still want to read as far as it got.
      const interrupted = event.outcome === "stopped" || event.outcome === "superseded";
      const answers = turn.answers.filter((answer) => answer.complete || interrupted);
      const { outcome, problem, unread = [] } = event;
      return { ...turn, answers, outcome, problem, unread };
    }
    case "answer.completed": {
      const { step, text } = event;
      return withAnswer(turn, { step, text, complete: true, decoration: null });
    }
    case "answer.decorated": {
      const { markdown, links, unresolved } = event;
      const answer = turn.answers.find(({ step }) => step === event.step);
      const decoration = { markdown, links, unresolved };
      return answer ? withAnswer(turn, { ...answer, decoration }) : turn;
    }
    case "call.validated": {
      const known = turn.calls.some(({ id }) => id === event.call);
      if (known) return withCall(turn, event.call, cardOf(event));
      // Text that is unfinished by now was written by an attempt that failed.
      const answers = turn.answers.filter((answer) => answer.complete || answer.step > event.step);
      return { ...turn, answers, calls: [...turn.calls, cardOf(event)].sort(inOrderProposed) };
    }
    case "edit.rejected":
      return withCall(turn, event.call, {
        editProblem: { code: "edit_rejected", message: event.reason },
      });
    case "call.approved":
      return withCall(turn, event.call, {
        status: "approved",
        approvedBy: event.by,
        arguments: event.arguments,
      });
    case "call.declined":
      return withCall(turn, event.call, { status: "declined", declineReason: event.reason });
    case "call.released":
      return withCall(turn, event.call, { status: "running" });
    case "call.closed": {
      const { status, body, error } = event;
      return withCall(turn, event.call, { status, body, error });
    }
    case "call.noted": {
      const { status, body, error } = event;
      return withCall(turn, event.call, { lateResult: { status, body, error } });
    }
    case "feedback.given":
      return { ...turn, rating: event.rating, note: event.note ?? null };
    default:
      return turn;
  }
}

/** Sets a step's answer, and drops what earlier steps left unfinished. */
export function withAnswer(turn: Turn, answer: Answer): Turn {
  const before = turn.answers.filter(({ step, complete }) => step < answer.step && complete);
  const after = turn.answers.filter(({ step }) => step > answer.step);
  return { ...turn, answers: [...before, answer, ...after] };
}

/** Verdicts arrive in any order. An id is `turn-step-n`, where n counts the step's proposals. */
export function inOrderProposed(a: Call, b: Call): number {
  return a.id.localeCompare(b.id, "en", { numeric: true });
}

function withCall(turn: Turn, id: string, change: Partial<Call>): Turn {
  const calls = turn.calls.map((call) => (call.id === id ? { ...call, ...change } : call));
  return { ...turn, calls };
}

function cardOf(event: CallValidated): Call {
  return {
    id: event.call,
    step: event.step,
    revision: event.revision,
    tool: event.definition,
    arguments: event.arguments,
    files: event.files ?? [],
    expiresAt: event.expires_at,
    canAlwaysAllow: event.can_always_allow,
    status: "waiting",
    approvedBy: null,
    body: null,
    error: null,
    declineReason: null,
    editProblem: null,
    lateResult: null,
    related: event.related ?? {},
    undoes: event.undoes ?? null,
    retries: event.retries ?? null,
    preview: null,
    undo: null,
    notRestored: [],
    canRetry: false,
  };
}
