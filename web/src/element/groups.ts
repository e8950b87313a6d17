/** Which of a turn's calls share a checklist, and how such a batch ended. Pure. */

import { QUERY_TOOL } from "../query.js";
import { type Call, isOpen, isQueued, isWrite } from "../state.js";

const BATCH_CALLS = 3;

export interface Group {
  step: number;
  /** One call, or a batch. */
  calls: [Call, ...Call[]];
  /** All the writes of its step, in the order in which they run. */
  writes: Call[];
  /** By id, each write's place in its step. Empty if the writes run in the order shown. */
  places: ReadonlyMap<string, number>;
  /** Whether its next write waits for the user's decision on another card. */
  isHeldUp: boolean;
}

/** A batch stands where its first call would. */
export function groupsOf(calls: readonly Call[]): Group[] {
  return [...new Set(calls.map(({ step }) => step))].flatMap((step) => {
    const ofStep = calls.filter((call) => call.step === step);
    const lists = ofStep.flatMap((call): Group["calls"][] => {
      const [first, ...rest] = ofStep.filter(({ tool }) => tool.name === call.tool.name);
      if (rest.length + 1 < BATCH_CALLS || call.tool.name === QUERY_TOOL) return [[call]];
      return call === first ? [[call, ...rest]] : [];
    });
    const writes = ofStep.filter(isWrite);
    const shown = lists.flat().filter(isWrite);
    const inOrder = shown.every((call, index) => call === writes[index]);
    const places = new Map(inOrder ? [] : writes.map(({ id }, index) => [id, index + 1]));
    const next = writes.find(isOpen);
    const isHeldUp = (calls: Call[]) =>
      next?.status === "waiting" && !calls.includes(next) && calls.some(isQueued);
    return lists.map((calls) => ({ step, calls, writes, places, isHeldUp: isHeldUp(calls) }));
  });
}

export interface Account {
  done: Call[];
  undone: Call[];
  /** Undone, or undoing, although the API did not put every old value back. */
  notRestored: Call[];
  failed: Call[];
  unknown: Call[];
  declined: Call[];
  /** Those that a failure, a stop or a deadline kept from running. */
  notRun: Call[];
}

export function accountOf(calls: readonly Call[]): Account {
  const account: Account = {
    done: [],
    undone: [],
    notRestored: [],
    failed: [],
    unknown: [],
    declined: [],
    notRun: [],
  };
  for (const call of calls) if (!isOpen(call)) account[endingOf(call)].push(call);
  return account;
}

function endingOf(call: Call): keyof Account {
  switch (call.lateResult?.status ?? call.status) {
    case "ok":
      if (call.notRestored.length > 0) return "notRestored";
      return call.undo === "done" ? "undone" : "done";
    case "error":
      return "failed";
    case "unknown":
      return "unknown";
    case "declined":
      // Stopping a batch declines calls that had been approved.
      return call.approvedBy ? "notRun" : "declined";
    default:
      return "notRun";
  }
}
