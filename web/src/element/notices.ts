/** What the chat says around the conversation: its greeting, its connection and its allowances. */

import { html, nothing } from "lit";
import type { ChatState } from "../state.js";
import { icon } from "./icons.js";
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

export function renderConnection(
  { connection, problem }: ChatState,
  { client, strings }: RenderContext,
) {
  if (connection === "online") return nothing;
  if (connection !== "failed") {
    return html`<p class="connection" part="connection">${icon("spinner")}${strings[connection]}</p>`;
  }
  return html`<div class="problem" part="connection problem">
    <span>${strings.disconnected} ${problem?.message}</span>
    <button part="button" @click=${() => client.reconnect()}>${strings.reconnect}</button>
  </div>`;
}

export function renderActivity(state: ChatState, { strings }: RenderContext) {
  if (state.activity !== "thinking" || state.connection !== "online") return nothing;
  const label = state.waitingForModel ? strings.waitingForModel : strings.thinking;
  return html`<p class="thinking" part="thinking"><i></i><i></i><i></i>${label}</p>`;
}

export function renderAllowances({ allowedTools }: ChatState, { client, strings }: RenderContext) {
  if (allowedTools.length === 0) return nothing;
  const renderTool = (tool: string) =>
    html`<button title=${strings.revoke(tool)} aria-label=${strings.revoke(tool)} data-decision=${tool}
      @click=${() => client.revoke(tool)}><code>${tool}</code>${icon("close")}</button>`;
  return html`<div class="allowances" part="allowances">
    ${strings.allowed} ${allowedTools.map(renderTool)}
  </div>`;
}
