/** What the editor makes of a schema and of what is typed. Its controls are tested in Chromium. */

import { afterEach, expect, test, vi } from "vitest";
import { fromLocal, toLocal } from "../src/element/editor/dates.js";
import { type Draft, entryOf } from "../src/element/editor/entries.js";
import { faultsIn, faultsInRefusal } from "../src/element/editor/faults.js";
import { STRINGS } from "../src/element/strings.js";
import type { Json, JsonObject } from "../src/json.js";
import type { Call } from "../src/state.js";
import { tool } from "./samples.js";

afterEach(() => vi.unstubAllEnvs());

function edited(schema: JsonObject, args: JsonObject, drafts: Record<string, Draft> = {}) {
  const call = { tool: tool({ arguments: schema }), arguments: args, preview: null } as Call;
  const form = entryOf(call, { fields: new Map(Object.entries(drafts)) }, STRINGS);
  return { form, faults: Object.fromEntries(faultsIn(form, call.tool, STRINGS)) };
}

const $defs = { Node: { type: "object", properties: { next: { $ref: "#/$defs/Node" } } } };
const only = (size: JsonObject) => ({ type: "object", properties: { size }, $defs });
const chosen = (value: Json): Draft => ({ chosen: { value } });
const text = { type: "string" };

test.each<[JsonObject, Json | undefined, string]>([
  [{ anyOf: [{ type: "integer" }, { type: "null" }] }, null, "number"],
  [{ type: ["string", "null"], format: "date" }, undefined, "date"],
  [{ ...text, format: "date-time" }, "2016-12-31T23:59:60Z", "text"],
  [{ oneOf: [{ const: 1, title: "One" }, { const: 2 }] }, 2, "choice"],
  [{ type: "array", items: { enum: ["a", "b"] } }, ["b"], "choices"],
  [{ type: "array", items: { enum: ["a", "b"] } }, ["b", "b"], "list"],
  [{ allOf: [{ $ref: "#/$defs/Node" }] }, { next: {} }, "group"],
  [{ type: "object", additionalProperties: text }, { a: "b" }, "group"],
  [{ oneOf: [text, { type: "array", items: text }] }, ["a"], "list"],
  [{ type: "object" }, { a: 1 }, "json"],
  [{}, "a\r\nb", "text"],
  [text, "", "text"],
  [{}, undefined, "json"],
])("%j with %j gets a %s input, and is not rewritten", (schema, size, kind) => {
  const args: JsonObject = size === undefined ? {} : { size };
  const { form, faults } = edited(only(schema), args);
  expect([form.children[0]?.kind, form.value, faults]).toEqual([kind, args, {}]);
});

test.each<[JsonObject, Json, string, Json | undefined]>([
  [text, "a\r\nb", "a\nb\nc", "a\r\nb\r\nc"],
  [text, "a", "", undefined],
  [{ type: "number" }, 1, " 2.5 ", 2.5],
  [{ type: "integer" }, 1, "9007199254740991", 9007199254740991],
  [{ type: ["integer", "string"] }, 1, "9007199254740993", "9007199254740993"],
  [{ type: "array" }, [], '["x"]', ["x"]],
])("%j with %j, typed as %j, gives %j", (schema, size, typed, expected) => {
  const { form } = edited(only(schema), { size }, { size: { text: typed } });
  expect(form.value).toEqual({ size: expected });
});

test.each<[JsonObject, string | Draft, string]>([
  [{ type: "number" }, "1,5", "must be a number."],
  [{ type: "number" }, "0x10", "must be a number."],
  [{ type: "integer" }, "1.5", "must be a whole number."],
  [{ type: "integer" }, "9007199254740993", "has too many digits to be sent exactly."],
  [{ type: "object" }, '{"id": 9007199254740993}', "has too many digits to be sent exactly."],
  [{ type: "object" }, "x", "is not valid JSON."],
  [{ type: "number", minimum: 1 }, "0", "must be at least 1."],
  [{ anyOf: [{ type: "null" }, { type: "number", maximum: 1 }] }, "2", "must be at most 1."],
  [{ type: "number", exclusiveMinimum: 1 }, "1", "must be more than 1."],
  [{ type: "number", exclusiveMaximum: 1 }, "1", "must be less than 1."],
  [{ type: "number", multipleOf: 0.5 }, "1.2", "must be a multiple of 0.5."],
  [{ ...text, minLength: 2 }, "a", "needs at least 2 characters."],
  [{ ...text, maxLength: 1 }, "ab", "can have at most 1 character."],
  [{ ...text, pattern: "^[A-Za-z0-9_-]{1,64}$" }, "a/b", "cannot contain “/”."],
  [{ ...text, pattern: "^\\w+$" }, "a b", "cannot contain a space."],
  [{ ...text, pattern: "^\\d{4}$" }, "123", "needs at least 4 characters."],
  [{ ...text, pattern: "^\\d{1,2}$" }, "123", "can have at most 2 characters."],
  [
    { ...text, pattern: "^#[a-f]{3}$", examples: ["#abc"] },
    "red",
    "is not written in the expected way. An example: #abc",
  ],
  [{ ...text, not: { const: "a" } }, "a", "is not allowed as it is now."],
  [{ items: text, minItems: 1 }, chosen([]), "needs at least 1 item."],
  [{ items: text, maxItems: 1 }, chosen(["a", "b"]), "can have at most 1 item."],
  [{ items: text, uniqueItems: true }, chosen(["a", "a"]), "has the same item twice."],
  [{ properties: {}, minProperties: 1 }, chosen({}), "needs at least 1 field filled in."],
  [
    { ...text, "x-in": "path" },
    "../admin",
    "cannot be part of a web address. Check it for stray dots, slashes, spaces, ? and #.",
  ],
])("%j refuses %j: Size %s", (schema, typed, words) => {
  const size = typeof typed === "string" ? { text: typed } : typed;
  expect(edited(only(schema), {}, { size }).faults).toEqual({ "#/size": `Size ${words}` });
});

test.each<[JsonObject, string]>([
  [{ required: ["file"] }, "File is required."],
  [{ dependentRequired: { page: ["file"] } }, "File is required."],
  [{ if: { required: ["page"] }, else: {}, allOf: [{ required: ["file"] }] }, "File is required."],
  [{ anyOf: [{ required: ["file"] }, { required: ["link"] }] }, "Fill in File or Link."],
])("the rule %j points at the field that is missing", (rule, words) => {
  const schema = { properties: { page: text, file: text, link: text }, ...rule };
  expect(edited(schema, { page: "1" }).faults).toEqual({ "#/file": words });
});

test("another form of a union keeps the fields that both have, and names itself", () => {
  const form = (kind: string, own: string) => ({
    properties: { kind: { const: kind }, note: text, [own]: text },
    required: ["kind"],
  });
  const schema = only({ oneOf: [form("card", "number"), form("bank", "iban")] });
  const size = { kind: "card", note: "n", number: "1" };
  const { value } = edited(schema, { size }, { size: { form: 1 } }).form;
  expect(value).toEqual({ size: { kind: "bank", note: "n" } });
});

test.each([
  [
    `'lines[0]["reply to"]' must have the format email. 'lines' must not fit {"a":"b. c"}.`,
    {
      "#/lines/0/reply%20to": "Reply to must be an email address, such as name@example.com.",
      "#/lines": "Lines is not allowed as it is now.",
    },
  ],
  ["'lines[0].x' must match the pattern ^a$.", { "#/lines/0": expect.not.stringContaining("^") }],
  ["The arguments must take at most 65,536 bytes as JSON.", { "#": "This request is too long." }],
])("the server's %j is put in plain words", (reason, expected) => {
  const schema = { properties: { lines: { items: { properties: { "reply to": text } } } } };
  const { form } = edited(schema, { lines: [{ "reply to": "x" }] });
  expect(Object.fromEntries(faultsInRefusal(form, reason, STRINGS))).toEqual(expected);
});

test.each([
  ["2030-07-01T12:00:00Z", "2030-07-01T08:00", "2030-07-01T12:00:00Z"],
  ["2030-01-01T01:00:30.250+05:30", "2029-12-31T14:30:30", "2030-01-01T01:00:30.000+05:30"],
  ["2030-01-01t00:00:00-08:00", "2030-01-01T03:00", "2030-01-01t00:00:00-08:00"],
])("in New York %s shows as %s, and goes back as %s", (sent, shown, back) => {
  vi.stubEnv("TZ", "America/New_York");
  expect([toLocal(sent), fromLocal(shown, sent)]).toEqual([shown, back]);
});
