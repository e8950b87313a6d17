/** Checked by `tsc`, which fails on an expected error that does not occur. */

import { createClient } from "../src/index.js";

interface Tools {
  getMe: Record<string, never>;
  addNote: { text: string };
}

const base = { url: "/ws", ticket: () => "" };
const getMe = () => null;

createClient<Tools>({ ...base, tools: { getMe, addNote: ({ text }) => text.trim() } });
createClient({ ...base, tools: { untyped: (args, { signal }) => [args.anything, signal] } });

// @ts-expect-error An entry is missing.
createClient<Tools>({ ...base, tools: { getMe } });
// @ts-expect-error An entry takes other arguments.
createClient<Tools>({ ...base, tools: { getMe, addNote: (args: { text: number }) => args } });
// @ts-expect-error An entry needs an argument that the manifest does not give.
createClient<Tools>({ ...base, tools: { getMe, addNote: (a: { text: string; id: 1 }) => a } });
// @ts-expect-error The manifest has no such tool.
createClient<Tools>({ ...base, tools: { getMe, addNote: getMe, other: getMe } });

const tools = { getMe, addNote: getMe };
createClient<Tools>({
  ...base,
  tools,
  previews: { addNote: async ({ text }) => ({ name: text }) },
});
// @ts-expect-error The manifest has no such tool.
createClient<Tools>({ ...base, tools, previews: { other: getMe } });

const routed = { ...base, routes: { tools: { getMe: { operation: "GET /me" } } } };

createClient<Tools>({ ...routed, request: (request) => fetch(request.url, request) });
createClient<Tools>({ ...routed, request: getMe, tools: { addNote: ({ text }) => text.trim() } });

// @ts-expect-error Routes need a function that sends them.
createClient<Tools>({ ...routed, tools: { getMe } });
// @ts-expect-error An entry takes other arguments.
createClient<Tools>({ ...routed, request: getMe, tools: { addNote: (a: { text: number }) => a } });
// @ts-expect-error The manifest has no such tool.
createClient<Tools>({ ...routed, request: getMe, tools: { other: getMe } });
