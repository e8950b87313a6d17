import { afterEach, beforeEach, expect, test, vi } from "vitest";
// @ts-expect-error Only Vite knows this kind of import.
import shared from "../../tests/rules/objects.json?raw";
import { execute } from "../src/executor.js";
import { encode, type Json, utf8 } from "../src/json.js";
import { REPORTED_BYTES } from "../src/objects/report.js";
import { type Found, OBJECTS_PER_RESULT, objectsIn } from "../src/objects/rules.js";
import { FRAME_BYTES, type LinkRule, MOST_RESULT_BYTES, type Tool } from "../src/protocol.js";
import { WholeResults } from "../src/whole-results.js";
import { grant, tool } from "./samples.js";

const ORIGIN = "https://app.test";
const links = [{ names: ["#{id}", "{name}"], url: "/things/{id}" }];

type Case = Found & {
  name: string;
  rules: LinkRule[];
  response: Json;
  room?: number;
  arguments?: Json;
};

beforeEach(() => void vi.stubGlobal("location", new URL(`${ORIGIN}/some/page`)));
afterEach(() => void vi.unstubAllGlobals());

async function run(body: unknown, change: Partial<Tool> = {}, result_bytes = 4096) {
  const granted = grant({ definition: tool({ links, ...change }), result_bytes });
  const keeper = new WholeResults("", () => "", "a");
  const result = await execute(
    granted,
    { addNote: () => body },
    new AbortController().signal,
    keeper,
  );
  return result as typeof result & Partial<Found>;
}

test.each<Case>(JSON.parse(shared))("as on the server: $name", (each) => {
  const { response, rules, room = REPORTED_BYTES, objects, omitted_names } = each;
  const found = objectsIn(response, rules, ORIGIN, room, each.arguments);
  expect(found).toEqual({ objects, omitted_names });
});

test("objects that the digest left out are reported, up to the limit", async () => {
  const result = await run(Array.from({ length: 1200 }, (_, id) => ({ id })));
  expect(result.shortened).toBeDefined();
  expect(result.objects).toHaveLength(OBJECTS_PER_RESULT);
  expect(result.objects?.at(-1)?.url).toBe(`${ORIGIN}/things/999`);
  expect(result.omitted_names).toHaveLength(1);
});

test("the objects fit in a frame beside the largest result", async () => {
  const rows = Array.from({ length: 5000 }, (_, id) => ({ id, name: `${id} ${'é"'.repeat(50)}` }));
  const result = await run(rows, {}, MOST_RESULT_BYTES);
  expect(result.objects?.length).toBeGreaterThan(100);
  expect(utf8(encode(result)).length).toBeLessThan(FRAME_BYTES - 1000);
});

test("a field that the projection drops is not sent on", async () => {
  const { objects } = await run({ id: 1, name: "Secret" }, { projection: ["id"] });
  expect(objects).toEqual([{ names: ["#1"], url: `${ORIGIN}/things/1`, title: null }]);
});

test("JSON that comes as text is read, and an id whose digits were lost is not used", async () => {
  expect((await run('{"id": 1}')).objects).toHaveLength(1);
  expect((await run({ id: 2 ** 60, name: "Big" })).objects).toEqual([]);
});

test("a result is reported without objects if their code does not load", async () => {
  vi.resetModules();
  vi.doMock("../src/objects/report.js", () => Promise.reject(new Error("Offline")));
  vi.spyOn(console, "error").mockImplementationOnce(() => {});
  const fresh = await import("../src/executor.js");
  const result = await fresh.execute(
    grant({ definition: tool({ links }) }),
    { addNote: () => ({ id: 1 }) },
    new AbortController().signal,
    new WholeResults("", () => "", "a"),
  );
  expect(result).toEqual({ id: "c1", status: "ok", body: { id: 1 } });
});
