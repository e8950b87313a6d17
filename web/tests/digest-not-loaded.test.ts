import { expect, test, vi } from "vitest";
import { execute } from "../src/executor.js";
import { WholeResults } from "../src/whole-results.js";
import { grant } from "./samples.js";

vi.mock("../src/digest.js", () => Promise.reject(new Error("The network is down.")));

test("a large result is still reported and kept if its code cannot be loaded", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const [notes, kept] = [Array(2_000).fill("note"), new WholeResults("/ws", () => "user", "c")];
  const result = await execute(
    grant(),
    { addNote: () => notes },
    new AbortController().signal,
    kept,
  );
  expect(result).toMatchObject({
    status: "ok",
    body: expect.stringMatching(/^\["note".*…truncated$/),
  });
  expect(await kept.read(result.shortened?.name ?? "")).toEqual(notes);
});
