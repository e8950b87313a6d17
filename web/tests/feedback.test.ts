// @vitest-environment happy-dom
import { expect, test } from "vitest";
import * as a from "./samples.js";
import { last, online, standInForSockets } from "./socket-stand-in.js";

standInForSockets();

const answeredTurn = (turn = 1, message?: string) => [
  a.started(turn, message),
  a.answered("Yes.", 1, turn),
  a.ended("completed", turn),
];

test("a rating is sent with its note, and the turn has the latest one", async () => {
  const { client, socket } = await online({}, ...answeredTurn());
  const stored = client.rate(last(client.state.turns), "down", "Wrong sheet");
  await socket.reply();
  expect(await stored).toBeNull();
  const command = { type: "feedback", turn: 1, rating: "down", note: "Wrong sheet" };
  expect(last(socket.commands).command).toEqual(command);

  await socket.receive(a.events(11, a.rated("down", { note: "Wrong sheet" })));
  expect(client.state.turns).toMatchObject([{ rating: "down", note: "Wrong sheet" }]);
  await socket.receive(a.events(12, a.rated(null)));
  expect(client.state.turns).toMatchObject([{ rating: null, note: null }]);
});

test("a turn that is loaded later has its latest rating, which another tab gave", async () => {
  const { client, socket } = await online({}, ...answeredTurn(2), a.rated("down"));
  await socket.receive(a.events(11, a.rated("up", { note: "Right after all" })));
  await socket.receive({ type: "older", older: null, events: [...answeredTurn(), a.rated(null)] });
  expect(client.state.turns[0]).toMatchObject({ rating: "up", note: "Right after all" });
});

test("a rating never lands on the turn that has its number after a restore", async () => {
  const { client, socket } = await online({}, ...answeredTurn());
  const before = last(client.state.turns);
  const unanswered = client.rate(before, "down");
  await socket.receive({ type: "reset" }, a.events(3, ...answeredTurn(1, "other")), a.ready());
  expect(await unanswered).toMatchObject({ code: "not_open" });
  expect(await client.rate(before, "down")).toMatchObject({ code: "not_open" });
  expect(socket.commands).toHaveLength(1);
});
