// @vitest-environment happy-dom
import { expect, test, vi } from "vitest";
import type { CallClosed, CallValidated } from "../src/protocol.js";
import * as a from "./samples.js";
import { last, pass, sockets, standInForSockets } from "./socket-stand-in.js";
import { about, card, page } from "./tracker-stand-in.js";

standInForSockets();

const tools = { addNote: () => 1 };
const note = (n: number, text = "hello", change = {}) => card(n, a.tool(), { text }, change);
const closed = (each: CallValidated, status: CallClosed["status"], http: number | null = null) => [
  each,
  about(a.closed(status, { error: { status: http, message: "" } }), each),
];

test("a decision of many is one command, and its page claims at once, even before the reply", async () => {
  const { client, socket, call, receive } = await page({ tools }, note(1), note(2));
  client.decide({ approve: [call(note(1))], decline: [call(note(2))] });
  await receive(about(a.approved(), note(1)));
  await socket.reply();
  const shown = { tool: "addNote", arguments: { text: "hello" } };
  expect(socket.commands.map(({ command }) => command)).toMatchObject([
    { type: "decide", approve: [{ call: "1-1-1", revision: 1, shown }], decline: ["1-1-2"] },
    { type: "claim", call: "1-1-1" },
  ]);
});

test("fifty long calls are decided in one frame", async () => {
  const cards = Array.from({ length: 50 }, (_, n) => note(n + 1, "x".repeat(5_000)));
  const { client, socket, call } = await page({ tools }, ...cards);
  client.decide({ approve: cards.map(call) });
  expect(last(socket.commands).command).toMatchObject({
    approve: cards.map(({ call }) => ({ call, shown: null })),
  });
});

test("a page that takes a batch over waits for the approving tab only once", async () => {
  const cards = [note(1), note(2)];
  const { socket, grant } = await page(
    { tools },
    ...cards,
    ...cards.map((each) => about(a.approved(), each)),
  );
  await pass(1_000);
  await grant(note(1));
  expect(last(socket.commands).command).toMatchObject({ type: "claim", call: "1-1-2" });
});

test("writes that did not happen are retried in the order proposed", async () => {
  const statuses = [
    "error",
    "cancelled",
    "expired",
    "declined",
    "ok",
    "unknown",
    "superseded",
  ] as const;
  const read = note(8, "", { definition: a.tool({ risk: "read" }) });
  const events = [
    ...statuses.flatMap((status, n) => closed(note(n + 1), status)),
    ...closed(read, "error"),
  ];
  const { client, socket } = await page({ tools }, ...events);
  const calls = client.state.turns[0]?.calls ?? [];
  expect(calls.filter((each) => each.canRetry).map((each) => each.status)).toEqual(
    statuses.slice(0, 4),
  );
  expect(await client.retry(calls)).toMatchObject({ code: "not_open" });
  client.retry(calls.slice(0, 2).reverse());
  expect(socket.commands).toMatchObject([
    { command: { action: "retry", calls: [{ call: "1-1-1" }, { call: "1-1-2" }] } },
  ]);
});

test.each([
  ["ok", false],
  ["unknown", false],
  ["error", true],
] as const)(
  "after a third try that ended %s, the earlier tries can be retried: %s",
  async (status, expected) => {
    const second = note(1, "", { turn: 2, retries: "1-1-1" });
    const third = note(1, "", { turn: 3, retries: "2-1-1" });
    const tries = [
      ...closed(note(1), "error"),
      a.started(2),
      ...closed(second, "error"),
      a.started(3),
      third,
    ];
    const { call, receive } = await page({ tools }, ...tries);
    expect(call(note(1)).canRetry).toBe(false);
    await receive(about(a.closed(status), third));
    expect([call(note(1)).canRetry, call(second).canRetry]).toEqual([expected, expected]);
  },
);

test("a change of data is announced once, and history is not", async () => {
  const { client, socket, receive } = await page({ tools }, ...closed(note(1), "ok"));
  const listener = vi.fn();
  const stop = client.onDataChange(listener);
  const heard = () => listener.mock.calls.splice(0).map(([call]) => call.id);

  const read = note(2, "", { definition: a.tool({ risk: "read" }) });
  await receive(
    ...closed(read, "ok"),
    ...closed(note(3), "error", 422),
    ...closed(note(4), "declined"),
  );
  await socket.receive({
    type: "older",
    older: null,
    events: [a.started(0), ...closed(note(1, "", { turn: 0 }), "ok")],
  });
  await receive(
    ...closed(note(5), "ok"),
    ...closed(note(6), "error", 500),
    ...closed(note(7), "unknown"),
  );
  await receive(a.answered("Done."));
  expect(heard()).toEqual(["1-1-5", "1-1-6", "1-1-7"]);
  await receive(about(a.noted(), note(7)));
  expect(heard(), "a success that came late").toEqual(["1-1-7"]);

  socket.drop();
  await pass(1_000);
  await last(sockets).receive(a.events(90, ...closed(note(8), "ok")), a.ready());
  expect(heard(), "what closed while the page was offline").toEqual(["1-1-8"]);
  stop();
  await last(sockets).receive(a.events(91, ...closed(note(9), "ok")));
  expect(heard()).toEqual([]);
});
