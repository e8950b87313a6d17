// An app with no element. A test drives its client, and reads its state.
import { createClient } from "../../../web/dist/index.js";

const send = (method, path, body, { signal }) =>
  fetch(`/api${path}`, { method, signal, body: body && JSON.stringify(body) });

const client = createClient({
  url: (await (await fetch("/config")).json()).socket,
  ticket: async () => (await fetch("/ticket")).text(),
  tools: {
    getIssue: ({ id }, call) => send("GET", `/issues/${id}`, null, call),
    getMilestone: ({ id }, call) => send("GET", `/milestones/${id}`, null, call),
    editIssue: ({ id, ...fields }, call) => send("PATCH", `/issues/${id}`, fields, call),
    createIssue: (issue, call) => send("POST", "/issues", issue, call),
    deleteIssue: ({ id }, call) => send("DELETE", `/issues/${id}`, null, call),
  },
});
const changes = [];
client.subscribe(() => {});
client.onDataChange((call) => changes.push(call.id));
Object.assign(window, { client, changes, calls: (turn = -1) => client.state.turns.at(turn)?.calls ?? [] });
