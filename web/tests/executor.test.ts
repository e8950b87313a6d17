import { describe, expect, test, vi } from "vitest";
import { execute } from "../src/executor.js";
import type { Grant } from "../src/protocol.js";
import { WholeResults } from "../src/whole-results.js";
import { grant, tool } from "./samples.js";

const SECRET = "0123456789-secret-access-token";
const headers = { Authorization: `Bearer ${SECRET}`, "X-Api-Key": SECRET };
const request = () => new Request("https://api.test/", { headers });
const response = (status: number) => new Response(null, { status, headers });
const axios = (status: number, data: unknown) => ({ status, data, headers, config: { headers } });
const axiosError = () =>
  Object.assign(new Error("Denied"), {
    response: axios(403, {}),
    toJSON: () => ({ config: { headers } }),
  });

function run(addNote: () => unknown, change: Partial<Grant> = {}, abort = new AbortController()) {
  return execute(grant(change), { addNote }, abort.signal, new WholeResults("", () => "", "a"));
}

test("the tool gets the grant's arguments, its key and a signal", async () => {
  const addNote = vi.fn(async () => ({ id: 7 }));
  expect(await run(addNote)).toEqual({ id: "c1", status: "ok", body: { id: 7 } });
  const context = { idempotencyKey: "key-1", signal: expect.any(AbortSignal) };
  expect(addNote.mock.calls).toEqual([[{ text: "hello" }, context]]);
});

describe("nothing runs", () => {
  const anything = tool({ arguments: { type: "object" } });
  test.each<[string, Partial<Grant>, string]>([
    ["with a wrong type", { arguments: { text: 1 } }, "#/text"],
    ["with an extra field", { arguments: { other: 1 } }, '"other"'],
    ["with a rounded id", { definition: anything, arguments: { ids: [2 ** 53] } }, "too large"],
    ["with a broken schema", { definition: tool({ arguments: { $ref: "#/no" } }) }, "schema"],
    ["without its tool", { definition: tool({ name: "other" }) }, "no function for other"],
    ["from the prototype", { definition: tool({ name: "toString" }) }, "no function"],
  ])("%s", async (_, change, cause) => {
    const addNote = vi.fn();
    const error = { message: expect.stringContaining(cause) };
    expect(await run(addNote, change)).toMatchObject({ status: "error", error });
    expect(addNote).not.toHaveBeenCalled();
  });
});

test("formats and foreign patterns are left to the server", async () => {
  const properties = { text: { format: "date", pattern: "(?P<any>.*)" }, format: { type: "null" } };
  const definition = tool({ arguments: { properties } });
  expect(await run(() => 1, { definition })).toMatchObject({ status: "ok" });
  const wrong = { definition, arguments: { format: 1 } };
  expect(await run(() => 1, wrong)).toMatchObject({ status: "error" });
});

describe("the body", () => {
  const cycle: Record<string, unknown> = {};
  cycle.self = cycle;
  const deep = `${"[".repeat(40)}${"]".repeat(40)}`;

  test.each<[string, unknown, unknown]>([
    ["nothing", undefined, null],
    ["an empty list", [], []],
    ["an empty string", "", ""],
    ["a date", { at: new Date(0) }, { at: "1970-01-01T00:00:00.000Z" }],
    ["a bigint", { id: 2n ** 64n }, { id: "18446744073709551616" }],
    ["a map of sets", new Map([["a", new Set([1])]]), { a: [1] }],
    ["half a character", { "\ud83d": "a\udc00\\ud800😀" }, { "\ufffd": "a\ufffd\\ud800😀" }],
    ["a cycle", cycle, expect.stringContaining("succeeded")],
    ["deep nesting", JSON.parse(deep), deep],
    ["data that has a status", { status: 500, data: 1 }, { status: 500, data: 1 }],
    ["a Response", Response.json({ id: 7 }, { headers }), { id: 7 }],
    ["a 204", response(204), null],
    ["a raw response", { raw: new Response("text") }, "text"],
    ["{ data, response }", { data: [1], request: request(), response: response(200) }, [1]],
    ["{ data, status, headers }", { data: 1, status: 200, headers: new Headers(headers) }, 1],
    ["an Axios response", axios(200, { id: 7 }), { id: 7 }],
    ["several Axios responses", [axios(200, 1), { second: axios(200, 2) }], [1, { second: 2 }]],
    ["a nested error", { reason: axiosError() }, { reason: { status: 403, message: "Denied" } }],
  ])("of %s", async (_, returned, body) => {
    expect(await run(() => returned)).toEqual({ id: "c1", status: "ok", body });
  });

  test("is projected before it is truncated", async () => {
    const definition = tool({ projection: ["id"] });
    const result = await run(() => ({ id: 7, text: "x".repeat(9000) }), { definition });
    expect(result).toMatchObject({ body: { id: 7 } });
    const long = await run(() => ({ id: "x".repeat(9000) }), { definition });
    expect(long).toMatchObject({ body: { id: expect.stringMatching(/^x+…truncated$/) } });
  });
});

describe("an error keeps only its status and message", () => {
  const thrown = (error: unknown) => () => Promise.reject(error);
  const failure = { error: { detail: "No such note" }, response: response(404) };

  test.each<[string, () => unknown, number | null, string]>([
    ["an Axios error", thrown(axiosError()), 403, "Denied"],
    ["a returned error", axiosError, 403, "Denied"],
    ["a thrown Response", thrown(response(500)), 500, "The server failed."],
    ["a failed Response", () => Response.json({ title: "Gone" }, { status: 410 }), 410, "Gone"],
    ["{ error, response }", () => failure, 404, "No such note"],
    ["{ error, request }", () => ({ error: Error("Down"), request: request() }), null, "Down"],
    ["a failed Axios response", () => axios(422, { message: "Bad" }), 422, "Bad"],
    ["a string", thrown("No"), null, "No"],
    ["nothing", thrown(undefined), null, "The call failed."],
    ["a quoted header", thrown(Error(`Sent ${headers.Authorization}`)), null, "Sent [credential]"],
  ])("%s", async (_, addNote, status, message) => {
    const result = await run(addNote, { definition: tool({ risk: "read" }) });
    expect(result).toEqual({ id: "c1", status: "error", error: { status, message } });
  });
});

test.each([403, 422, 500])("a write that the API answers with %i has failed", async (status) => {
  expect(await run(() => response(status))).toMatchObject({ status: "error" });
});

test("a call that was aborted midway may have run", async () => {
  const abort = new AbortController();
  const addNote = () => {
    abort.abort();
    abort.signal.throwIfAborted();
  };
  expect(await run(addNote, {}, abort)).toMatchObject({ status: "unknown" });
});

test.each<[string, () => unknown]>([
  ["fetch", () => Promise.reject(new TypeError("Failed to fetch"))],
  ["fetch in Safari", () => Promise.reject(new TypeError("Load failed"))],
  ["a timeout", () => Promise.reject(new DOMException("", "TimeoutError"))],
  ["Axios", () => Promise.reject(Object.assign(Error("x"), { code: "ERR_NETWORK" }))],
  ["Angular", () => Promise.reject({ status: 0 })],
  ["a wrapper", () => Promise.reject(Error("x", { cause: new TypeError("NetworkError") }))],
  ["{ error, request }", () => ({ error: new TypeError("Failed to fetch"), request: request() })],
  ["a proxy that gives up", () => response(502)],
  ["a proxy's timeout", () => response(504)],
  ["a body that does not parse", () => Promise.reject(new SyntaxError("Unexpected end"))],
])(
  "no clear response, from %s: a write may have run, and a read has failed",
  async (_, addNote) => {
    expect(await run(addNote)).toMatchObject({ status: "unknown" });
    const read = { definition: tool({ risk: "read" }) };
    expect(await run(addNote, read)).toMatchObject({ status: "error" });
  },
);
