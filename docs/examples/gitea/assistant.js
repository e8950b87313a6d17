// Runs on each of Gitea's pages. The launcher fills in the two addresses.
import { createClient } from "http://$GATEWAY/sayso.js";
import { routes } from "./routes.js";

// The chat ticket, and a token for Gitea's API. Both are renewed together.
let session;

document.querySelector("sayso-chat").client = createClient({
  url: "ws://$GATEWAY/ws",
  ticket: async () => (session = await (await fetch("$SIGN_IN")).json()).ticket,
  context: () => ({ details: { path: location.pathname } }),
  routes,
  request: ({ url, method, headers, body }, { signal }) =>
    fetch(url, { method, headers: { ...headers, ...session.headers }, body, signal }),
});
