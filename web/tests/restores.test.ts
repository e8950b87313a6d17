// @vitest-environment happy-dom
/** The store is restored from an earlier copy, so that ids and cursors are used again. */

import { expect, test, vi } from "vitest";
import type { ToolContext } from "../src/registry.js";
import * as a from "./samples.js";
import { last, online, pass, sockets, standInForSockets } from "./socket-stand-in.js";

standInForSockets();

const reset = { type: "reset" } as const;
const tools = { addNote: () => 1 };
const other = { arguments: { text: "other" } };
const otherCard = () => a.validated({ ...other, expires_at: "2100-01-01T00:00:00Z" });

test("a reconnect names the cursor's history, and starts from nothing after a reset", async () => {
  const { socket } = await online();
  await socket.receive({ ...a.events(7, a.started()), mark: "m" });
  socket.drop();
  await pass(250);
  expect(last(sockets).sent).toMatchObject([{ cursor: 7, mark: "m" }]);
  await last(sockets).receive(reset);
  last(sockets).drop();
  await pass(500);
  expect(last(sockets).sent).toMatchObject([{ cursor: 0, mark: null }]);
});

test("a reset forgets turns, drafts, allowances and messages that were acknowledged", async () => {
  const { client, socket } = await online({}, a.started(), a.allowance(true));
  client.send("Lost");
  await socket.reply();
  await socket.receive(a.delta("Old"), reset);
  expect(client.state).toMatchObject({ turns: [], sending: [], allowedTools: [] });
  await socket.receive(a.events(3, a.started()), a.ready({ older: 2 }));
  expect(client.state).toMatchObject({ turns: [{ answers: [] }], older: "available" });
});

test("a reset drops the decisions that are not answered, and keeps a message", async () => {
  const { client, socket, call } = await online({ tools }, a.started(), a.validated());
  socket.drop();
  const card = call();
  const decisions = [
    client.approve(card),
    client.decline(card),
    client.edit(card, {}),
    client.stop(),
  ];
  client.send("Hi");
  await pass(250);
  const next = last(sockets);
  await next.receive(reset, a.events(3, a.started(), otherCard()), a.ready());
  await next.reply();
  expect(await Promise.all(decisions)).toMatchObject(Array(4).fill({ code: "not_open" }));
  expect(next.commands).toMatchObject([{ command: { type: "send" } }]);
});

test("a card from before a reset cannot decide the call that now has its id", async () => {
  const { client, socket, call } = await online({ tools }, a.started(), a.validated());
  const card = call();
  await socket.receive(reset, a.events(3, a.started(), otherCard()), a.ready());
  const decisions = [client.approve(card), client.decline(card), client.edit(card, {})];
  expect(await Promise.all(decisions)).toMatchObject(Array(3).fill({ code: "not_open" }));
  expect(socket.commands).toEqual([]);
});

async function afterOneRun(implementation: () => unknown = () => ({ id: 7 })) {
  const addNote = vi.fn((_args: unknown, _context: ToolContext) => implementation());
  const history = [a.started(), a.validated(), a.approved("always_allow")];
  const { socket } = await online({ tools: { addNote } }, ...history);
  await socket.reply({ grant: a.grant() });
  await socket.reply();
  return { socket, addNote, history };
}

test("a key that is granted again is answered with the result that it had", async () => {
  const { socket, addNote, history } = await afterOneRun();
  await socket.receive(reset, a.events(3, ...history), a.ready());
  await socket.reply({ grant: a.grant() });
  expect(addNote).toHaveBeenCalledOnce();
  expect(socket.commands).toHaveLength(4);
  expect(last(socket.commands).command).toMatchObject({ status: "ok", body: { id: 7 } });
});

test.each([
  ["another key runs", "key-2", "ok", 2],
  ["the same key neither runs nor gets the old result", "key-1", "error", 1],
])("with other arguments under a used id, %s", async (_, idempotency_key, status, runs) => {
  const { socket, addNote } = await afterOneRun();
  const history = [a.started(), otherCard(), { ...a.approved("always_allow"), ...other }];
  await socket.receive(reset, a.events(3, ...history), a.ready());
  await socket.reply({ grant: a.grant({ ...other, idempotency_key }) });
  expect(addNote).toHaveBeenCalledTimes(runs);
  expect(last(socket.commands).command).toMatchObject({ status, idempotency_key });
});

test("a running call is not aborted when another call with its id closes", async () => {
  const { socket, addNote } = await afterOneRun(() => new Promise(() => {}));
  await socket.receive(
    reset,
    a.events(3, a.started(), otherCard(), a.closed("declined")),
    a.ready(),
  );
  expect(last(addNote.mock.calls)[1].signal.aborted).toBe(false);
});
