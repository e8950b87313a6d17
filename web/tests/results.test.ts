import { expect, test } from "vitest";
// @ts-expect-error Vite gives the file's text, in which "__proto__" is a key like any other.
import projections from "../../tests/rules/projections.json?raw";
// @ts-expect-error Likewise.
import shortenings from "../../tests/rules/shortenings.json?raw";
import { shorten } from "../src/digest.js";
import { type Json, utf8 } from "../src/json.js";
import { project } from "../src/results.js";

// The server's rules are held to the same cases.
const cases: [Json, string[] | null, Json][] = JSON.parse(projections);

test.each(cases)("%j projected on %j", (body, paths, expected) => {
  expect(JSON.stringify(project(body, paths))).toBe(JSON.stringify(expected));
});

type Shortening = { name: string; limit: number } & Record<"body" | "shortened" | "fields", Json>;

test.each<Shortening>(JSON.parse(shortenings))("$name", ({ body, limit, shortened, fields }) => {
  const result = shorten(body, limit);
  expect([result.body, result.shortened?.fields ?? null]).toEqual([shortened, fields]);
});

const truncate = (body: Json) => shorten(body, 4096).body;

test("a body of exactly 4,096 bytes is kept", () => {
  expect(truncate("x".repeat(4096))).toBe("x".repeat(4096));
  expect(truncate(["x".repeat(4092)])).toEqual(["x".repeat(4092)]);
  expect(truncate(["x".repeat(4093)])).toEqual([expect.stringMatching(/^x{4000,}…truncated$/)]);
});

test.each([0, 1, 2, 3])("the cut falls between characters, after %i letters", (letters) => {
  const text = truncate("x".repeat(letters) + "😀".repeat(2000)) as string;
  expect(text).toMatch(/^x*😀+…truncated$/u);
  expect(4096 - utf8(text).length).toBe((4 - letters) % 4);
  expect(truncate(text)).toBe(text);
});
