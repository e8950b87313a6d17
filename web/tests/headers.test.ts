import { expect, test } from "vitest";
// @ts-expect-error Vite gives the file's text.
import names from "../../tests/rules/headers.json?raw";
import { listedHeaders } from "../src/headers.js";

// The manifest's check is held to the same names.
const { refused, allowed }: Record<"refused" | "allowed", string[]> = JSON.parse(names);
const each = (list: string[]) => Object.fromEntries(list.map((name) => [name, "1"]));
const all = each([...refused, ...allowed].map((name) => name.toLowerCase()));

test.each([[all], [new Headers(all)], [new Map(Object.entries(all))]])(
  "no credential is passed on, even if it is listed",
  (given) => {
    expect(listedHeaders(given, [...refused, ...allowed])).toEqual({ headers: each(allowed) });
  },
);

test("a link keeps its cursor and loses the request's credentials", () => {
  const link = '<https://me:pw@api.test/a?access_token=abc&author=ada&page_token=2>; rel="next"';
  expect(listedHeaders({ link }, ["Link"]).headers?.Link).toBe(
    '<https://api.test/a?access_token=[credential]&author=ada&page_token=2>; rel="next"',
  );
});

test("a header that is absent or too long is left out", () => {
  expect(listedHeaders({ link: "x".repeat(2001) }, ["Link", "ETag"])).toEqual({});
});
