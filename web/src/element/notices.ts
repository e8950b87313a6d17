/** What the chat says around the conversation: its greeting, its connection and its allowances. */

import { html, nothing } from "lit";
import type { ChatState } from "../state.js";
import { isUploading } from "./files.js";
import { icon } from "./icons.js";
import { type Strings, wordsFor } from "./strings.js";
import type { RenderContext } from "./turns.js";

export function renderWelcome(suggestions: readonly string[], { strings, send }: RenderContext) {
  const renderSuggestion = (text: string) =>
    html`<button part="button suggestion" @click=${() => send(text)}>${text}</button>`;
  return html`<div class="welcome" part="welcome">
    ${icon("bubble")}
    <p class="greeting">${strings.welcome}</p>
    <p class="quiet">${strings.welcomeDetail}</p>
    <div class="suggestions">${suggestions.map(renderSuggestion)}</div>
  </div>`;
}

export function renderConnection(state: ChatState, { client, strings }: RenderContext) {
  const { connection, problem } = state;
  if (connection === "online") return nothing;
  const queued = queuedInWords(state, strings);
  if (connection !== "failed") {
    return html`<p class="connection" part="connection">${icon("spinner")}${strings[connection]} ${queued}</p>`;
  }
  const outlook = problem?.code === "bad_origin" ? nothing : html`${strings.retrying} ${queued}`;
  return html`<div class="problem" part="connection problem">
    <span>${strings.disconnected} ${problem && wordsFor(problem, strings)} ${outlook}</span>
    <button part="button" @click=${() => client.reconnect()}>${strings.reconnect}</button>
  </div>`;
}

function queuedInWords({ queued, sending }: ChatState, strings: Strings): string {
  const count = (...types: string[]) => queued.filter((type) => types.includes(type)).length;
  // A message whose files are still to be uploaded is not a command yet.
  const uploads = sending.filter(isUploading).length;
  const counted: [number, (count: number) => string][] = [
    [count("send") + uploads, strings.queuedMessages],
    [count("approve", "decline", "decide"), strings.queuedDecisions],
    [count("report"), strings.queuedResults],
    [count("stop"), () => strings.queuedStop],
    [count("edit", "propose", "revoke", "rename", "erase", "feedback"), strings.queuedOthers],
  ];
  const actions = counted.filter(([number]) => number > 0).map(([number, words]) => words(number));
  return actions.length > 0 ? strings.queuedActions(actions) : "";
}

export function renderErased(
  { replacesErased, turns, sending }: ChatState,
  { strings }: RenderContext,
) {
  if (!replacesErased || turns.length + sending.length > 0) return nothing;
  return html`<p class="connection" part="erased">${strings.erasedElsewhere}</p>`;
}

export function renderActivity(state: ChatState, { strings }: RenderContext) {
  if (state.sending.some(isUploading)) return nothing;
  if (state.activity !== "thinking" || state.connection !== "online") return nothing;
  const label = state.waitingForModel ? strings.waitingForModel : strings.thinking;
  return html`<p class="thinking" part="thinking"><i></i><i></i><i></i>${label}</p>`;
}

export function renderAllowances(
  { allowedTools }: ChatState,
  { client, strings, showRefusal }: RenderContext,
) {
  if (allowedTools.length === 0) return nothing;
  const renderTool = (tool: string) =>
    html`<button title=${strings.revoke(tool)} aria-label=${strings.revoke(tool)} data-decision=${tool}
      @click=${() => showRefusal(client.revoke(tool))}><code>${tool}</code>${icon("close")}</button>`;
  return html`<div class="allowances" part="allowances">
    ${strings.allowed} ${allowedTools.map(renderTool)}
  </div>`;
}
