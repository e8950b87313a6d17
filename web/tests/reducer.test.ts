import { describe, expect, test } from "vitest";
import type { BrowserEvent, ServerFrame } from "../src/protocol.js";
import { emptyView, withFrame } from "../src/view.js";
import * as a from "./samples.js";

const after = (...frames: ServerFrame[]) => frames.reduce(withFrame, emptyView("talk")).state;
const live = (...frames: ServerFrame[]) => after(a.ready(), a.events(1, a.started()), ...frames);
const callAfter = (...events: BrowserEvent[]) =>
  live(a.events(2, a.validated(), ...events)).turns[0]?.calls[0];
const texts = (...frames: ServerFrame[]) =>
  live(...frames).turns[0]?.answers.map(({ text }) => text);

describe("a call", () => {
  test("waits, is approved, runs and gets its result", () => {
    const life = [a.approved(), a.released(), a.closed("ok", { body: { id: 7 } })];
    const statuses = [0, 1, 2, 3].map((count) => callAfter(...life.slice(0, count))?.status);
    expect(statuses).toEqual(["waiting", "approved", "running", "ok"]);
    expect(callAfter(...life)).toMatchObject({ body: { id: 7 }, approvedBy: "user" });
  });

  test("keeps the reason for which it was declined", () => {
    const call = callAfter(a.declined("Too early"), a.closed("declined"));
    expect(call).toMatchObject({ status: "declined", declineReason: "Too early" });
  });

  test("keeps its error", () => {
    const error = { status: 403, message: "Forbidden" };
    const call = callAfter(a.approved(), a.released(), a.closed("error", { error }));
    expect(call).toMatchObject({ status: "error", error });
  });

  test("stays unknown when its result comes late", () => {
    const call = callAfter(a.approved(), a.released(), a.closed("unknown"), a.noted());
    expect(call).toMatchObject({ status: "unknown", lateResult: { body: { id: 7 } } });
  });

  test("takes the place in which it was proposed, whenever its verdict comes", () => {
    const verdicts = ["1-1-10", "1-1-2", "1-1-1"].map((call) => a.validated({ call }));
    const ids = live(a.events(2, ...verdicts)).turns[0]?.calls.map(({ id }) => id);
    expect(ids).toEqual(["1-1-1", "1-1-2", "1-1-10"]);
  });

  test("is replaced in place by a valid edit", () => {
    const edit = a.validated({ revision: 2, arguments: { text: "new" } });
    const state = live(a.events(2, a.validated(), a.validated({ call: "c2" }), edit));
    expect(state.turns[0]?.calls).toMatchObject([{ arguments: { text: "new" } }, { id: "c2" }]);
  });
});

describe("streamed text", () => {
  test.each<[string, ServerFrame[], string[]]>([
    ["joins up", [a.delta("Hel"), a.delta("lo", 3)], ["Hello"]],
    ["ignores repeats", [a.delta("Hel"), a.delta("Hel"), a.delta("ello", 1)], ["Hello"]],
    ["counts code points", [a.delta("😀😀"), a.delta("😀!", 1)], ["😀😀!"]],
    ["stops at a gap", [a.delta("He"), a.delta("o", 4)], ["He"]],
    ["fills a gap", [a.delta("lo", 3), a.delta("Hel")], ["Hello"]],
    ["restarts on a new attempt", [a.delta("One"), a.delta("Two", 0, { attempt: 2 })], ["Two"]],
    ["ignores an old attempt", [a.delta("Two", 0, { attempt: 2 }), a.delta("One!")], ["Two"]],
    ["yields to the answer", [a.delta("x"), a.events(2, a.answered("y")), a.delta("z", 1)], ["y"]],
    ["goes with a failed turn", [a.delta("x"), a.events(2, a.ended("failed"))], []],
    ["stays in a stopped turn", [a.delta("x"), a.events(2, a.ended("stopped"))], ["x"]],
    ["goes if its retry only made a call", [a.delta("x"), a.events(2, a.validated())], []],
  ])("%s", (_, frames, expected) => {
    expect(texts(...frames)).toEqual(expected);
  });

  test("may overtake the start of its turn", () => {
    const state = after(a.ready(), a.delta("Hi"), a.events(1, a.started()));
    expect(state.turns[0]?.answers).toMatchObject([{ text: "Hi", complete: false }]);
  });
});

test.each<[string, ServerFrame[]]>([
  ["thinking", []],
  ["writing", [a.delta("Hi")]],
  ["waiting", [a.events(2, a.validated())]],
  ["running", [a.events(2, a.validated(), a.approved(), a.released())]],
  ["thinking", [a.events(2, a.answered("Wait."), a.validated(), a.closed("ok"))]],
  ["idle", [a.events(2, a.ended())]],
])("the activity is %s", (activity, frames) => {
  expect(live(...frames).activity).toBe(activity);
});

test("a wait for the model replaces the failed text, and lasts until the next attempt", () => {
  const waiting = [a.delta("Half"), a.delta("", 0, { attempt: 2, waiting: true })];
  expect(live(...waiting)).toMatchObject({ activity: "thinking", waitingForModel: true });
  expect(texts(...waiting)).toEqual([]);
  const endings = [
    a.delta("", 0, { attempt: 2 }),
    a.events(2, a.validated()),
    a.events(2, a.ended()),
    a.events(2, a.ended(), { ...a.started(), turn: 2 }),
  ];
  for (const end of endings) expect(live(...waiting, end).waitingForModel).toBe(false);
});

test("a replay shows only once it is whole", () => {
  expect(after(a.events(1, a.started())).turns).toEqual([]);
  expect(after(a.events(1, a.started()), a.ready()).turns).toHaveLength(1);
});

test("older turns get the links and notes that were sent before them", () => {
  const older = [a.started(1), a.answered("A1"), a.validated(), a.closed("unknown"), a.ended()];
  const state = after(
    a.events(9, a.started(2), a.decorated("[A1](/a)"), a.noted(), a.allowance(false)),
    a.ready({ older: 5 }),
    { type: "older", events: [...older, a.allowance(true)], older: null },
  );
  expect(state.turns.map(({ number }) => number)).toEqual([1, 2]);
  expect(state.turns[0]?.answers[0]?.decoration?.markdown).toBe("[A1](/a)");
  expect(state.turns[0]?.calls[0]?.lateResult?.status).toBe("ok");
  expect(state).toMatchObject({ older: "none", allowedTools: [] });
});

test("a reconnect does not forget that there are older turns", () => {
  const state = after(a.events(9, a.started(2)), a.ready({ older: 5 }), a.ready());
  expect(state.older).toBe("available");
});

test("frames and events of a later release change nothing", () => {
  const event = { type: "turn.rated", turn: 1 } as never;
  expect(live({ type: "gossip" } as never, a.events(2, event))).toEqual(live());
});
