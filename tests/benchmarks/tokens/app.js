import { createClient } from "/sayso.js";

const config = await (await fetch("/config")).json();

document.querySelector("sayso-chat").client = createClient({
  url: config.socket,
  ticket: async () => (await fetch("/ticket")).text(),
  routes: { ...config.routes, base: "/api" },
  request: (request, { signal }) => fetch(request.url, { ...request, signal }),
});
