import { afterEach, describe, expect, test, vi } from "vitest";
import { execute } from "../src/executor.js";
import type { Json } from "../src/json.js";
import { newId } from "../src/protocol.js";
import { search } from "../src/sayso-query.js";
import { WholeResults } from "../src/whole-results.js";
import { grant, tool } from "./samples.js";

const ISSUES: Json = [
  { id: 9, open: true, due: "2030-01-08T09:00:00Z", labels: [{ name: "bug" }] },
  { id: 10, open: true, due: null, labels: [] },
  { id: 100, open: false, due: "2030-01-20T09:00:00Z", labels: [{ name: "bug" }] },
];

afterEach(() => {
  vi.restoreAllMocks();
});

test.each<[string, Json]>([
  ["length([?open && contains(labels[].name, 'bug')])", 1],
  ["[?due>='2030-01-07' && due<'2030-01-14'].{id: id}", [{ id: 9 }]],
  ["[?id > `9`].id", [10, 100]],
  ["[?open == false].id", [100]],
  ["sort_by([?due], &due)[-1:].id", [100]],
  ["max_by([?due], &due).id", 100],
  ["min_by([?due], &due).id", 9],
  ["sort([].id)", [9, 10, 100]],
  ["sum([?id>`0`].id)", 119],
  ["join(', ', [].labels[].name)", "bug, bug"],
  ["[0].due[0:10]", "2030-01-08"],
  ["let $most = max([].id) in [?id == $most].open", [false]],
  ["[0].constructor", null],
])("%s", (query, answer) => {
  expect(search(ISSUES, query)).toEqual(answer);
});

test.each([
  ["[?open ==", "single quotes"],
  ["sort_by(@, &due)", "filter out nulls"],
  ["count(@)", "Unknown function: count()"],
  [Array(60).fill("[@, @]").join(" | "), "too large"],
  [Array(60).fill("to_string([@, @])").join(" | "), "too large"],
  [`'${"x".repeat(99)}' | ${Array(9).fill("join(@, split(@, ''))").join(" | ")}`, "too large"],
  ["pad_left('', `500000000`)", "not available"],
])("%.40s is refused with advice", (query, advice) => {
  expect(() => search(ISSUES, query)).toThrow(advice);
});

test("a loop is stopped before it has filled the memory with copies", () => {
  const copied = vi.spyOn(JSON, "stringify");
  const data = { text: "x".repeat(2 ** 20), rows: Array(500).fill(0) };
  expect(() => search(data, "rows[].to_string($)")).toThrow("too large");
  expect(copied.mock.calls.length).toBeLessThan(40);
});

test("nested loops stop at the deadline", () => {
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now++);
  const loops = `${"length($[?".repeat(40)}id${"])".repeat(40)}`;
  expect(() => search(ISSUES, loops)).toThrow("takes too long");
});

describe("without IndexedDB", () => {
  const rows = Array.from({ length: 900 }, (_, id) => ({ id, secret: "dropped-value" }));
  const { signal } = new AbortController();
  const open = (user = newId(), conversation = "a") =>
    new WholeResults("ws://test", () => user, conversation);
  const ask = (results: WholeResults, query: string, result: unknown) => {
    const args = { query, result } as Record<string, string>;
    const definition = tool({ name: "sayso_query" });
    return execute(grant({ definition, arguments: args }), {}, signal, results);
  };

  test.each([rows, JSON.stringify(rows)].map((body) => [body]))(
    "a query reads all that the projection keeps, and nothing else",
    async (body) => {
      const results = open();
      const definition = tool({ projection: ["id"] });
      const first = await execute(grant({ definition }), { addNote: () => body }, signal, results);
      const name = first.shortened?.name;
      expect(await ask(results, "length(@)", name)).toMatchObject({ body: 900 });
      for (const query of ["@", "[].secret", "[].*", "[].keys(@)", "to_string($[-1])"]) {
        const answer = await ask(results, query, name);
        expect(answer.status).toBe("ok");
        expect(JSON.stringify(answer)).not.toMatch(/secret|dropped/);
      }
      expect((await ask(results, "@", name)).shortened).toMatchObject({ name: null });
    },
  );

  test("a result belongs to one user's one conversation, for a day", async () => {
    const name = (await open("ada").keep([1], 3)) as string;
    expect(await open("ada").read(name)).toEqual([1]);
    expect(await open("ada", "b").has(name)).toBe(false);
    expect(await open("bob").has(name)).toBe(false);

    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 24 * 3600 * 1000);
    const error = { message: expect.stringContaining("call that tool again") };
    expect(await ask(open("ada"), "@", name)).toMatchObject({ status: "error", error });
  });

  test("the oldest results make room, and one that is too large is not kept", async () => {
    const results = open();
    let now = Date.now();
    vi.spyOn(Date, "now").mockImplementation(() => now++);
    const names: string[] = [];
    for (let n = 0; n < 5; n++) names.push((await results.keep(n, 8 * 2 ** 20)) as string);
    const left = await Promise.all(names.map((name) => results.read(name)));
    expect(left).toEqual([undefined, 1, 2, 3, 4]);
    expect(await results.keep(5, 8 * 2 ** 20 + 1)).toBeNull();
  });

  test("a call that ends after its conversation was erased leaves nothing", async () => {
    const results = open();
    await results.delete("a");
    expect(await results.keep([1], 3)).toBeNull();
  });
});
