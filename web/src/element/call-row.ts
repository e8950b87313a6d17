/** A call that no longer waits: one line, which opens to show what ran and what came back. */

import { html, nothing } from "lit";
import { QUERY_TOOL } from "../query.js";
import { type Call, isQueued } from "../state.js";
import { type Folding, renderValue } from "./arguments.js";
import { type IconName, icon } from "./icons.js";
import type { Strings } from "./strings.js";

const ICONS: Partial<Record<Call["status"], IconName>> = {
  approved: "spinner",
  running: "spinner",
  ok: "check",
  error: "warning",
  unknown: "warning",
};

export function renderCallRow(call: Call, args: unknown, canRun: boolean, folding: Folding) {
  const { strings } = folding;
  const body = call.lateResult?.body ?? call.body;
  const isQuery = call.tool.name === QUERY_TOOL;
  const note = noteOn(call, canRun, strings);
  // A query's error is advice to the model, so it shows only once the row is opened.
  const noteLine = note ? html`<p class="note" dir="auto">${note}</p>` : nothing;
  const result = html`<dl class="arguments result" part="result">
    <dt>${strings.result}</dt>
    <dd>${renderValue(body, "result", folding)}</dd>
  </dl>`;
  return html`<details>
      <summary>
        ${icon(isQueued(call) ? "clock" : (ICONS[call.status] ?? "dash"))}
        ${
          isQuery
            ? html`<span class="tool">${strings.query}</span>`
            : html`<code class="tool">${call.tool.name}</code>`
        }
        <span class="status" part="card-status">${statusOf(call, strings)}</span>
        ${icon("chevron")}
      </summary>
      <div class="details">
        ${call.approvedBy === "policy" ? html`<p class="quiet">${isQuery ? strings.queryDetail : strings.byPolicy}</p>` : nothing}
        ${call.approvedBy === "always_allow" ? html`<p class="quiet">${strings.byAllowance}</p>` : nothing}
        ${args} ${body === null ? nothing : result}
        ${isQuery ? noteLine : nothing}
      </div>
    </details>
    ${isQuery ? nothing : noteLine}`;
}

/** A later server may know more ways for a call to close. */
function statusOf(call: Call, strings: Strings): string {
  const { status } = call;
  if (isQueued(call)) return strings.queued;
  return strings[status as Exclude<Call["status"], "waiting">] ?? status;
}

/** What the user should know without opening the row. */
function noteOn(call: Call, canRun: boolean, strings: Strings): string | null {
  const { status, error, lateResult } = call;
  if (lateResult?.status === "ok") return strings.lateOk;
  if (lateResult) return strings.lateError(lateResult.error?.message ?? strings.error);
  if (status === "unknown") return [strings.mayHaveRun, error?.message].join(" ").trim();
  if (status === "approved" && !canRun) return strings.missingTool(call.tool.name);
  if (isQueued(call)) return strings.queuedDetail;
  if (status === "declined") return call.declineReason;
  if (!error) return null;
  const needsStatus = error.status && !error.message.includes(String(error.status));
  return needsStatus ? `${error.message} (${error.status})` : error.message;
}
