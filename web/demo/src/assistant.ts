/** Everything that this app does to have Sayso. The rest of it would be there anyway. */

import { createClient, type PageContext, type ToolContext } from "@sayso/web";
import "@sayso/web/element";
import * as sdk from "./sdk.js";
import type { Tools } from "./tools.generated.js";

interface Host {
  context(): PageContext;
  navigate(url: URL): void;
  findingsChanged(): void;
  connectionFailed(): void;
}

/** Sayso remembers a conversation for each gateway, and `sayso dev` may restart on another port. */
const CONVERSATION = "demo:conversation";

const options = ({ idempotencyKey, signal }: ToolContext) => ({
  headers: { "Idempotency-Key": idempotencyKey },
  signal,
});

export function createAssistant(url: string, host: Host): HTMLElement {
  const chat = document.createElement("sayso-chat");
  chat.client = createClient<Tools>({
    url,
    ticket: async () => (await sdk.createChatTicket()).ticket,
    context: host.context,
    conversation: sessionStorage.getItem(CONVERSATION) ?? undefined,
    tools: {
      getCurrentUser: (_, call) => sdk.getCurrentUser(options(call)),
      getProject: (args, call) => sdk.getProject(args, options(call)),
      getSheet: (args, call) => sdk.getSheet(args, options(call)),
      getPage: (args, call) => sdk.getPage(args, options(call)),
      getFinding: (args, call) => sdk.getFinding(args, options(call)),
      listFindings: (args, call) => sdk.listFindings(args, options(call)),
      createFinding: (newFinding, call) => sdk.createFinding({ newFinding }, options(call)),
      updateFinding: ({ projectId, findingId, ...findingChange }, call) =>
        sdk.updateFinding({ projectId, findingId, findingChange }, options(call)),
      deleteFinding: (args, call) => sdk.deleteFinding(args, options(call)),
    },
  });
  chat.client.subscribe(({ conversation, connection }) => {
    sessionStorage.setItem(CONVERSATION, conversation);
    if (connection === "failed") host.connectionFailed();
  });
  chat.suggestions = [
    "Who am I?",
    "Any violations on this page?",
    "Add a finding: exit sign missing",
    "Reword finding 1: No tactile exit sign is shown at either exit door.",
    "Resolve all findings on this page",
    "Move finding 3 to Sheet A1.0, so I can try Undo",
    "Delete finding 2",
  ];
  chat.addEventListener("sayso-data-change", host.findingsChanged);
  chat.addEventListener("sayso-navigate", (event) => {
    const target = new URL(event.detail.url, location.href);
    if (target.origin !== location.origin) return;
    event.preventDefault();
    host.navigate(target);
  });
  return chat;
}
