// @vitest-environment happy-dom
import { expect, test, vi } from "vitest";
import type { JsonObject } from "../src/json.js";
import type { Grant } from "../src/protocol.js";
import type { ToolContext } from "../src/registry.js";
import * as a from "./samples.js";
import { last, online, pass, sockets, standInForSockets, ticketFor } from "./socket-stand-in.js";

standInForSockets();

const shown = { tool: "addNote", arguments: { text: "hello" } };
const notRun = { message: expect.stringMatching(/^Not run\. /) };

async function withCard(implementation: () => unknown = () => ({ id: 7 })) {
  const addNote = vi.fn((_args: unknown, _context: ToolContext) => implementation());
  const chat = await online({ tools: { addNote } }, a.started(), a.validated());
  return { ...chat, addNote };
}

test("a call runs on its grant, and is reported under the grant's key", async () => {
  const { client, socket, call, addNote } = await withCard();
  client.approve(call());
  await socket.receive(a.events(11, a.approved(), a.released()));
  expect(addNote).not.toHaveBeenCalled();

  await socket.reply({ grant: a.grant() });
  expect(addNote.mock.calls.map(([args]) => args)).toEqual([{ text: "hello" }]);
  expect(socket.commands.map(({ command }) => command)).toMatchObject([
    { type: "approve", call: "c1", revision: 1, always: false, shown, queue: true },
    { type: "report", call: "c1", status: "ok", body: { id: 7 }, idempotency_key: "key-1" },
  ]);
});

test.each<[string, Partial<Grant>]>([
  ["arguments", { arguments: { text: "other" } }],
  ["tool", { definition: a.tool({ name: "deleteNote" }) }],
  ["risk", { definition: a.tool({ risk: "destructive" }) }],
])("a grant whose %s the card did not show runs nothing", async (_, change) => {
  const run = vi.fn();
  const tools = { addNote: run, deleteNote: run };
  for (const byPolicy of [[], [a.approved("policy")]]) {
    const { client, socket, call } = await online(
      { tools },
      a.started(),
      a.validated(),
      ...byPolicy,
    );
    if (byPolicy.length === 0) client.approve(call());
    await socket.reply({ grant: a.grant(change) });
    expect(last(socket.commands).command).toMatchObject({ status: "error", error: notRun });
    await socket.reply();
  }
  expect(run).not.toHaveBeenCalled();
});

test.each<[string, JsonObject]>([
  ["a number that the page rounded", { id: 2 ** 60 }],
  ["more than a frame holds", { text: "é".repeat(70_000) }],
])("an approval does not send back %s", async (_, args) => {
  const chat = await online(
    { tools: { addNote: () => 1 } },
    a.started(),
    a.validated({ arguments: args }),
  );
  chat.client.approve(chat.call());
  expect(chat.socket.commands).toMatchObject([{ command: { type: "approve", shown: null } }]);
});

test("the seconds that a grant has left count, and not the clocks", async () => {
  const { client, socket, call, addNote } = await withCard(() => new Promise(() => {}));
  client.approve(call());
  await socket.reply({ grant: a.grant({ deadline: new Date(0).toISOString(), seconds_left: 5 }) });
  const { signal } = last(addNote.mock.calls)[1];
  await pass(4999);
  expect(signal.aborted).toBe(false);
  await pass(1);
  expect(signal.aborted).toBe(true);
});

test("a result that a full store refuses is kept, and sent until it is taken", async () => {
  const { client, socket, call } = await withCard();
  client.approve(call());
  await socket.reply({ grant: a.grant() });
  const report = last(socket.commands);
  await socket.reply({ refusal: { code: "store_full", message: "" } });
  await socket.receive(a.ready());
  expect(socket.commands).toHaveLength(2);
  expect(localStorage.getItem(`sayso:result:${report.id}`)).not.toBeNull();
  await pass(5000);
  expect(socket.commands.slice(1)).toEqual([report, report]);
  await socket.reply();
  expect(localStorage.getItem(`sayso:result:${report.id}`)).toBeNull();
});

test("a result that the first release stored, without a key, is still sent", async () => {
  const report = { type: "report", call: "c1", status: "ok", body: 7, error: null };
  const owner = { user: '["app","sample"]', conversation: "talk" };
  const stored = { version: 1, keptAt: Date.now(), ...owner, id: "r1", report };
  localStorage.setItem("sayso:result:r1", JSON.stringify(stored));
  const { socket } = await online({ conversation: "talk" });
  expect(socket.commands).toMatchObject([{ id: "r1", command: report }]);
});

test("a repeated grant does not run the call again", async () => {
  const { client, socket, call, addNote } = await withCard(() => new Promise(() => {}));
  client.approve(call());
  client.approve(call());
  await socket.reply({ grant: a.grant() });
  await socket.reply({ grant: a.grant() });
  expect(socket.commands).toHaveLength(2);
  expect(addNote).toHaveBeenCalledOnce();
});

test("a grant that this page did not ask for runs nothing", async () => {
  const { client, socket, call, addNote } = await withCard();
  await socket.receive({ type: "reply", id: "other", refusal: null, grant: a.grant() });
  client.approve(call());
  await socket.reply({ grant: a.grant({ call: "c2" }) });
  client.decline(call());
  await socket.reply({ grant: a.grant() });
  expect(addNote).not.toHaveBeenCalled();
});

test("a grant that comes after its deadline, by the server's clock, runs nothing", async () => {
  const { client, socket, call, addNote } = await withCard();
  await socket.receive(a.ready({ time: new Date(Date.now() + 3600_000).toISOString() }));
  client.approve(call());
  await socket.reply({ grant: a.grant() });
  expect(addNote).not.toHaveBeenCalled();
  expect(last(socket.commands).command).toMatchObject({ type: "report", error: notRun });
});

test.each(["closed", "overdue"])("the signal aborts once the call is %s", async (cause) => {
  const { client, socket, call, addNote } = await withCard(() => new Promise(() => {}));
  client.approve(call());
  await socket.reply({ grant: a.grant({ deadline: new Date(Date.now() + 5000).toISOString() }) });
  const { signal } = last(addNote.mock.calls)[1];
  expect(signal.aborted).toBe(false);
  await (cause === "closed" ? socket.receive(a.events(11, a.closed("unknown"))) : pass(5000));
  expect(signal.aborted).toBe(true);
});

test("a call that a policy approved is claimed once, by a page that has its tool", async () => {
  const history = [a.started(), a.validated(), a.approved("policy")];
  const able = await online({ tools: { addNote: () => 1 } }, ...history);
  await able.socket.reply({ refusal: { code: "taken", message: "" } });
  await able.socket.receive({ type: "pong" });
  expect(able.socket.commands).toMatchObject([{ command: { type: "claim", call: "c1" } }]);

  const unable = await online({}, ...history);
  const late = await online({ tools: { addNote: () => 1 } }, ...history, a.released());
  expect([...unable.socket.commands, ...late.socket.commands]).toEqual([]);
});

test("a page without the tool does not approve", async () => {
  const { client, socket, call } = await online({}, a.started(), a.validated());
  expect(await client.approve(call())).toMatchObject({ code: "missing_tool" });
  expect(socket.commands).toEqual([]);
});

test("an unsent result is stored for the same user's next page, and the nonce is not", async () => {
  const { client, socket, call } = await withCard();
  client.approve(call());
  await socket.reply({ grant: a.grant() });
  const [approval, report] = socket.commands;
  const nonce = approval?.command.type === "approve" && approval.command.nonce;
  expect(JSON.stringify([{ ...localStorage }, { ...sessionStorage }])).not.toContain(nonce);

  expect((await online({ ticket: () => ticketFor("other") })).socket.commands).toEqual([]);
  const reloaded = await online();
  expect(reloaded.socket.commands).toEqual([report]);
  await reloaded.socket.reply();
  expect((await online()).socket.commands).toEqual([]);
});

test("a running call is still reported after the user opens another conversation", async () => {
  const { client, socket, call } = await withCard(() => new Promise((r) => setTimeout(r, 500)));
  client.approve(call());
  await socket.reply({ grant: a.grant() });
  client.open();
  await pass(500);
  expect(sockets).toHaveLength(2);
  expect(last(socket.commands).command.type).toBe("report");
  expect(socket.closed).toBe(false);
  await socket.reply();
  expect(socket.closed).toBe(true);
});
