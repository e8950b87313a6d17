import { html, render } from "lit";
import { createAssistant } from "./assistant.js";
import { page, type State } from "./page.js";
import { PROJECT_ID as projectId, sheetAt } from "./routes.js";
import * as sdk from "./sdk.js";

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
    render(page(state, assistant, { update, navigate }), document.body);
  }

  function navigate(url: URL): void {
    if (url.href !== location.href) history.pushState(null, "", url);
    update({ sheet: currentSheet(), zoomed: false });
  }

  let reloads = 0;
  async function reloadFindings(): Promise<void> {
    const reload = ++reloads;
    // While the API is down the list stays as it was, and the chat reports the failed call.
    const findings = await sdk.listFindings({ projectId }).catch(() => state.findings);
    // A batch starts several reloads, and their replies can arrive in any order.
    if (reload === reloads) update({ findings });
  }

  const assistant = createAssistant(session.chat.url, {
    context: () => ({ project: project.id, file: state.sheet?.fileId, page: state.sheet?.page }),
    navigate,
    findingsChanged: () => void reloadFindings(),
  });
  addEventListener("popstate", () => update({ sheet: currentSheet() }));
  update({});
}

start().catch((error: unknown) => {
  console.error(error);
  const message = "The demo could not load. Check that `sayso dev` is running, then reload.";
  render(html`<p class="message" role="alert">${message}</p>`, document.body);
});
