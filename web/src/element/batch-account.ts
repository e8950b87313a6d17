/** How far a batch has come, and how it ended. */

import { html, nothing } from "lit";
import { type Call, isOpen } from "../state.js";
import { renderBrief } from "./arguments.js";
import { noteOn, renderNote } from "./call-row.js";
import { leavesOf, shownFields } from "./changes.js";
import type { Offer } from "./follow-up.js";
import { type Account, accountOf, type Group } from "./groups.js";
import { renderName } from "./preview.js";
import type { Strings } from "./strings.js";

/** Such as "12 done, 1 failed, 2 not run". */
export function accountText(account: Account, strings: Strings): string {
  const counts: [Call[], (count: number) => string][] = [
    [account.done, strings.countDone],
    [account.undone, strings.countUndone],
    [account.notRestored, strings.countNotRestored],
    [account.failed, strings.countFailed],
    [account.unknown, strings.countUnknown],
    [account.notRun, strings.countNotRun],
    [account.declined, strings.countDeclined],
  ];
  return counts.flatMap(([calls, text]) => (calls.length ? [text(calls.length)] : [])).join(", ");
}

/** The one status that stands for the whole batch, in its class and its part. */
export function batchStatus(calls: readonly Call[], account: Account): string {
  if (calls.some(({ status }) => status === "waiting")) return "waiting";
  if (calls.some(isOpen)) return "running";
  if (account.failed.length > 0) return "error";
  if (account.unknown.length > 0) return "unknown";
  if (account.notRestored.length > 0) return "ok not-restored";
  if (account.done.length > 0) return "ok";
  if (account.undone.length > 0) return "ok undone";
  return account.notRun.length > 0 ? "cancelled" : "declined";
}

export function renderProgress(calls: readonly Call[], strings: Strings, stop: unknown) {
  const approved = calls.filter((call) => call.approvedBy && call.status !== "declined");
  const done = approved.filter(({ status }) => status === "ok").length;
  const text = strings.progress(done, approved.length);
  return html`<div class="progress" part="progress">
    <progress aria-label=${text} max=${approved.length} value=${done}></progress>
    <span aria-hidden="true">${text}</span>${stop}
  </div>`;
}

export function renderFailures({ failed, unknown, notRestored }: Account, strings: Strings) {
  const renderFailure = (call: Call) =>
    html`<li>
      ${call.preview?.name ? renderName(call) : renderBrief(leavesOf(shownFields(call)), strings)}
      ${renderNote(noteOn(call, true, strings))}
    </li>`;
  const calls = [...failed, ...unknown, ...notRestored];
  if (calls.length === 0) return nothing;
  return html`<ul class="failures" part="failures">${calls.map(renderFailure)}</ul>`;
}

export function batchOffers({ calls, writes }: Group, strings: Strings): Offer[] {
  const { done, failed, notRun } = accountOf(calls);
  const canRetry = (call: Call) => call.canRetry;
  // A later call may depend on another tool's write before it, so the rest is that of the step.
  const rest = notRun.some(canRetry) ? accountOf(writes).notRun.filter(canRetry) : [];
  const undoable = done.filter((call) => call.undo === "available");
  const undoLabel =
    undoable.length < done.length ? strings.undoSome(undoable.length) : strings.undoAll;
  return [
    { label: strings.goOn, action: "retry", calls: rest },
    // Writes stop at the first failure, so there is at most one.
    { label: strings.editAndRetry, action: "edit", calls: failed.filter(canRetry).slice(0, 1) },
    { label: undoLabel, action: "undo", calls: undoable },
  ];
}
