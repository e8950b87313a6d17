import { createClient } from "/sayso.js";

const config = await (await fetch("/config")).json();

// Like many generated SDKs, this one pastes values into the path without encoding them.
document.querySelector("sayso-chat").client = createClient({
  url: config.socket,
  ticket: async () => (await fetch("/ticket")).text(),
  tools: {
    getRepo: ({ owner, repo }) => fetch(`/api/repos/${owner}/${repo}`),
    deleteBranch: ({ owner, repo, branch }) =>
      fetch(`/api/repos/${owner}/${repo}/branches/${branch}`, { method: "DELETE" }),
  },
});
