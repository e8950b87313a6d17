// @vitest-environment happy-dom
import { expect, test, vi } from "vitest";
import * as a from "./samples.js";
import { last, online, pass, standInForSockets } from "./socket-stand-in.js";

standInForSockets();

const tools = { addNote: () => 1 };
const second = { call: "c2" };
const secondApproved = { ...a.approved(), ...second };
const notReady = { refusal: { code: "not_ready", message: "" } };
const twoWrites = () => [a.started(), a.validated(), a.validated(second)];

test("a queued write is claimed once the earlier one has closed, even after a reload", async () => {
  const addNote = vi.fn();
  const { socket } = await online({ tools: { addNote } }, ...twoWrites(), secondApproved);
  await socket.receive(a.events(11, a.approved(), a.released()));
  expect(socket.commands).toEqual([]);
  await socket.receive(a.events(12, a.closed("ok")));
  expect(socket.commands, "the tab that approved it goes first").toEqual([]);
  await pass(1_000);
  expect(socket.commands).toMatchObject([{ command: { type: "claim", call: "c2" } }]);
  await socket.reply({ grant: a.grant(second) });
  expect(addNote).toHaveBeenCalledOnce();
});

test("a read does not wait for a write", async () => {
  const read = a.validated({ ...second, definition: a.tool({ risk: "read" }) });
  const history = [a.started(), a.validated(), read, { ...a.approved("policy"), ...second }];
  const { socket } = await online({ tools }, ...history);
  expect(socket.commands).toMatchObject([{ command: { type: "claim", call: "c2" } }]);
});

test.each(["before", "after"])(
  "a claim that was too early is repeated once for events that come %s its refusal",
  async (when) => {
    const allowed = { ...a.approved("always_allow"), ...second };
    const { socket } = await online({ tools }, a.started(), a.validated(second), allowed);
    const firstIsRejected = a.events(11, a.closed("rejected", { shown: false }));
    if (when === "before") await socket.receive(firstIsRejected);
    await socket.reply(notReady);
    if (when === "after") await socket.receive(firstIsRejected);
    expect(socket.commands).toHaveLength(2);

    await socket.reply(notReady);
    await socket.receive({ type: "pong" }, a.delta("Hi"));
    await pass(10_000);
    expect(socket.commands).toHaveLength(2);
  },
);

test("a claim that a full store refused is repeated later", async () => {
  const { socket } = await online({ tools }, a.started(), a.validated(), a.approved("policy"));
  await socket.reply({ refusal: { code: "store_full", message: "" } });
  expect(socket.commands).toHaveLength(1);
  await pass(5000);
  expect(socket.commands).toHaveLength(2);
});

test("a queued write still runs after the user opens another conversation", async () => {
  const running = [a.approved(), a.released()];
  const { client, socket, call } = await online({ tools }, ...twoWrites(), ...running);
  client.approve(call());
  await socket.reply();
  client.open();
  await socket.receive(a.events(11, secondApproved), a.events(12, a.closed("ok")));
  await socket.reply({ grant: a.grant(second) });
  expect(last(socket.commands).command).toMatchObject({ type: "report", call: "c2", status: "ok" });
  await socket.receive(a.events(13, { ...a.released(), ...second }));
  await socket.reply();
  expect(socket.closed).toBe(true);
});

test("a page without the tool waits for other tabs, and then says that it cannot run it", async () => {
  const { socket } = await online({}, a.started(), a.validated(), a.approved("policy"));
  await pass(999);
  expect(socket.commands).toEqual([]);
  await pass(1);
  await socket.reply({ grant: a.grant() });
  const error = { message: "Not run. This page has no function for addNote." };
  expect(last(socket.commands).command).toMatchObject({ type: "report", status: "error", error });
});

test("a page without the tool leaves a call that another tab took, or that the user approved", async () => {
  const taken = await online({}, a.started(), a.validated(), a.approved("policy"));
  await taken.socket.receive(a.events(11, a.released()));
  const queued = await online({}, a.started(), a.validated(), a.approved("user"));
  await pass(2000);
  expect([...taken.socket.commands, ...queued.socket.commands]).toEqual([]);
});

const move = a.validated({ definition: a.tool({ moves_page: true }) });

test("a hidden tab leaves a move of the page to a visible one at first", async () => {
  vi.spyOn(document, "hidden", "get").mockReturnValue(true);
  const { socket } = await online({ tools }, a.started(), move, a.approved("policy"));
  expect(socket.commands).toEqual([]);
  await pass(1_000);
  expect(socket.commands).toMatchObject([{ command: { type: "claim" } }]);
});

test("a page that a move is unloading claims nothing, unless it turns out to stay", async () => {
  const addNote = () => dispatchEvent(new Event("beforeunload"));
  const { socket } = await online({ tools: { addNote } }, a.started(), move, a.approved("policy"));
  await socket.reply({ grant: a.grant() });
  await socket.reply();
  const approved = { ...a.approved("policy"), ...second };
  await socket.receive(a.events(11, a.closed("ok"), a.validated(second), approved));
  await pass(9_000);
  expect(last(socket.commands).command.type).toBe("report");
  await pass(1_000);
  expect(last(socket.commands).command).toMatchObject({ type: "claim", call: "c2" });
});
