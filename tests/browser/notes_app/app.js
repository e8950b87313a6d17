const config = await (await fetch("/config")).json();
const { createClient } = await import(config.bundle);

/** Stands for the app's SDK, which alone has the access token. It resolves to a Response. */
function sdk(method, path, body, { idempotencyKey, signal }) {
  const headers = { Authorization: `Bearer ${config.token}`, "Idempotency-Key": idempotencyKey };
  return fetch(`/api${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
}

const chat = document.querySelector("sayso-chat");
chat.launcher = config.launcher;
chat.suggestions = ["Who am I?", "What is on my list?"];
chat.client = createClient({
  url: config.socket,
  conversation: config.conversation,
  ticket: async () => (await fetch("/ticket")).text(),
  context: () => config.context,
  tools: {
    getMe: (_, call) => sdk("GET", "/me", null, call),
    listNotes: (_, call) => sdk("GET", "/notes", null, call),
    addNote: (note, call) => sdk("POST", "/notes", note, call),
    deleteNote: ({ id }, call) => sdk("DELETE", `/notes/${id}`, null, call),
    openNote: ({ id }) => {
      location.assign(`/notes/${id}`);
      return { opened: id };
    },
    addScan: ({ scan }) => {
      const body = new FormData();
      body.append("scan", scan);
      return fetch("/api/scans", { method: "POST", body });
    },
    printNotes: config.canPrint && (() => "Printed."),
  },
});
