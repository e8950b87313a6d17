// @vitest-environment happy-dom
import { describe, expect, test, vi } from "vitest";
import type { JsonObject } from "../src/json.js";
import type { Tool } from "../src/protocol.js";
import * as a from "./samples.js";
import { last, pass, standInForSockets } from "./socket-stand-in.js";
import {
  about,
  addComment,
  card,
  deleteIssue,
  editIssue,
  getIssue,
  page,
  settle,
  tracker,
} from "./tracker-stand-in.js";

standInForSockets();

const close = (n: number, id = n) => card(n, editIssue, { id, state: "closed" });
const stale = { code: "stale" };

describe("a card", () => {
  test("shows the object, whatever the read's projection, and the names of old and new ids", async () => {
    const move = card(1, editIssue, { id: 1, milestone: 2 });
    const { call } = await page(tracker(), move);
    expect(call(move).preview).toEqual({
      status: "ready",
      name: "Secret 1",
      before: { title: "Secret 1", body: "Text", state: "open", milestone: 1 },
      details: { comments: 0 },
      names: { milestone: { 1: "Release 1", 2: "Release 2" } },
      changedSince: null,
      error: null,
    });
  });

  test("with only lookups has a preview, in which a failed lookup leaves its id", async () => {
    const { tools } = tracker();
    tools.getMilestone.mockImplementation(({ id }) =>
      id === 2 ? { title: "Two" } : Promise.reject(),
    );
    const move = card(1, { ...editIssue, preview: null }, { id: 1, milestone: [2, 3] });
    const { preview } = (await page({ tools }, move)).call(move);
    expect([preview?.status, preview?.names]).toEqual(["ready", { milestone: { 2: "Two" } }]);
  });

  test("does not wait long for a name, and takes it when it comes", async () => {
    const { tools } = tracker();
    tools.getMilestone.mockImplementation(
      () => new Promise((give) => setTimeout(give, 5_000, { title: "Late" })),
    );
    const move = card(1, editIssue, { id: 1, milestone: 1 });
    const { call } = await page({ tools }, move);
    await pass(2_000);
    expect(call(move).preview?.status).toBe("ready");
    await pass(3_000);
    expect(call(move).preview?.names).toEqual({ milestone: { 1: "Late" } });
  });

  test.each<[string, () => unknown, string]>([
    ["404", () => new Response("", { status: 404 }), "missing"],
    ["410", () => new Response("", { status: 410 }), "missing"],
    ["null", () => null, "missing"],
    ["403", () => new Response("", { status: 403 }), "failed"],
    ["a sign-in page", () => "<html><form>", "failed"],
    ["no answer", () => new Promise(() => {}), "failed"],
  ])("whose read gives %s says so, and can be read again", async (_, answer, status) => {
    const { tools } = tracker();
    tools.getIssue.mockImplementationOnce(answer);
    const { client, call } = await page({ tools }, close(1));
    await settle(10_000);
    expect(call(close(1)).preview?.status).toBe(status);
    client.refreshPreview(call(close(1)));
    expect(call(close(1)).preview?.status).toBe("loading");
    await settle();
    expect(call(close(1)).preview?.name).toBe("Secret 1");
  });

  test.each<[string, Record<string, Tool>]>([
    ["is not related", {}],
    ["is a write", { getIssue: { ...getIssue, risk: "write" } }],
    ["moves the page", { getIssue: { ...getIssue, moves_page: true } }],
    ["is not in the registry", { getIssue: { ...getIssue, name: "other" } }],
  ])("has no preview if its tool %s", async (_, related) => {
    const { tools } = tracker();
    const edit = { ...close(1), related };
    const { call, run } = await page({ tools }, edit);
    expect(call(edit).preview).toBeNull();
    expect((await run(edit)).status).toBe("ok");
    expect(tools.getIssue).not.toHaveBeenCalled();
    expect(call(edit).undo).toBeNull();
  });

  test.each([
    ["its route is a DELETE", "DELETE /issues/{id}", "1"],
    ["its id leads to another path", "GET /issues/{id}", "../admin"],
  ])("sends no read if %s", async (_, operation, id) => {
    const request = vi.fn();
    const routes = { tools: { getIssue: { operation, path: ["id"] } } };
    const read = {
      ...getIssue,
      operation: "GET /issues/{id}",
      arguments: { properties: { id: {} } },
    };
    const remove = card(1, deleteIssue, { id }, { related: { getIssue: read } });
    const { call } = await page({ routes, request } as object, remove);
    expect(call(remove).preview?.status).toBe("failed");
    expect(request).not.toHaveBeenCalled();
  });

  test("is read again after an edit, and never once it has closed", async () => {
    const { tools } = tracker();
    const { call, receive } = await page(
      { tools },
      close(1),
      about(a.closed("declined"), close(1)),
      close(2),
    );
    await receive({ ...close(2, 7), revision: 2 });
    expect(tools.getIssue.mock.calls.map(([{ id }]) => id)).toEqual([2, 7]);
    expect([call(close(1)).preview, call(close(2)).preview?.name]).toEqual([null, "Secret 7"]);
  });

  test("takes the app's own preview in place of the manifest's", async () => {
    const { tools } = tracker();
    const previews = {
      editIssue: async ({ id }: { id: number }) => (id === 1 ? { name: "Mine" } : null),
    };
    const { call } = await page({ tools, previews }, close(1), close(2));
    expect([call(close(1)).preview?.name, call(close(2)).preview?.status]).toEqual([
      "Mine",
      "missing",
    ]);
    expect(tools.getIssue).not.toHaveBeenCalled();
  });
});

test("fifty cards make four reads at a time, and look a shared id up once", async () => {
  const { tools, issues } = tracker();
  tools.getIssue.mockImplementation(
    ({ id }) => new Promise((give) => setTimeout(give, 100, issues[id])),
  );
  const cards = Array.from({ length: 50 }, (_, n) =>
    card(n + 1, editIssue, { id: n + 1, milestone: 2 }),
  );
  const { call } = await page({ tools }, ...cards);
  expect(tools.getIssue).toHaveBeenCalledTimes(4);
  await pass(1_300);
  expect(new Set(cards.map((each) => call(each).preview?.status))).toEqual(new Set(["ready"]));
  expect([tools.getIssue.mock.calls.length, tools.getMilestone.mock.calls.length]).toEqual([50, 2]);
});

test("cards about one object share a read", async () => {
  const { tools } = tracker();
  await page({ tools }, close(1), card(2, deleteIssue, { id: 1 }));
  expect(tools.getIssue).toHaveBeenCalledOnce();
});

describe("an approval", () => {
  test.each<JsonObject | null>([{ state: "closed" }, { title: "Other" }, { comments: 3 }, null])(
    "is refused after the change %o, even on a double click, and then taken",
    async (fields) => {
      const { tools, change, issues } = tracker();
      const { client, socket, call, run } = await page({ tools }, close(1));
      if (fields) change(1, fields);
      else delete issues[1];
      const first = client.approve(call(close(1)));
      await settle(200);
      const second = client.approve(call(close(1)));
      await settle(500);
      expect(await Promise.all([first, second])).toMatchObject([stale, stale]);
      expect(socket.commands).toEqual([]);
      expect(call(close(1)).preview?.changedSince).toBe("card");
      expect((await run(close(1))).status).toBe("ok");
    },
  );

  test("is taken after a change that the card did not show", async () => {
    const { tools, change } = tracker();
    const { run } = await page({ tools }, close(1));
    change(1, { body: "Other" });
    expect((await run(close(1))).status).toBe("ok");
  });

  test("of a failed preview is taken, unless the object can now be read", async () => {
    const { tools, issues } = tracker();
    tools.getIssue.mockRejectedValue(new Error("Down"));
    const { client, call, run } = await page({ tools }, close(1), close(2));
    expect((await run(close(1))).status).toBe("ok");
    tools.getIssue.mockReturnValue(issues[2]);
    const refusal = client.approve(call(close(2)));
    await settle(500);
    expect(await refusal).toMatchObject(stale);
  });

  test("names the revision that was shown, though another tab edits it during the read", async () => {
    const { client, socket, call, receive } = await page(tracker(), close(1));
    client.approve(call(close(1)));
    await receive({ ...close(1, 7), revision: 2 });
    expect(last(socket.commands).command).toMatchObject({
      revision: 1,
      shown: { arguments: { id: 1 } },
    });
  });

  test("is not sent if the store is restored during the read", async () => {
    const { client, socket, call } = await page(tracker(), close(1));
    const refusal = client.approve(call(close(1)));
    await socket.receive({ type: "reset" }, a.ready());
    expect([await refusal, socket.commands]).toMatchObject([{ code: "not_open" }, []]);
  });

  test("of many sends nothing if one is stale", async () => {
    const { tools, change } = tracker();
    const { client, socket, call } = await page({ tools }, close(1), close(2), close(3));
    change(2, { state: "closed" });
    const refusal = client.decide({
      approve: [call(close(1)), call(close(2))],
      decline: [call(close(3))],
    });
    await settle(500);
    expect([await refusal, socket.commands]).toMatchObject([stale, []]);
    expect([1, 2].map((n) => call(close(n)).preview?.changedSince)).toEqual([null, "card"]);
  });
});

describe("a queued write", () => {
  test.each(["its page", "the next page"])(
    "is not run by %s if its object has changed",
    async (where) => {
      const { tools, change } = tracker();
      const first = await page({ tools }, close(1), close(2));
      await first.queue(close(1), close(2));
      await first.grant(close(1));
      change(2, { title: "Secret too" });
      const { grant, call, socket } =
        where === "its page" ? first : await page({ tools }, ...first.history);
      await settle(1_000);
      const message = "Not run. Its object has changed since the user approved it.";
      expect(await grant(close(2))).toMatchObject({ status: "error", error: { message } });
      expect(tools.editIssue).toHaveBeenCalledOnce();
      expect(call(close(2))).toMatchObject({
        canRetry: true,
        preview: { name: "Secret too", changedSince: "card" },
      });
      expect(JSON.stringify(socket.sent)).not.toContain("Secret");
    },
  );

  test("is not run by a browser that cannot know what its card showed", async () => {
    const { tools } = tracker();
    const { grant } = await page({ tools }, close(1), about(a.approved(), close(1)));
    await settle(1_000);
    expect((await grant(close(1))).error?.message).toContain("could not check");
    expect(tools.editIssue).not.toHaveBeenCalled();
  });

  const earlierWrites = {
    "an update": () => close(1),
    "a tool with no preview": () => card(1, addComment, { issue: 1 }),
  };

  test.each(Object.entries(earlierWrites))(
    "runs after %s of its step changed its object",
    async (_, write) => {
      const remove = card(2, deleteIssue, { id: 1 });
      const { queue, grant } = await page(tracker(), write(), remove);
      await queue(write(), remove);
      await grant(write());
      expect((await grant(remove)).status).toBe("ok");
    },
  );

  test("is not run if someone else changed its object as well as an earlier write", async () => {
    const { tools, change } = tracker();
    const [comment, remove] = [card(1, addComment, { issue: 1 }), card(2, deleteIssue, { id: 1 })];
    const { queue, grant } = await page({ tools }, comment, remove);
    await queue(comment, remove);
    change(1, { state: "closed" });
    await grant(comment);
    expect((await grant(remove)).status).toBe("error");
  });

  test.each([{}, { previews: { deleteIssue: vi.fn(() => ({ name: "Mine" })) } }])(
    "in a batch costs no reads of the other objects",
    async (options) => {
      const { tools } = tracker();
      const tool = options.previews ? { ...deleteIssue, preview: null } : deleteIssue;
      const cards = [1, 2, 3, 4, 5].map((id) => card(id, tool, { id }));
      const { queue, grant } = await page({ tools, ...options }, ...cards);
      await queue(...cards);
      for (const each of cards) await grant(each);
      expect(tools.deleteIssue).toHaveBeenCalledTimes(5);
      expect(options.previews?.deleteIssue ?? tools.getIssue).toHaveBeenCalledTimes(15);
    },
  );
});

test("a waiting card shows what an earlier write of its step did, and needs only one click", async () => {
  const remove = card(2, deleteIssue, { id: 1 });
  const { call, run } = await page(tracker(), close(1), remove);
  await run(close(1));
  expect(call(remove).preview).toMatchObject({ details: { state: "closed" }, changedSince: null });
  expect((await run(remove)).status).toBe("ok");
});
