/** The rules for what the model hears. Real SDKs meet them in `tests/browser/test_sdks.py`. */

import { describe, expect, test, vi } from "vitest";
import { outcomeOf } from "../src/outcome.js";
import type { Tool } from "../src/protocol.js";
import { tool } from "./samples.js";

const PAGE = '<!DOCTYPE html><form><input name="_csrf" value="form-token"></form>';
const READ = { risk: "read" } as const;
const PROJECTED = { projection: ["id"] };

const hear = (run: () => unknown, change: Partial<Tool> = {}) =>
  outcomeOf(run, tool(change), new AbortController().signal);
const typed = (type: string, body: BodyInit, status = 200) =>
  new Response(body, { status, headers: { "Content-Type": type } });
const failure = (status: string, message: unknown, code: number | null = null) => ({
  status,
  error: { status: code, message },
});

async function reasonFor(body: unknown, change: Partial<Tool> = {}) {
  const outcome = await hear(() => Response.json(body, { status: 422 }), change);
  return "error" in outcome ? outcome.error.message : outcome;
}

describe("the API's reason, with or without a projection", () => {
  test.each<[string, unknown, string]>([
    [
      "FastAPI",
      { detail: [{ loc: ["body", "desk"], msg: "Taken", input: { pin: "1234" } }] },
      "body.desk: Taken",
    ],
    [
      "RFC 9457",
      { title: "Invalid", status: 422, errors: [{ detail: "Taken", pointer: "#/desk" }] },
      "Invalid; #/desk: Taken",
    ],
    ["RFC 7807", { "invalid-params": [{ name: "desk", reason: "Taken" }] }, "desk: Taken"],
    [
      "Rails",
      { title: ["is blank"], status: ["is odd"], password: ["is short"] },
      "title: is blank; status: is odd; password: is short",
    ],
    ["Laravel", { message: "Invalid", errors: { desk: ["Taken"] } }, "Invalid; desk: Taken"],
    [
      "Django",
      { non_field_errors: ["Closed"], seats: [{}, { desk: ["Taken"] }] },
      "Closed; seats.desk: Taken",
    ],
    ["one message a field", { errors: { password: "required" } }, "password: required"],
    [
      "JSON:API",
      { errors: [{ status: "422", title: "Taken", source: { pointer: "/data/desk" } }] },
      "/data/desk: Taken",
    ],
    ["GraphQL", { errors: [{ message: "Taken", path: ["book", 0] }] }, "book.0: Taken"],
    [
      "GitHub",
      { message: "Invalid", errors: [{ field: "desk", code: "taken" }] },
      "Invalid; desk: taken",
    ],
    ["NestJS", { message: ["Taken", "Closed"], error: "Bad", path: "/a" }, "Taken; Closed; Bad"],
    ["OAuth", { error: "invalid_scope", error_description: "No" }, "invalid_scope; No"],
    ["a nested error", { error: { message: "Taken", stack: "at a.js" } }, "Taken"],
    ["JSON in a message", { message: '{"detail": "Taken"}' }, "Taken"],
    ["a list", ["Taken"], "Taken"],
    ["text", "Taken\n", "Taken"],
    ["a page in a message", { message: `Upstream said ${PAGE}` }, "Upstream said"],
    ["nothing", {}, "The request is not valid."],
  ])("%s", async (_, body, reason) => {
    expect(await reasonFor(body)).toBe(reason);
    expect(await reasonFor(body, PROJECTED)).toBe(reason);
  });
});

test("a body of no known shape is spelled out, without headers and credentials", async () => {
  const body = { fault: { why: "Taken", desk: 7 }, apiKey: "open sesame", headers: { a: ["b"] } };
  expect(await reasonFor(body)).toBe("fault.why: Taken; fault.desk: 7; apiKey: [credential]");
});

test("a record in a refusal does not get past the projection", async () => {
  const record = { id: 1, title: "Raise", salary: "90k", tags: ["hr"] };
  expect(await reasonFor(record, PROJECTED)).toBe("The request is not valid.");
  expect(await reasonFor({ error: "Stale", details: { record } }, PROJECTED)).toBe("Stale");
  const quoting = () => Promise.reject(Error(`Stale: ${JSON.stringify(record)}`));
  expect(await hear(quoting, PROJECTED)).toEqual(failure("unknown", "Stale:"));
});

test("a reason is bounded, even if its body refers to itself", async () => {
  expect(await reasonFor({ message: "x".repeat(1e6) })).toBe(`${"x".repeat(999)}…`);
  const error: Record<string, unknown> = { status: 409 };
  error.error = error;
  const conflict = failure("error", "It conflicts with the current state.", 409);
  expect(await hear(() => Promise.reject(error))).toEqual(conflict);
});

test.each([
  ["Sent Basic dXNlcjpwYXNzMQ==", "Sent [credential]"],
  ["Bad eyJhbGci.eyJzdWIi.c2ln here", "Bad [credential] here"],
  [`Bad ghp_${"a".repeat(36)}`, "Bad [credential]"],
  ["GET /a?access_token=abc&page=2", "GET /a?access_token=[credential]&page=2"],
  ['Got {"password": "open sesame"}', 'Got {"password": "[credential]"}'],
  ["Unknown token 9f8e7d6c5b4a", "Unknown token [credential]"],
  ["X-Api-Key: 9f8e7d6c5b4a", "X-Api-Key: [credential]"],
  ["Cookie: sid=abc; theme=dark\nwas sent", "Cookie: [credential] was sent"],
  ["No postgres://app:hunter@db/x", "No postgres://[credential]@db/x"],
  ["Bad -----BEGIN PRIVATE KEY-----\nMIIE", "Bad [credential]"],
  ["Basic authentication needs a token scope", "Basic authentication needs a token scope"],
  ["No commit 4b8af1b4b8af1b4b8af1b", "No commit 4b8af1b4b8af1b4b8af1b"],
])("the reason %j is heard as %j", async (message, masked) => {
  expect(await reasonFor({ message })).toBe(masked);
});

describe("a failure with status 200", () => {
  const errors = [{ message: "Denied" }];

  test.each([
    { errors },
    { data: null, errors },
    { data: { pay: null }, errors },
    { ok: false, error: "Denied" },
  ])("%j is no success for a write", async (body) => {
    expect(await hear(() => Response.json(body))).toEqual(failure("unknown", "Denied"));
    expect(await hear(() => body)).toEqual(failure("unknown", "Denied"));
  });

  test("a read fails only if it got no data", async () => {
    expect(await hear(() => ({ data: null, errors }), READ)).toEqual(failure("error", "Denied"));
    for (const body of [{ data: { a: 1 }, errors }, { file: "a.js", errors }, { ok: false }]) {
      expect(await hear(() => body, READ)).toEqual({ status: "ok", body });
    }
  });
});

describe("a web page", () => {
  test.each<[string, () => unknown]>([
    ["as bare text", () => PAGE],
    ["under another type", () => typed("text/plain", PAGE)],
    ["as a fragment", () => typed("text/html", '<div data-csrf="form-token">')],
    [
      "as a Blob",
      () => ({ status: 200, headers: { "content-type": "text/html" }, data: new Blob([PAGE]) }),
    ],
    ["beside a success", () => [Response.json(1), typed("text/html", PAGE)]],
  ])("%s is no success", async (_, run) => {
    expect(await hear(run)).toEqual(failure("unknown", expect.stringContaining("A web page")));
    expect(JSON.stringify(await hear(run, READ))).not.toContain("form-token");
  });

  test("with status 201 is left out of a success", async () => {
    const body = "A web page, which was left out.";
    expect(await hear(() => typed("text/html", PAGE, 201))).toEqual({ status: "ok", body });
  });

  test("is not what Express's plain words or markup inside data are", async () => {
    expect(await hear(() => typed("text/html", "OK"))).toEqual({ status: "ok", body: "OK" });
    const body = { html: PAGE };
    expect(await hear(() => typed("text/html", JSON.stringify(body)))).toEqual({
      status: "ok",
      body,
    });
  });
});

test("only integers that a number cannot hold become strings", async () => {
  const text = String.raw`[9007199254740991, -9007199254740993, 0.12345678901234567, 1e30,
    "a\" 9007199254740993 \\", {"9007199254740993": 123456789012345678901234567890}]`;
  const body = [
    9007199254740991,
    "-9007199254740993",
    0.12345678901234566,
    1e30,
    'a" 9007199254740993 \\',
    { "9007199254740993": "123456789012345678901234567890" },
  ];
  expect(await hear(() => new Response(text))).toEqual({ status: "ok", body });
});

test("data that the app has changed is not replaced by the response's text", async () => {
  const response = new Response('{"id": 1790000000000000123, "salary": 1}');
  const body = { id: "about 1.79000000000000e+18 (exact digits lost)" };
  expect(await hear(() => ({ data: { id: 1.79e18 }, response }))).toEqual({ status: "ok", body });
});

test("a file is described, and its download is cancelled", async () => {
  const cancel = vi.fn();
  const endless = typed("application/pdf", new ReadableStream({ cancel }));
  expect(await hear(() => endless)).toEqual({ status: "ok", body: "A file (application/pdf)." });
  expect(cancel).toHaveBeenCalledOnce();
  const parts = [new Blob(["abc"], { type: "text/csv" }), new Uint8Array(2)];
  const body = ["A file of 3 bytes (text/csv).", "A file of 2 bytes."];
  expect(await hear(() => parts)).toEqual({ status: "ok", body });
});

test("a body that breaks off leaves a write in doubt", async () => {
  const broken = new ReadableStream({ pull: (stream) => stream.error(Error("Reset")) });
  expect(await hear(() => new Response(broken))).toMatchObject({ status: "unknown" });
});

test("one refusal among several requests leaves a write in doubt", async () => {
  const run = () => [Response.json({ id: 1 }), new Response(null, { status: 403 })];
  expect(await hear(run)).toEqual(failure("unknown", "This is not allowed.", 403));
  const body = [{ id: 1 }, { status: 403, message: "This is not allowed." }];
  expect(await hear(run, READ)).toEqual({ status: "ok", body });
});

test("an unread Response inside a thrown error gives the reason", async () => {
  const response = Response.json({ message: "Taken" }, { status: 409 });
  const error = Object.assign(Error("Response returned an error code"), { response });
  expect(await hear(() => Promise.reject(error))).toEqual(failure("error", "Taken", 409));
});
