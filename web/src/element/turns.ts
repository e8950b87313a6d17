/** The conversation itself: messages, answers and cards, in the order they happened. */

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import type { Client } from "../client.js";
import { type Answer, type Call, type ChatState, identityOf, type Turn } from "../state.js";
import { icon } from "./icons.js";
import { renderAnswer } from "./markdown.js";
import type { Strings } from "./strings.js";

export interface RenderContext {
  client: Client;
  strings: Strings;
  send(text: string): void;
}

export function renderTurns({ turns, sending }: ChatState, context: RenderContext) {
  const turnTemplates = repeat(
    turns,
    (turn) => turn.id,
    (turn) => {
      const isLast = turn === turns.at(-1) && sending.length === 0;
      const causes = [turn, isLast, context.client, context.strings];
      return guard(causes, () => renderTurn(turn, isLast, context));
    },
  );
  return html`${turnTemplates}${sending.map(({ text }) => renderMessage(text, "message sending"))}`;
}

function renderMessage(text: string, kinds = "message") {
  return html`<p class=${kinds} part=${kinds} dir="auto">${text}</p>`;
}

function renderTurn(turn: Turn, isLast: boolean, context: RenderContext) {
  const { client, strings } = context;
  // The sort is stable, so a step's answer stays ahead of its calls.
  const parts = [...turn.answers, ...turn.calls].sort((a, b) => a.step - b.step);
  const renderPart = (part: Answer | Call) =>
    "tool" in part
      ? html`<sayso-chat-card .call=${part} .client=${client} .strings=${strings}></sayso-chat-card>`
      : html`<div class="answer" part="answer" aria-busy=${!part.complete && !turn.outcome}>
          ${guard([part, strings], () => renderAnswer(part, strings))}
        </div>`;
  return html`${renderMessage(turn.text)}
    ${repeat(parts, (part) => ("tool" in part ? identityOf(part) : part.step), renderPart)}
    ${renderApproveReads(turn, context)} ${renderEnding(turn, isLast, context)}`;
}

function renderApproveReads(turn: Turn, { client, strings }: RenderContext) {
  const reads = turn.calls.filter(
    (call) => call.status === "waiting" && call.tool.risk === "read" && client.canRun(call),
  );
  if (reads.length < 2) return nothing;
  const approveAll = () => Promise.all(reads.map((call) => client.approve(call)));
  const decision = reads.map(({ id, revision }) => `${id}.${revision}`).join();
  return html`<button class="approve-reads" part="button" data-decision=${decision}
    @click=${approveAll}>
    ${icon("check")}${strings.approveReads(reads.length)}
  </button>`;
}

function renderEnding(turn: Turn, isLast: boolean, { strings, send }: RenderContext) {
  if (turn.outcome === "stopped") return html`<p class="quiet">${strings.stopped}</p>`;
  if (turn.outcome !== "failed") {
    return turn.problem ? html`<p class="quiet">${turn.problem.message}</p>` : nothing;
  }
  const retry = html`<button part="button" @click=${() => send(turn.text)}>${strings.retry}</button>`;
  return html`<div class="problem" part="problem">
    <span>${turn.problem?.message ?? strings.failed}</span>${isLast ? retry : nothing}
  </div>`;
}
