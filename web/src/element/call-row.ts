/** A call that no longer waits: one line, which opens to show what ran and what came back. */

import { html, nothing } from "lit";
import { QUERY_TOOL } from "../query.js";
import { type Call, isQueued } from "../state.js";
import { labelOf } from "./changes.js";
import { type IconName, icon } from "./icons.js";
import { revealed } from "./invisible.js";
import { errorText, renderName } from "./preview.js";
import { type Strings, wordsFor } from "./strings.js";
import { type Folding, renderValue } from "./values.js";

const ICONS: Partial<Record<Call["status"], IconName>> = {
  approved: "spinner",
  running: "spinner",
  ok: "check",
  error: "warning",
  unknown: "warning",
};

interface Row {
  title: unknown;
  /** The arguments, and what else the card showed. */
  body: unknown;
  canRun: boolean;
}

export function renderCallRow(call: Call, { title, body, canRun }: Row, folding: Folding) {
  const { strings } = folding;
  const isQuery = call.tool.name === QUERY_TOOL;
  // A query's error is advice to the model, so it shows only once the row is opened.
  const note = renderNote(noteOn(call, canRun, strings));
  return html`<details>
      <summary>
        ${renderStatusIcon(call)}
        <span class="row-name">
          ${isQuery ? html`<span class="tool">${strings.query}</span>` : title} ${renderName(call)}
        </span>
        ${renderStatus(call, strings)} ${icon("chevron")}
      </summary>
      <div class="details">
        ${renderApprover(call, strings)} ${body} ${renderResult(call, folding)}
        ${call.tool.title ? html`<code class="quiet" part="tool-name">${call.tool.name}</code>` : nothing}
        ${isQuery ? note : nothing}
      </div>
    </details>
    ${isQuery ? nothing : note}`;
}

/** Its status, and what an undo has made of it, as classes and parts. */
export function statusNames({ status, undo, notRestored }: Call): string {
  if (notRestored.length > 0) return `${status} not-restored`;
  return undo === "done" ? `${status} undone` : status;
}

export function renderStatusIcon(call: Call) {
  if (call.notRestored.length > 0) return icon("warning");
  if (call.undo === "done") return icon("undo");
  return icon(isQueued(call) ? "clock" : (ICONS[call.status] ?? "dash"));
}

export function renderStatus(call: Call, strings: Strings) {
  return html`<span class="status" part="card-status">${statusOf(call, strings)}</span>`;
}

export function renderApprover({ approvedBy, tool }: Call, strings: Strings) {
  if (approvedBy === "always_allow") return html`<p class="quiet">${strings.byAllowance}</p>`;
  if (approvedBy !== "policy") return nothing;
  return html`<p class="quiet">${tool.name === QUERY_TOOL ? strings.queryDetail : strings.byPolicy}</p>`;
}

export function renderResult(call: Call, folding: Folding) {
  const body = call.lateResult?.body ?? call.body;
  if (body === null) return nothing;
  return html`<dl class="arguments result" part="result">
    <dt>${folding.strings.result}</dt>
    <dd>${renderValue(body, "result", folding)}</dd>
  </dl>`;
}

export function renderNote(note: string | null) {
  return note ? html`<p class="note" dir="auto">${revealed(note)}</p>` : nothing;
}

/** A later server may know more ways for a call to close. */
export function statusOf(call: Call, strings: Strings): string {
  const { status } = call;
  if (call.notRestored.length > 0) return strings.notFullyUndone;
  if (call.undo === "done") return strings.undone;
  if (isQueued(call)) return strings.queued;
  return strings[status as Exclude<Call["status"], "waiting">] ?? status;
}

/** What the user should know without opening the row. */
export function noteOn(call: Call, canRun: boolean, strings: Strings): string | null {
  const { status, error, lateResult } = call;
  if (call.notRestored.length > 0) {
    return strings.notRestored(call.notRestored.map((key) => labelOf(key, call.tool)));
  }
  if (lateResult?.status === "ok") return strings.lateOk;
  if (lateResult) return strings.lateError(lateResult.error?.message ?? strings.error);
  if (status === "unknown") return [strings.mayHaveRun, error?.message].join(" ").trim();
  if (status === "approved" && !canRun) return strings.missingTool(call.tool.name);
  if (isQueued(call)) return strings.queuedDetail;
  if (status === "declined") return call.declineReason;
  if (!error || status === "error") return error && errorText(error);
  return wordsFor({ code: status, message: error.message }, strings);
}
