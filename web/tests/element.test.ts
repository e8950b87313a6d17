/** The element's pure parts. How it looks and behaves is tested in Chromium, in tests/browser. */

import { expect, test } from "vitest";
import { fieldsOf } from "../src/element/fields.js";
import { revealed } from "../src/element/invisible.js";
import { withoutUnfinishedUrl } from "../src/element/markdown.js";
import { markedMarkdown } from "../src/element/unresolved.js";
import type { Answer } from "../src/state.js";

test("labels come from the schema, and no argument is left out", () => {
  const schema = { properties: { due: { title: "Due date" }, sheetId: {}, page_number: {} } };
  const labels = fieldsOf({ extra: 1, constructor: 2 }, schema).map(({ label }) => label);
  expect(labels).toEqual(["Due date", "Sheet id", "Page number", "extra", "constructor"]);
});

test.each([..."\u202e\u2066\u200b\u200d\u00ad\ufeff\u200c\u200f\u2028\u3164\ufe0f\r\0\u{e0041}"])(
  "%j is made visible",
  (character) => {
    expect(revealed(`a${character}b`)).toEqual(["a", expect.any(Object), "b"]);
  },
);

test.each([
  "two words\n\tand more\r\n",
  "é 漢字 עברית",
  "❤️ 👩🏽‍🚒 1\ufe0f\u20e3 #\ufe0f\u20e3 ☎\ufe0e",
  "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
  "می\u200cخواهم",
  "क्\u200dष",
  "12\u00a0kg, 1\u202f000\u00a0€, 山田\u3000太郎",
  "שלום\u200f!",
  "葛\u{e0100}城",
])("%j is left as it is", (text) => {
  expect(revealed(text)).toEqual([text]);
});

test.each([
  ["a space that cannot be seen at the end", "admin\u00a0"],
  ["a run of half spaces", "می\u200c\u200cخواهم"],
  ["a half space at the end of a word", "می\u200c"],
  ["a mark that reorders digits", "12\u200f 34"],
  ["a message in a made-up flag", "🏴\u{e0068}\u{e0069}\u{e007f}"],
  ["a second selector after an emoji", "❤\ufe0f\ufe0f"],
])("%s is made visible", (_, text) => {
  expect(revealed(text).length).toBeGreaterThan(1);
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

test.each([
  ["See https://app.test/1", "See "],
  ["See https://app.test/1.", "See "],
  ["See https://app.test/1 ", "See https://app.test/1 "],
  ["See [it](https://app.test/1", "See [it]("],
  ["See [it](https://app.test/1).", "See [it](https://app.test/1)."],
  ["见<https://app.test/1>和https://app.test/2", "见<https://app.test/1>和"],
  ["[it][1]\n\n[1]: /notes/1", "[it][1]\n\n[1]: "],
  ["[it][1]\n\n[1]:/notes/1", "[it][1]\n\n[1]:"],
])("while %j streams, %j is shown", (text, shown) => {
  expect(withoutUnfinishedUrl(text)).toBe(shown);
});
