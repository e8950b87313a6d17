import { html, render } from "lit";
import { createAssistant } from "./assistant.js";
import { page, type State } from "./page.js";
import { PROJECT_ID as projectId, sheetAt } from "./routes.js";
import * as sdk from "./sdk.js";

const RETRY_MS = 5_000;

async function start(): Promise<void> {
  const session = await sdk.startSession();
  const [project, findings] = await Promise.all([
    sdk.getProject({ projectId }),
    sdk.listFindings({ projectId }),
  ]);
  const currentSheet = () => sheetAt(project, location.pathname);
  let state: State = { session, project, findings, sheet: currentSheet(), panel: "assistant" };

  function update(change: Partial<State>): void {
    state = { ...state, ...change };
    document.title = `${state.sheet?.id ?? "No such sheet"} · ${project.name}`;
    render(page(state, assistant, { update, navigate, reloadFindings }), document.body);
  }

  function navigate(url: URL): void {
    if (url.href !== location.href) history.pushState(null, "", url);
    showSheet();
  }

  function showSheet(): void {
    update({ sheet: currentSheet(), zoomed: false });
  }

  let reloads = 0;
  let retry: ReturnType<typeof setTimeout> | undefined;
  async function reloadFindings(): Promise<void> {
    const reload = ++reloads;
    clearTimeout(retry);
    const findings = await sdk.listFindings({ projectId }).catch(() => undefined);
    // A batch starts several reloads, and their replies can arrive in any order.
    if (reload !== reloads) return;
    update({ findings: findings ?? state.findings, findingsAreOld: !findings });
    if (!findings) retry = setTimeout(reloadFindings, RETRY_MS);
  }

  /** This page's security policy names one gateway, so only a new page can reach another. */
  async function reloadIfGatewayMoved(): Promise<void> {
    const latest = await sdk.signIn().catch(() => session);
    if (latest.chat.url !== session.chat.url) location.reload();
  }

  const assistant = createAssistant(session.chat.url, {
    context: () => ({ project: project.id, file: state.sheet?.fileId, page: state.sheet?.page }),
    navigate,
    findingsChanged: () => void reloadFindings(),
    connectionFailed: () => void reloadIfGatewayMoved(),
  });
  addEventListener("popstate", showSheet);
  // A phone's keyboard changes the height alone, and a rotation changes the width too.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) update({ zoomed: false });
    width = innerWidth;
  });
  update({});
}

start().catch((error: unknown) => {
  console.error(error);
  const message = "The demo could not load. Check that `sayso dev` is running, then reload.";
  render(html`<p class="message" role="alert">${message}</p>`, document.body);
});
