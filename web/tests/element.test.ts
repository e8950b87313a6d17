/** The element's pure parts. How it looks and behaves is tested in Chromium, in tests/browser. */

import { expect, test } from "vitest";
import { readInputs } from "../src/element/editor/inputs.js";
import { fieldsOf } from "../src/element/fields.js";
import { revealed } from "../src/element/invisible.js";
import { STRINGS } from "../src/element/strings.js";
import { markedMarkdown } from "../src/element/unresolved.js";
import type { JsonObject } from "../src/json.js";
import type { Answer, Call } from "../src/state.js";
import { tool } from "./samples.js";

test("labels come from the schema, and no argument is left out", () => {
  const schema = { properties: { due: { title: "Due date" }, sheetId: {}, page_number: {} } };
  const labels = fieldsOf({ extra: 1, constructor: 2 }, schema).map(({ label }) => label);
  expect(labels).toEqual(["Due date", "Sheet id", "Page number", "extra", "constructor"]);
});

test.each<[Record<string, string>, JsonObject | string]>([
  [{}, { text: "a\r\nb", count: 1 }],
  [{ text: "" }, { text: "", count: 1 }],
  [{ count: " 2.5 " }, { text: "a\r\nb", count: 2.5 }],
  [
    { count: "", done: "false" },
    { text: "a\r\nb", done: false },
  ],
  [{ tags: '["x"]' }, { text: "a\r\nb", count: 1, tags: ["x"] }],
  [{ count: "1,5" }, "Count must be a number."],
  [{ tags: "x" }, "Tags is not valid JSON."],
])("typing %j gives %j", (typed, expected) => {
  const properties = { text: {}, count: {}, done: { type: "boolean" }, tags: { type: "array" } };
  const definition = tool({ arguments: { properties, required: ["text"] } });
  const call = { tool: definition, arguments: { text: "a\r\nb", count: 1 } } as unknown as Call;
  expect(readInputs(call, new Map(Object.entries(typed)), STRINGS)).toEqual(expected);
});

test.each([..."\u202e\u2066\u200b\u200d\u00ad\ufeff\u00a0\u2028\u3164\ufe0f\r\0\u{e0041}"])(
  "%j is made visible",
  (character) => {
    expect(revealed(`a${character}b`)).toEqual(["a", expect.any(Object), "b"]);
  },
);

test.each(["two words\n\tand more", "é 漢字 עברית", "❤️ 👩🏽‍🚒"])("%j is left as it is", (text) => {
  expect(revealed(text)).toEqual([text]);
});

test("a citation that leads nowhere is found behind emoji and inserted links", () => {
  const text = "😀 A9 and E1, then A9 or B2.";
  const span = (start: number, text: string) => ({ span: { start, end: start + 2, text } });
  const decoration = {
    markdown: '😀 A9 and [E1](/a\\)A9 "Plan (A9)"), then A9 or B2.',
    links: [{ ...span(9, "E1"), target: "/a)A9" }],
    unresolved: [
      { ...span(18, "A9"), reason: "not_found" },
      { ...span(24, "B2"), reason: "unavailable" },
    ],
  };
  expect(markedMarkdown({ text, decoration } as Answer)).toBe(
    '😀 A9 and [E1](/a\\)A9 "Plan (A9)"), then [A9](sayso:not-found) or B2.',
  );
});
