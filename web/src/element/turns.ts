/** The conversation itself: messages, answers and cards, in the order they happened. */

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import type { Client } from "../client.js";
import type { Problem } from "../protocol.js";
import {
  type Answer,
  type Call,
  type ChatState,
  identityOf,
  type Sending,
  type Turn,
} from "../state.js";
import { renderFiles, renderUploads } from "./files.js";
import { type Group, groupsOf } from "./groups.js";
import { icon } from "./icons.js";
import { renderAnswer } from "./markdown.js";
import type { Propose } from "./own-turns.js";
import { decisionOn } from "./preview.js";
import { type Strings, wordsFor } from "./strings.js";

export interface RenderContext {
  client: Client;
  strings: Strings;
  send(text: string): void;
  showRefusal(action: Promise<Problem | null>): void;
  propose: Propose;
}

export function renderTurns({ turns, sending }: ChatState, context: RenderContext) {
  const isTurnOpen = turns.at(-1)?.outcome === null || sending.length > 0;
  const turnTemplates = repeat(
    turns,
    (turn) => turn.id,
    (turn, index) => {
      const isLast = turn === turns.at(-1) && sending.length === 0;
      // Older turns that are loaded can hold the URL of a link in this one.
      const causes = [turn, index, isLast, isTurnOpen, context.client, context.strings];
      return guard(causes, () =>
        renderTurn(turn, turns.slice(0, index), isLast, isTurnOpen, context),
      );
    },
  );
  const renderSending = (message: Sending) =>
    html`${renderMessage(message.text, "message sending")}
      ${renderUploads(message, context.client, context.strings)}`;
  return html`${turnTemplates}${sending.map(renderSending)}`;
}

function renderMessage(text: string, kinds = "message") {
  return html`<p class=${kinds} part=${kinds} dir="auto">${text}</p>`;
}

function renderOpening({ action, text, files }: Turn, { client, strings }: RenderContext) {
  const tooLong = files
    .filter((file) => file.too_long)
    .map(({ name }) => strings.fileTooLong(name));
  if (!action)
    return html`${renderMessage(text)}${renderFiles(files, client)}${tooLong.map(renderFileNote)}`;
  const words = action === "undo" ? [icon("undo"), strings.undoTurn] : strings.retryTurn;
  return html`<p class="own-turn" part="own-turn ${action}">${words}</p>`;
}

function renderFileNote(text: string) {
  return html`<p class="quiet" part="file-note">${text}</p>`;
}

function renderTurn(
  turn: Turn,
  earlier: Turn[],
  isLast: boolean,
  isTurnOpen: boolean,
  context: RenderContext,
) {
  const { client, strings } = context;
  const groups = groupsOf(turn.calls);
  // The sort is stable, so a step's answer stays ahead of its calls.
  const parts = [...turn.answers, ...groups].sort((a, b) => a.step - b.step);
  const renderPart = (part: Answer | Group) =>
    "calls" in part
      ? renderGroup(part, isTurnOpen, context)
      : html`<div class="answer" part="answer" aria-busy=${!part.complete && !turn.outcome}>
          ${guard([part, earlier.length, strings], () => renderAnswer(part, [...earlier, turn], strings))}
        </div>`;
  const feedback = html`<sayso-chat-feedback .turn=${turn} .client=${client}
    .strings=${strings}></sayso-chat-feedback>`;
  return html`${renderOpening(turn, context)} ${repeat(parts, keyOf, renderPart)}
    ${turn.outcome && turn.answers.length > 0 ? feedback : nothing}
    ${turn.unread.map((name) => renderFileNote(strings.fileUnread(name)))}
    ${renderApproveReads(groups, context)} ${renderEnding(turn, isLast, context)}`;
}

function keyOf(part: Answer | Group): string | number {
  if (!("calls" in part)) return part.step;
  const [first] = part.calls;
  // Cards arrive in any order, so a batch's first call can change.
  return part.calls.length > 1 ? `${part.step} ${first.tool.name}` : identityOf(first);
}

function renderGroup(
  group: Group,
  isTurnOpen: boolean,
  { client, strings, propose }: RenderContext,
) {
  const context = { propose, isTurnOpen };
  const [call] = group.calls;
  if (group.calls.length > 1) {
    return html`<sayso-chat-batch .group=${group} .context=${context} .client=${client}
      .strings=${strings}></sayso-chat-batch>`;
  }
  return html`<sayso-chat-card .call=${call} .place=${group.places.get(call.id)}
    .context=${context} .client=${client} .strings=${strings}></sayso-chat-card>`;
}

/** If the waiting reads are all in one batch, its own button does this. */
function renderApproveReads(groups: Group[], { client, strings, showRefusal }: RenderContext) {
  const isWaitingRead = (call: Call) =>
    call.status === "waiting" && call.tool.risk === "read" && client.canRun(call);
  if (groups.filter(({ calls }) => calls.some(isWaitingRead)).length < 2) return nothing;
  const reads = groups.flatMap(({ calls }) => calls.filter(isWaitingRead));
  const approveAll = () => {
    for (const call of reads) showRefusal(client.approve(call));
  };
  return html`<button class="approve-reads" part="button" data-decision=${reads.map(decisionOn).join()}
    @click=${approveAll}>
    ${icon("check")}${strings.approveReads(reads.length)}
  </button>`;
}

function renderEnding(turn: Turn, isLast: boolean, { strings, send }: RenderContext) {
  if (turn.outcome === "stopped") return html`<p class="quiet">${strings.stopped}</p>`;
  const problem = turn.problem && wordsFor(turn.problem, strings);
  if (turn.outcome !== "failed") return problem ? html`<p class="quiet">${problem}</p>` : nothing;
  const retry = html`<button part="button" @click=${() => send(turn.text)}>${strings.retry}</button>`;
  return html`<div class="problem" part="problem">
    <span>${problem ?? strings.failed}</span>${isLast && !turn.action ? retry : nothing}
  </div>`;
}
