/** The pure rules behind what cards and batches show. */

import { expect, test } from "vitest";
import { leavesOf, sharedFields, shownFields } from "../src/element/changes.js";
import { groupsOf } from "../src/element/groups.js";
import { STRINGS } from "../src/element/strings.js";
import { Ticks } from "../src/element/ticks.js";
import { sharedTitle } from "../src/element/titles.js";
import { condensed, type Stretch, wordDiff } from "../src/element/word-diff.js";
import type { JsonObject } from "../src/json.js";
import type { Tool } from "../src/protocol.js";
import type { Call } from "../src/state.js";
import { tool } from "./samples.js";

function call(args: JsonObject, definition: Partial<Tool> = {}, before?: JsonObject): Call {
  const preview = before ? { status: "ready", before, names: {} } : null;
  const shown = { tool: tool({ risk: "write", ...definition }), arguments: args, preview };
  return { id: String(args.id), step: 1, status: "waiting", ...shown } as Call;
}

const kinds = (shown: Call) =>
  leavesOf(shownFields(shown)).map(({ path, kind }) => `${path.join("/")} ${kind}`);

const without = (kind: Stretch["kind"], stretches: Stretch[]) =>
  stretches.flatMap((each) => (each.kind === kind ? [] : each.text)).join("");

test.each<[string, JsonObject[], string | null]>([
  ["Rename to “{name}”", [{}], "Rename to"],
  ["Add {constructor} {tags}", [{ tags: ["a", "b"] }], "Add a, b"],
  ["Say {a}", [{ a: "{b} () $&\n", b: 1 }], "Say {b} () $&"],
  ["Say {a}", [{ a: "😀".repeat(49) }], `Say ${"😀".repeat(48)}…`],
  ["{a}", [{}], null],
  ["Close issue #{id}", [{ id: 1 }, { id: 2 }], "Close issue"],
  ["Move {id} to {to}", [1, 2].map((id) => ({ id, to: "Done" })), "Move … to Done"],
])("the title %j over %j is %j", (title, args, expected) => {
  const calls = args.map((each) => call(each, { title }));
  expect(sharedTitle(calls, [], STRINGS)).toBe(expected);
});

test("a dotted key reaches into an object, unless an argument has that name", () => {
  const before = { "issue.title": "Old" };
  const issue = { title: "New" };
  expect(kinds(call({ issue }, {}, before))).toEqual(["issue/title changed"]);
  expect(kinds(call({ issue, "issue.title": "Old" }, {}, before))).toEqual([
    "issue/title given",
    "issue.title unchanged",
  ]);
});

test("an object that loses a field is compared whole, so that the loss shows", () => {
  expect(kinds(call({ meta: { a: 1 } }, {}, { meta: { a: 1, b: 2 } }))).toEqual(["meta changed"]);
});

test("an argument that differs on one line, or that one line lacks, is not shared", () => {
  const calls = [
    { a: 1, b: 1, c: 1 },
    { a: 1, b: 2, c: 1 },
    { a: 1, b: 1 },
  ] as JsonObject[];
  expect(sharedFields(calls.map((args) => call(args))).map(({ path }) => path)).toEqual([["a"]]);
});

test.each([
  ["aab", ["0", "1", "2"], 0],
  ["aaab", ["012", "3"], 0],
  ["abaa", ["023", "1"], 4],
])("the writes %s are grouped as %j, and %i are numbered", (names, ids, numbered) => {
  const groups = groupsOf([...names].map((name, id) => call({ id }, { name })));
  expect(groups.map(({ calls }) => calls.map(({ id }) => id).join(""))).toEqual(ids);
  expect(groups[0]?.places.size).toBe(numbered);
});

test("a line that comes long after the others is not ticked", () => {
  const ticks = new Ticks();
  ticks.notice(["a"], 10_000);
  ticks.notice(["a", "b"], 11_000);
  ticks.notice(["a", "b", "c"], 15_000);
  expect(["a", "b", "c"].map((line) => ticks.of(line))).toEqual(["ticked", "ticked", "late"]);
});

test.each([
  ["one two three", "one four five three"],
  ["", "new"],
  [" a\r\n", "a\n "],
  ["a b ".repeat(5_000), "c d ".repeat(5_000)],
  ["a".repeat(200_000), "b"],
])("diff %# holds both texts whole, and folds to a few lines", (before, after) => {
  const stretches = wordDiff(before, after);
  expect([without("added", stretches), without("removed", stretches)]).toEqual([before, after]);
  expect(condensed(stretches, 240).stretches.flatMap(({ text }) => [...text]).length).toBeLessThan(
    500,
  );
});

test("a change at the end of a long text shows while it is folded", () => {
  const start = "word ".repeat(1_000);
  const { stretches, hidden } = condensed(wordDiff(`${start}old`, `${start}new`), 240);
  expect(stretches.map(({ text }) => text)).toEqual([`…${"word ".repeat(6)}`, "old", "new"]);
  expect(hidden).toBe(4_970);
});
