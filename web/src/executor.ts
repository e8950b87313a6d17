/** The one place where the app's SDK is called. */

import { faultIn } from "./arguments.js";
import { deeperThan, type Json, type JsonObject, parseOrKeep, utf8 } from "./json.js";
import { type Outcome, outcomeOf } from "./outcome.js";
import {
  type Grant,
  JSON_DEPTH,
  RESULT_BYTES,
  type Shortened,
  sleep,
  type Tool,
} from "./protocol.js";
import { QUERY_TOOL, runQuery } from "./query.js";
import { faultInRoute, lookUp, type Registry, type ToolContext } from "./registry.js";
import { truncateText } from "./results.js";
import type { WholeResults } from "./whole-results.js";

export type Result = { id: string; shortened?: Shortened } & Outcome;

/** The frame and the command that carry a body are levels too. */
const BODY_DEPTH = JSON_DEPTH - 4;
/** How long a result waits for code that is loaded on demand. */
const LOAD_MS = 3_000;

/** Runs a granted call. Never throws. `given` is its arguments with files in place of names. */
export async function execute(
  grant: Grant,
  registry: Registry,
  signal: AbortSignal,
  wholeResults: WholeResults,
  onSuccess?: (whole: Json) => void,
  given = grant.arguments,
): Promise<Result> {
  const { definition } = grant;
  if (definition.name === QUERY_TOOL) {
    // An answer is not kept, so the next query is put to the same result as this one.
    return resultOf(grant, await runQuery(grant.arguments, wholeResults));
  }
  const context = { idempotencyKey: grant.idempotency_key, signal };
  const outcome = await callTool(definition, grant.arguments, registry, context, onSuccess, given);
  const result = await resultOf(grant, outcome, wholeResults);
  if (!definition.links) return result;
  // Links are no reason to lose a result, or to hold it back for long.
  const linked = import("./objects/report.js").then((code) =>
    code.withObjects(result, outcome, grant),
  );
  return (await Promise.race([linked.catch(console.error), sleep(LOAD_MS)])) ?? result;
}

/** Checks a call and makes it, whether it was granted or is a preview's read. Never throws. */
export async function callTool(
  definition: Tool,
  args: JsonObject,
  registry: Registry,
  context: ToolContext,
  onSuccess?: (whole: Json) => void,
  given = args,
): Promise<Outcome> {
  const tool = lookUp(registry, definition.name);
  if (!tool) return refused(`This page has no function for ${definition.name}.`);
  const fault = faultIn(args, definition);
  if (fault) return refused(`The arguments failed the page's check. ${fault}`);
  const cause = faultInRoute(tool, given, definition);
  if (cause) return refused(cause);
  if (context.signal.aborted) return refused("The call was closed before the page could start it.");
  return outcomeOf(() => tool(given, context), definition, context.signal, onSuccess);
}

/** Shortens a body that is over the limit, and keeps the whole of it. */
async function resultOf(
  grant: Grant,
  outcome: Outcome,
  wholeResults?: WholeResults,
): Promise<Result> {
  const id = grant.call;
  if (outcome.status !== "ok") return { id, ...outcome };
  const limit = grant.result_bytes ?? RESULT_BYTES;
  const whole = parsedIfLong(outcome.body, limit);
  const sendable = deeperThan(BODY_DEPTH, whole) ? JSON.stringify(whole) : whole;
  const { body, shortened } = await fitted(sendable, limit);
  if (!shortened) return { id, ...outcome, body };
  const name = (await wholeResults?.keep(whole, shortened.bytes)) ?? null;
  return { id, ...outcome, body, shortened: { ...shortened, name } };
}

async function fitted(body: Json, limit: number): Promise<{ body: Json; shortened?: Shortened }> {
  const text = JSON.stringify(body);
  const bytes = utf8(text).length;
  if (bytes <= limit) return { body };
  const code = await Promise.race([import("./digest.js").catch(console.error), sleep(LOAD_MS)]);
  if (code) return code.shorten(body, limit);
  // The call has run, so a cruder result is better than none.
  const start = truncateText(text, Math.min(limit, RESULT_BYTES));
  return { body: start, shortened: { bytes, fields: {}, name: null } };
}

/** A function may return JSON as text, which can be shortened and queried only once it is parsed. */
function parsedIfLong(body: Json, limit: number): Json {
  if (typeof body !== "string" || !/^\s*[{[]/.test(body) || body === truncateText(body, limit)) {
    return body;
  }
  const parsed = parseOrKeep(body) as Json;
  return deeperThan(BODY_DEPTH, parsed) ? body : parsed;
}

export function notRun({ call }: Grant, cause: string): Result {
  return { id: call, ...refused(cause) };
}

function refused(cause: string): Outcome {
  return { status: "error", error: { status: null, message: truncateText(`Not run. ${cause}`) } };
}
