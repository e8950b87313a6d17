import { createClient } from "/sayso.js";

const config = await (await fetch("/config")).json();
const api = (method, path, body) => fetch(`/api${path}`, { method, body: JSON.stringify(body) });

document.querySelector("sayso-chat").client = createClient({
  url: config.socket,
  ticket: async () => (await fetch("/ticket")).text(),
  tools: {
    getIssue: ({ id }) => api("GET", `/issues/${id}`),
    getMilestone: ({ id }) => api("GET", `/milestones/${id}`),
    editIssue: ({ id, ...changes }) => api("PATCH", `/issues/${id}`, changes),
    createIssue: (issue) => api("POST", "/issues", issue),
    deleteIssue: ({ id }) => api("DELETE", `/issues/${id}`),
  },
});

window.changed = [];
addEventListener("sayso-data-change", ({ detail }) => changed.push(detail.call.arguments));
