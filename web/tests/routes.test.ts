import { describe, expect, test, vi } from "vitest";
import { createClient } from "../src/client.js";
import type { Json, JsonObject } from "../src/json.js";
import { registryOf } from "../src/registry.js";
import { type Route, requestFor, routeFault } from "../src/routes.js";
import { tool } from "./samples.js";

const context = { idempotencyKey: "key", signal: new AbortController().signal };

test.each<[string | null, Json, string]>([
  [null, ["a", "b&c"], "?x=a&x=b&c"],
  [null, { a: 1, b: [true, null] }, "?a=1&b=true"],
  [null, null, ""],
  [null, "", "?x="],
  ["comma", [1, 2], "?x=1,2"],
  ["comma", { a: 1, b: 2 }, "?x=a,1,b,2"],
  ["comma", [], ""],
  ["pipe", [1, 2], "?x=1|2"],
  ["tab", [1, 2], "?x=1\t2"],
  ["space", [1, 2], "?x=1+2"],
  ["deep", { a: { b: 1 }, c: [2], d: [{ e: 3 }] }, "?x[a][b]=1&x[c][]=2&x[d][0][e]=3"],
  ["json", { a: [1] }, '?x={"a":[1]}'],
])("the style %s writes %j", (style, x, query) => {
  const route: Route = {
    operation: "GET /a",
    query: ["x"],
    styles: { query: style ? { x: style } : {} },
  };
  expect(decodeURIComponent(requestFor(route, "/api/", { x }).url)).toBe(`/api/a${query}`);
});

test.each<[Partial<Route>, JsonObject, string]>([
  [{}, { x: "release/1.0 é%" }, "/api/a/release%2F1.0%20%C3%A9%25"],
  [{ styles: { path: { x: "slashes" } } }, { x: "a b/%2F" }, "/api/a/a%20b/%252F"],
  [{}, { x: [1, "a,b"] }, "/api/a/1,a%2Cb"],
  [{ defaults: { x: "main" }, base: "" }, {}, "/a/main"],
  [{ operation: "GET /a/{x}?raw#one", query: ["y"] }, { x: 0, y: 1 }, "/api/a/0?raw=&y=1"],
])("the route %j with %j", (change, args, url) => {
  const route = { operation: "GET /a/{x}", path: ["x"], ...change };
  expect(requestFor(route, "/api", args).url).toBe(url);
});

test.each<[Partial<Route>, JsonObject, string | null, string | undefined]>([
  [{ fields: ["a"] }, {}, "{}", "application/json"],
  [{ fields: ["a"] }, { a: null }, '{"a":null}', "application/json"],
  [{ body: "a" }, {}, null, undefined],
  [{ body: "a" }, { a: "12" }, '"12"', "application/json"],
  [{ body: "a", type: "text/plain" }, { a: "12" }, "12", "text/plain"],
])("the body of %j with %j", (change, args, body, type) => {
  const request = requestFor({ operation: "POST /a", ...change }, "", args);
  expect([request.body, request.headers["Content-Type"]]).toEqual([body, type]);
});

describe("a route", () => {
  const route: Route = { operation: "PUT /a/{x}", path: ["x"], query: ["q"], headers: ["h"] };
  const properties = { x: {}, q: { "x-in": "query" }, h: { "x-in": "header" } };
  const fault = (args: JsonObject, changed: JsonObject = {}, operation = route.operation) =>
    routeFault(
      route,
      { x: 1, ...args },
      tool({ operation, arguments: { properties: { ...properties, ...changed } } }),
    );

  test("serves a newer manifest while the call gives nothing new", () => {
    expect(fault({ q: 1, h: "a" }, { added: { "x-in": "query" } })).toBeNull();
  });

  test("refuses what the manifest has added, moved or renamed", () => {
    const faults = [
      fault({ added: 1 }, { added: { "x-in": "query" } }),
      fault({ q: 1 }, { q: {} }),
      fault({ q: 1 }, { q: { "x-in": "query", "x-name": "other" } }),
      fault({}, {}, "GET /a/{x}"),
    ];
    expect(faults).toEqual(faults.map(() => expect.stringContaining("do not match the manifest")));
  });

  test.each<JsonObject>([
    { x: ".." },
    { x: "" },
    { x: "\ud800" },
    { q: { sudo: "admin" } },
    { q: { a: { access_token: "t" } } },
  ])("cannot send %j", (args) => {
    expect(fault(args)).toContain("cannot be sent");
  });
});

test("an entry of `tools` wins, and the registry has the names of both", () => {
  const [request, b] = [vi.fn(), vi.fn()];
  const routes = { tools: { a: { operation: "GET /a" }, b: { operation: "GET /b" } } };
  const registry = registryOf({ routes, request, tools: { a: undefined, b, c: b } });
  expect(Object.keys(registry)).toEqual(["a", "b", "c"]);
  registry.a?.({}, context);
  registry.b?.({}, context);
  expect(request.mock.calls).toEqual([[expect.objectContaining({ url: "/a" }), context]]);
  expect(b).toHaveBeenCalledOnce();
});

test.each([
  [{ routes: { tools: {} } }, "`request` must be"],
  [{ request: vi.fn() }, "`routes` must be"],
  [{ request: vi.fn(), routes: { version: 1, tools: [] } }, "`routes` must be"],
  [{}, "`tools` must be"],
])("the options %j are refused", (options, message) => {
  expect(() => createClient({ url: "/ws", ticket: () => "", ...options } as never)).toThrow(
    message,
  );
});
