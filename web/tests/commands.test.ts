// @vitest-environment happy-dom
import { expect, test } from "vitest";
import * as a from "./samples.js";
import { last, online, pass, sockets, standInForSockets } from "./socket-stand-in.js";

standInForSockets();

const refusal = { code: "busy", message: "Not now." };

test("commands go one at a time, and again under the same id until the reply", async () => {
  const { client, socket } = await online();
  client.send("one");
  client.send("two");
  await pass(3000);
  socket.drop();
  await pass(250);
  const next = last(sockets);
  await next.receive(a.ready());
  expect([...socket.commands, ...next.commands]).toEqual(Array(3).fill(socket.commands[0]));
  await next.reply();
  expect(last(next.commands).command).toMatchObject({ text: "two" });
});

test("Stop does not starve behind a command that gets no reply", async () => {
  const { client, socket, call } = await online({}, a.started(), a.validated());
  client.decline(call());
  client.stop();
  await pass(3000);
  await socket.reply();
  const types = socket.commands.map(({ command }) => command.type);
  expect(types).toEqual(["decline", "stop", "decline"]);
});

test("a message shows at once, and becomes its turn", async () => {
  const { client, socket } = await online({ context: () => ({ project: "p", file: 2, page: 3 }) });
  client.send("Hi \ud83d");
  const { id, command } = last(socket.commands);
  expect(command).toMatchObject({ text: "Hi \ufffd", context: { file: "2", page: 3 } });
  await socket.reply();
  expect(client.state).toMatchObject({ sending: [{ id }], activity: "thinking" });
  await socket.receive(a.events(1, a.started(1, id)));
  expect(client.state).toMatchObject({ sending: [], turns: [{ id }] });
});

test("a refused message is taken back", async () => {
  const { client, socket } = await online();
  const sent = client.send("Hi");
  await socket.reply({ refusal });
  expect(await sent).toEqual(refusal);
  expect(client.state).toMatchObject({ sending: [], activity: "idle" });
});

test("what would close the socket is refused in the page", async () => {
  const { client, socket, call } = await online({}, a.started(), a.validated());
  const deep = JSON.parse(`${"[".repeat(40)}${"]".repeat(40)}`);
  expect(await client.send("x".repeat(16_001))).toMatchObject({ code: "too_large" });
  expect(await client.edit(call(), { text: "é".repeat(70_000) })).toHaveProperty("code");
  expect(await client.edit(call(), { deep })).toMatchObject({ code: "too_large" });
  expect(socket.commands).toEqual([]);
});

test("an edit resolves with the validator's verdict", async () => {
  const { client, socket, call } = await online({}, a.started(), a.validated());
  const bad = client.edit(call(), { text: 1 });
  await socket.reply();
  await socket.receive(a.events(11, { type: "edit.rejected", turn: 1, call: "c1", reason: "No" }));
  expect(await bad).toMatchObject({ message: "No" });

  const good = client.edit(call(), { text: "new" });
  await socket.reply();
  await socket.receive(a.events(12, a.validated({ revision: 3 })));
  expect(await good).toBeNull();
});

test.each(["event", "refusal"])("an erased conversation is replaced, on its %s", async (cause) => {
  const { client, socket } = await online({ conversation: "old" }, a.started());
  client.send("Hi");
  if (cause === "event") await socket.receive(a.events(11, { type: "conversation.erased" }));
  else await socket.reply({ refusal: { code: "erased", message: "" } });
  expect(client.state).toMatchObject({
    turns: [],
    conversation: expect.stringMatching(/^\w{32}$/),
  });
  expect(socket.closed).toBe(true);
  expect(last(sockets).sent).toMatchObject([{ conversation: client.state.conversation }]);
});

test("older turns and the list are asked for again after a reconnect", async () => {
  const { client, socket } = await online();
  await socket.receive(a.ready({ older: 5 }));
  client.loadOlder();
  client.listConversations();
  socket.drop();
  await pass(250);
  await last(sockets).receive(a.ready({ older: 5 }));
  expect(last(sockets).sent.slice(1)).toEqual([
    { type: "load_older", before: 5 },
    { type: "list" },
  ]);
});

test("a conversation that was left does not try for ever to reach the gateway", async () => {
  const { client, unsubscribe } = await online();
  const unsent = client.send("Hi");
  unsubscribe();
  await pass(11 * 60_000);
  expect(await unsent).toMatchObject({ code: "closed" });
  expect(sockets.every(({ closed }) => closed)).toBe(true);
});

test.each([
  [2, ["aToolWithALongName0", "aToolWithALongName1"]],
  [9_000, null],
])("a message names a registry of %i tools only if there is room", async (count, sent) => {
  const entries = Array.from({ length: count }, (_, n) => [`aToolWithALongName${n}`, () => 1]);
  const { client, socket } = await online({ tools: { ...Object.fromEntries(entries), no: null } });
  client.send("Hi");
  await pass(0);
  expect(last(socket.commands).command).toMatchObject({ client: { tools: sent } });
});

test("an aborted edit that waits behind another command is never sent", async () => {
  const { client, socket, call } = await online({}, a.started(), a.validated());
  const cancel = new AbortController();
  client.revoke("other");
  const edit = client.edit(call(), { id: 2 }, { signal: cancel.signal });
  cancel.abort();
  expect(await edit).toMatchObject({ code: "withdrawn" });
  await socket.reply();
  await pass(3000);
  expect(socket.commands.filter(({ command }) => command.type === "edit")).toEqual([]);
});

test("an edit that is taken back while offline is no longer said to be queued", async () => {
  const { client, socket, call } = await online({}, a.started(), a.validated());
  socket.drop();
  const cancel = new AbortController();
  client.edit(call(), { text: "new" }, { signal: cancel.signal });
  expect(client.state.queued).toEqual(["edit"]);
  cancel.abort();
  expect(client.state.queued).toEqual([]);
});
