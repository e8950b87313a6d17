import { describe, expect, test } from "vitest";
import vectors from "../../tests/validator/path_vectors.json" with { type: "json" };
import { faultIn } from "../src/arguments.js";
import type { JsonObject } from "../src/json.js";
import type { Tool } from "../src/protocol.js";
import { tool } from "./samples.js";

type Group = { about: string; tool: Partial<Tool>; accepted: JsonObject[]; rejected: JsonObject[] };

describe.each(vectors as unknown as Group[])("$about", (group) => {
  test("the page agrees with the validator", () => {
    const fault = (args: JsonObject) => faultIn(args, tool(group.tool));
    expect(group.accepted.filter(fault)).toEqual([]);
    for (const args of group.rejected) {
      expect(fault(args), JSON.stringify(args)).toMatch(/another route|is required/);
    }
  });
});
