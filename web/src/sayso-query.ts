/*! Includes @jmespath-community/jmespath, whose source is published under the MPL-2.0. */

/**
 * Evaluates JMESPath within a time and a size. It is built as a file of its own, with the library.
 *
 * A short query can double its value at each step. A worker could be stopped from outside, but a
 * page's Content Security Policy may allow none. So the parsed query is rewritten instead: each
 * step that can loop or grow is wrapped in a function that checks the clock and the value's size.
 */

import { compile, registerFunction, TreeInterpreter, TYPE_ANY } from "@jmespath-community/jmespath";
import { encode, isObject, type Json } from "./json.js";

const TIME_MS = 2_000;
/** In characters and values, counting one that is used twice as two. */
const LARGEST_VALUE = 16 * 2 ** 20;
const LARGEST_ANSWER = 2 ** 20;

const CAN_GROW = /Projection$|^(Function|MultiSelect(List|Hash)|Flatten|Comparator)$/;
/** One call of these can take any time or memory, and none is needed to find an answer. */
const UNBOUNDED = /^(pad_|trim|replace$)/;
const SYNTAX_HINT =
  "Put text in 'single quotes', numbers in `backticks`, and unusual field names in \"double quotes\".";
const TYPE_HINT = "Check the path, and filter out nulls first, as in sort_by([?due], &due).";

type Node = { type: string; [part: string]: unknown };

class TooCostly extends Error {}

let deadline = 0;
/** Characters and items so far. A loop holds all that it has made before its value is checked. */
let made = 0;
let sizes = new WeakMap<object, number>();

/** Throws an error whose message tells the model what to do. */
export function search(data: Json, query: string): Json {
  let hint = SYNTAX_HINT;
  try {
    const tree = rewrite(compile(query, { enable_legacy_literals: true }));
    hint = TYPE_HINT;
    deadline = performance.now() + TIME_MS;
    made = 0;
    const found = TreeInterpreter.search(tree as never, data);
    check(sizeOf(found), LARGEST_ANSWER);
    // By way of JSON, since a field such as `constructor` finds what is not data.
    return JSON.parse(encode([found]))[0];
  } catch (error) {
    if (error instanceof TooCostly) throw error;
    throw new Error(`The query failed: ${(error as Error).message.replace(/\.$/, "")}. ${hint}`);
  } finally {
    // The library holds on to the data that it searched last.
    TreeInterpreter.search({ type: "Current" }, null);
    sizes = new WeakMap();
  }
}

function rewrite(part: unknown): unknown {
  if (Array.isArray(part)) return part.map(rewrite);
  if (!isObject(part) || part.type === "Literal") return part;
  const parts = Object.entries(part).map(([name, inner]) => [name, rewrite(inner)]);
  const node = corrected(Object.fromEntries(parts));
  return CAN_GROW.test(node.type) ? call("checked", node) : node;
}

/** Where the library would give a wrong answer in silence, or cannot be stopped. */
function corrected(node: Node): Node {
  const name = String(node.name);
  if (node.type === "Comparator") {
    const [left, right] = [node.left, node.right].map(literalIfKeyword);
    if (name === "EQ" || name === "NE") return { ...node, left, right };
    // The library orders only numbers, and dates are text.
    const order = call("order", left, right);
    return { ...node, left: order, right: { type: "Literal", value: 0 } };
  }
  if (node.type !== "Function") return node;
  const children = node.children as Node[];
  if (UNBOUNDED.test(name)) throw new TooCostly(`${name}() is not available. Leave it out.`);
  if (name === "join") return call("checked_join", ...children);
  // The library's `sort` orders numbers as text, and its `min_by` and `max_by` ignore text.
  const itself = { type: "ExpressionReference", child: { type: "Current" } };
  if (name === "sort") return call("sort_by", ...children, itself);
  if (name !== "min_by" && name !== "max_by") return node;
  const end = { type: "Index", value: name === "min_by" ? 0 : -1 };
  return { type: "IndexExpression", left: call("sort_by", ...children), right: end };
}

/** In `done == true`, JMESPath takes `true` for the name of a field. */
function literalIfKeyword(operand: unknown): unknown {
  const { type, name } = operand as Node;
  const isKeyword = type === "Field" && /^(true|false|null)$/.test(String(name));
  return isKeyword ? { type: "Literal", value: JSON.parse(String(name)) } : operand;
}

function call(name: string, ...children: unknown[]): Node {
  return { type: "Function", name, children };
}

function sizeOf(value: unknown): number {
  if (typeof value === "string") return value.length + 1;
  if (typeof value !== "object" || value === null) return 1;
  const known = sizes.get(value);
  if (known) return known;
  let size = 1;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else for (const [key, item] of Object.entries(value)) size += key.length + sizeOf(item);
  // Small values are many, and measuring one again costs less than remembering it.
  if (size > 1_000) sizes.set(value, size);
  return size;
}

function check(size: number, largest = LARGEST_VALUE): void {
  if (size > largest) {
    throw new TooCostly("The query builds too large a value. Filter first, and select less.");
  }
  if (performance.now() > deadline) {
    throw new TooCostly("The query takes too long. Filter first, and do not nest loops.");
  }
}

function define(name: string, run: (...args: Json[]) => Json): void {
  const signature = Array.from({ length: run.length }, () => ({ types: [TYPE_ANY] }));
  registerFunction(name, (args) => run(...(args as Json[])), signature, { override: true });
}

define("checked", (value) => {
  if (typeof value === "string" || Array.isArray(value)) made += value.length;
  check(made, 2 * LARGEST_VALUE);
  check(sizeOf(value));
  return value;
});

define("checked_join", (glue, parts) => {
  check(sizeOf(glue) * (Array.isArray(parts) ? parts.length : 0));
  return TreeInterpreter.runtime.callFunction("join", [glue, parts]) as Json;
});

/** Negative, zero or positive, for two numbers or two texts. Null for any other pair. */
define("order", (a, b) => {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return typeof a === "string" && typeof b === "string" ? Number(a > b) - Number(a < b) : null;
});
