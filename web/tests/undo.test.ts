// @vitest-environment happy-dom
import { describe, expect, test, vi } from "vitest";
import type { JsonObject } from "../src/json.js";
import { BLANK } from "../src/previews/snapshots.js";
import { removing, restoring } from "../src/previews/undo.js";
import { valueAt } from "../src/previews/values.js";
import type { CallValidated } from "../src/protocol.js";
import { userOf } from "../src/ticket.js";
import { WholeResults } from "../src/whole-results.js";
import * as a from "./samples.js";
import { OPTIONS, pass, standInForSockets, ticketFor } from "./socket-stand-in.js";
import {
  about,
  card,
  createIssue,
  deleteIssue,
  editIssue,
  page,
  takes,
  tracker,
} from "./tracker-stand-in.js";

standInForSockets();

async function afterRename() {
  const api = tracker();
  const rename = card(1, editIssue, { id: 1, title: " Padded " });
  const chat = await page(api, rename);
  await chat.run(rename);
  const propose = async () => (await chat.undo(editIssue, rename))[0] as CallValidated;
  return { ...api, ...chat, rename, propose };
}

test("an undo puts the old value back, and cannot be undone itself", async () => {
  const { client, issues, call, run, rename, propose } = await afterRename();
  expect(call(rename).undo).toBe("available");
  const undo = await propose();
  expect([call(rename).undo, client.state.turns[1]?.action]).toEqual([null, "undo"]);
  expect(call(undo).preview, "the API trimmed the title").toMatchObject({
    name: "Padded",
    changedSince: null,
  });
  await run(undo);
  expect(issues[1]?.title).toBe("Secret 1");
  expect(call(rename)).toMatchObject({ undo: "done", notRestored: [] });
  expect([call(undo).undo, client.state.activity]).toEqual([null, "running"]);
});

test("an undo's card warns of a change since the call", async () => {
  const { change, call, propose } = await afterRename();
  change(1, { body: "Other" });
  expect(call(await propose()).preview?.changedSince).toBe("call");
});

test("an undo that the API accepted and ignored says which values are not back", async () => {
  const { tools, call, run, rename, propose } = await afterRename();
  tools.editIssue.mockReturnValue({});
  const undo = await propose();
  await run(undo);
  expect([call(rename).notRestored, call(undo).notRestored]).toEqual([["title"], ["title"]]);
});

test.each(["declined", "error", "unknown"] as const)(
  "after an undo that ended %s, it is offered again",
  async (status) => {
    const { call, receive, rename, propose } = await afterRename();
    await receive(about(a.closed(status), await propose()));
    expect(call(rename).undo).toBe("available");
  },
);

test("an undo whose success comes late is done", async () => {
  const { call, receive, rename, propose } = await afterRename();
  const undo = await propose();
  await receive(about(a.closed("unknown"), undo), about(a.noted(), undo));
  expect(call(rename).undo).toBe("done");
});

test("an undo that was edited to name another object has not undone the call", async () => {
  const { call, receive, run, rename, propose } = await afterRename();
  const edited = { ...(await propose()), revision: 2, arguments: { id: 2, title: "Secret 1" } };
  await receive(edited);
  await run(edited);
  expect(call(rename)).toMatchObject({ undo: null, notRestored: [] });
});

test("a batch is undone last first, with no warning of its own writes", async () => {
  const { tools, issues } = tracker();
  const renames = [
    card(1, editIssue, { id: 1, title: "B" }),
    card(2, editIssue, { id: 1, title: "C" }),
  ];
  const { call, queue, grant, undo } = await page({ tools }, ...renames);
  await queue(...renames);
  for (const each of renames) await grant(each);
  const undos = await undo(editIssue, ...renames);
  expect(undos.map((each) => [each.arguments.title, call(each).preview?.changedSince])).toEqual([
    ["B", null],
    ["Secret 1", null],
  ]);
  await queue(...undos);
  for (const each of undos) await grant(each);
  expect(issues[1]?.title).toBe("Secret 1");
});

test("a call that was always allowed can be undone, from the app's own preview too", async () => {
  const { tools, issues } = tracker();
  const previews = { editIssue: () => ({ before: { state: issues[1]?.state } }) };
  const close = card(1, editIssue, { id: 1, state: "closed" });
  const { grant, undo } = await page(
    { tools, previews },
    close,
    about(a.approved("always_allow"), close),
  );
  await grant(close);
  expect(await undo(editIssue, close)).toMatchObject([{ arguments: { id: 1, state: "open" } }]);
});

test("a create is undone by the id in its whole response, with a warning if it is in use", async () => {
  const { tools, change } = tracker();
  const create = card(1, createIssue, { title: "New" }, { related: { deleteIssue } });
  const { call, run, undo } = await page({ tools }, create);
  expect((await run(create)).body).toEqual({ title: "New" });
  change(51, { comments: 2 });
  const undos = await undo(deleteIssue, create);
  expect(undos.map(call)).toMatchObject([
    { arguments: { id: 51 }, preview: { changedSince: "call" } },
  ]);
});

test("a create has no undo in a page that cannot delete", async () => {
  const create = card(1, createIssue, { title: "New" });
  const { client, call, run } = await page(
    { tools: { createIssue: tracker().tools.createIssue } },
    create,
  );
  await run(create);
  expect([call(create).undo, await client.undo([call(create)])]).toMatchObject([
    null,
    { code: "not_open" },
  ]);
});

describe("what is remembered", () => {
  test("serves the next page, which reads nothing", async () => {
    const { tools, history, rename } = await afterRename();
    tools.getIssue.mockClear();
    const { call } = await page({ tools }, ...history);
    expect(call(rename)).toMatchObject({ undo: "available", preview: { name: "Secret 1" } });
    expect(tools.getIssue).not.toHaveBeenCalled();
  });

  test.each(["another user", "a day later", "another call with the same id"])(
    "is not there for %s",
    async (which) => {
      const { tools, rename } = await afterRename();
      await pass(1);
      if (which === "a day later") vi.setSystemTime(Date.now() + 24 * 3600_000);
      const ticket = () => ticketFor(which === "another user" ? "other" : "sample");
      const shown = which.includes("id")
        ? { ...rename, expires_at: a.validated().expires_at }
        : rename;
      const { call } = await page({ tools, ticket }, shown, about(a.closed("ok"), shown));
      expect(call(rename)).toMatchObject({ undo: null, preview: null });
    },
  );

  test("cannot be queried, and goes when the conversation is erased", async () => {
    const { client, receive } = await afterRename();
    const store = new WholeResults(
      OPTIONS.url,
      () => userOf(OPTIONS.ticket()),
      client.state.conversation,
    );
    const names = (await store.keys()).map((key) => String(key[4]));
    expect(names).not.toEqual([]);
    for (const name of names) expect(await store.read(name)).toBeUndefined();
    await receive({ type: "conversation.erased" });
    expect(await store.keys()).toEqual([]);
  });
});

const tool = {
  ...editIssue,
  arguments: takes({
    id: { type: "integer" },
    title: { type: "string" },
    size: { type: "integer" },
    due: { type: ["string", "null"] },
    shelf: { type: ["string", "null"], "x-in": "query" },
    tags: { type: "array" },
    issue: { type: "object" },
    notify: {},
  }),
};

test.each<[string, JsonObject, JsonObject, JsonObject, JsonObject | null]>([
  ["a null", { due: "May" }, { due: null }, { due: "May" }, { due: null }],
  ["a list that was null", { tags: [1] }, { tags: null }, { tags: [1] }, { tags: [] }],
  ["an inner field", { issue: { a: 2 } }, { "issue.a": 1 }, { "issue.a": 2 }, { issue: { a: 1 } }],
  [
    "a field that a PUT emptied",
    { size: 2 },
    { size: 1, title: "A" },
    { size: 2, title: "" },
    { size: 1, title: "A" },
  ],
  [
    "a field that moved by itself",
    { title: "B" },
    { size: 1, title: "A" },
    { size: 2, title: "B" },
    { title: "A" },
  ],
  ["no real change", { title: "A " }, { title: "A" }, { title: "A" }, null],
  [
    "an argument with no old value",
    { title: "B", notify: true },
    { title: "A" },
    { title: "B" },
    null,
  ],
  [
    "an inner field with no old value",
    { issue: { a: 2, b: 2 } },
    { "issue.a": 1 },
    { "issue.a": 2 },
    null,
  ],
  [
    "a key that was added",
    { issue: { b: 2 } },
    { issue: { a: 1 } },
    { issue: { a: 1, b: 2 } },
    null,
  ],
  ["a null that the schema refuses", { size: 2 }, { size: null }, { size: 2 }, null],
  ["a null that a query cannot carry", { shelf: "B" }, { shelf: null }, { shelf: "B" }, null],
  ["an integer that is too large", { size: 2 }, { size: "9007199254740993" }, { size: 2 }, null],
  [
    "lost digits",
    { title: "B" },
    { title: "about 1.79e+18 (exact digits lost)" },
    { title: "B" },
    null,
  ],
])("the restore of %s", (_, sent, old, after, expected) => {
  const call = { tool, arguments: { id: 1, ...sent }, related: {} };
  expect(restoring(call, { ...BLANK, before: old }, { ...BLANK, before: after })).toEqual(
    expected && { id: 1, ...expected },
  );
});

test.each(["missing", "failed"] as const)(
  "there is no restore if the object is %s afterwards",
  (status) => {
    const call = { tool, arguments: { id: 1, title: "B" }, related: {} };
    expect(restoring(call, { ...BLANK, before: { title: "A" } }, { ...BLANK, status })).toBeNull();
  },
);

test.each<[JsonObject, string, JsonObject | null]>([
  [{ id: 7 }, "string", { id: "7" }],
  [{ id: "7" }, "integer", { id: 7 }],
  [{ id: "9007199254740993" }, "string", { id: "9007199254740993" }],
  [{ id: "9007199254740993" }, "integer", null],
  [{ id: "about 1.79e+18 (exact digits lost)" }, "string", null],
  [{ id: null }, "null", null],
  [{}, "integer", null],
])("the removal of %o by an id of type %s", (response, type, expected) => {
  const related = { deleteIssue: { ...deleteIssue, arguments: takes({ id: { type } }) } };
  expect(removing({ tool: createIssue, arguments: {}, related }, BLANK, response)).toEqual(
    expected,
  );
});

test.each([
  ["missing", { id: 7 }],
  ["ready", null],
  ["failed", null],
] as const)(
  "the removal of what a write created or replaced, if its preview was %s",
  (status, expected) => {
    const put = { ...createIssue, preview: deleteIssue.preview };
    const call = { tool: put, arguments: {}, related: { deleteIssue } };
    expect(removing(call, { ...BLANK, status }, { id: 7 })).toEqual(expected);
  },
);

test.each<[JsonObject, unknown]>([
  [{ a: [{ b: 1 }, { b: 2 }] }, [1, 2]],
  [{ a: [{ b: 1 }, {}] }, undefined],
  [{ a: null }, null],
  [{ "a.b": 1 }, 1],
  [{ a: "text" }, undefined],
])("the value at a.b in %o", (body, expected) => {
  expect(valueAt(body, "a.b")).toEqual(expected);
});
