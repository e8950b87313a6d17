/** The page, as a function of its state. */

import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { findingList } from "./findings.js";
import icon from "./icon.svg";
import { sheetPath } from "./routes.js";
import type { Finding, Project, Session, Sheet } from "./sdk.js";
import { drawSheet, thumbnail } from "./sheets/sheet.js";

export interface State {
  session: Session;
  project: Project;
  findings: Finding[];
  /** The last try to fetch them again failed. */
  findingsAreOld?: boolean;
  /** Undefined if the address names none. */
  sheet: Sheet | undefined;
  /** Which of the two is under the sheet, on a phone. */
  panel: "assistant" | "findings";
  zoomed?: boolean;
}

interface Actions {
  update(change: Partial<State>): void;
  navigate(url: URL): void;
  reloadFindings(): void;
}

const findingsOn = (sheet: Sheet | undefined, findings: Finding[]) =>
  findings.filter((finding) => sheet && finding.sheet === sheet.id);

const stillOpen = (findings: Finding[]) => findings.filter(({ status }) => status === "open");

function header({ project, session: { user } }: State): TemplateResult {
  const initials = user.name.split(" ").map((word) => word[0]);
  return html`<header>
    <img src=${icon} alt="" width="28" height="28" />
    <h1>${project.name}</h1>
    <span class="badge">Sayso demo</span>
    <span class="user">Signed in as a sample user</span>
    <span class="avatar" aria-hidden="true">${initials}</span>
  </header>`;
}

function sheetLink(state: State, sheet: Sheet, { navigate }: Actions): TemplateResult {
  const path = sheetPath(state.project, sheet);
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(new URL(path, location.href));
  };
  const count = findingsOn(sheet, stillOpen(state.findings)).length;
  return html`<a href=${path} aria-current=${sheet === state.sheet ? "page" : nothing} @click=${follow}>
    ${thumbnail(sheet)}
    <b>${sheet.id}</b>
    ${count ? html`<span class="count" title="Open findings">${count}</span>` : nothing}
    <span class="title">${sheet.title}</span>
  </a>`;
}

function sheetIndex(state: State, actions: Actions): TemplateResult {
  return html`<nav aria-label="Sheets">
    ${state.project.sheets.map(
      (sheet) => html`
        ${sheet.page === 1 ? html`<h2>${sheet.fileName}</h2>` : nothing}
        ${sheetLink(state, sheet, actions)}
      `,
    )}
  </nav>`;
}

function viewer({ project, sheet, findings, zoomed }: State, { update }: Actions): TemplateResult {
  if (!sheet) return html`<main><p class="message">There is no sheet at this address.</p></main>`;
  return html`<main>
    <div class="toolbar">
      <h2>${sheet.id} <span>${sheet.title}</span></h2>
      <span class="place">File ${sheet.fileId}, page ${sheet.page}</span>
      <button @click=${() => update({ zoomed: !zoomed })}>${zoomed ? "Fit" : "Zoom in"}</button>
    </div>
    <div class="table ${zoomed ? "zoomed" : ""}" tabindex=${zoomed ? 0 : nothing}>
      ${drawSheet(project, sheet, findingsOn(sheet, stillOpen(findings)))}
    </div>
  </main>`;
}

function panelSwitch({ panel }: State, { update }: Actions, findings: number): TemplateResult {
  const button = (name: State["panel"], label: string) =>
    html`<button aria-pressed=${panel === name} @click=${() => update({ panel: name })}>${label}</button>`;
  return html`<div class="switch" role="group" aria-label="Panel">
    ${button("assistant", "Assistant")} ${button("findings", `Findings (${findings})`)}
  </div>`;
}

const offlineNotice = html`<p class="notice">
  <b>This is an offline stand-in, not a language model.</b>
  <span>For a real one, run <code>sayso dev --model bedrock</code>.</span>
</p>`;

function oldFindingsAlert({ reloadFindings }: Actions): TemplateResult {
  return html`<p class="alert" role="alert">
    The findings could not be refreshed, and may be out of date.
    <button @click=${reloadFindings}>Try again</button>
  </p>`;
}

export function page(state: State, assistant: HTMLElement, actions: Actions): TemplateResult {
  const findings = findingsOn(state.sheet, state.findings);
  const unplaced = state.findings.filter((finding) => finding.sheet === null);
  return html`<div class="app" data-panel=${state.panel} ?data-zoomed=${state.zoomed}>
    ${header(state)} ${sheetIndex(state, actions)} ${viewer(state, actions)}
    ${panelSwitch(state, actions, findings.length)}
    ${keyed(state.sheet, findingList(findings, unplaced, state.findings.length))}
    ${state.findingsAreOld ? oldFindingsAlert(actions) : nothing}
    <aside aria-label="Chat">
      ${state.session.chat.model === "offline" ? offlineNotice : nothing} ${assistant}
    </aside>
  </div>`;
}
