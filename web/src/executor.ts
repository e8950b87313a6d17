/** The one place where the app's SDK is called. */

import { faultIn } from "./arguments.js";
import { deeperThan, type Json, type JsonObject, parseOrKeep } from "./json.js";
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
import { lookUp, misfit, type Registry, type ToolContext } from "./registry.js";
import { shorten, truncateText } from "./results.js";
import type { WholeResults } from "./whole-results.js";

export type Result = { id: string; shortened?: Shortened } & Outcome;

/** The frame and the command that carry a body are levels too. */
const BODY_DEPTH = JSON_DEPTH - 4;
const LINKS_MS = 3_000;

/** Runs a granted call. Never throws. */
export async function execute(
  grant: Grant,
  registry: Registry,
  signal: AbortSignal,
  wholeResults: WholeResults,
  onSuccess?: (whole: Json) => void,
): Promise<Result> {
  const { definition } = grant;
  if (definition.name === QUERY_TOOL) {
    // An answer is not kept, so the next query is put to the same result as this one.
    return resultOf(grant, await runQuery(grant.arguments, wholeResults));
  }
  const context = { idempotencyKey: grant.idempotency_key, signal };
  const outcome = await callTool(definition, grant.arguments, registry, context, onSuccess);
  const result = await resultOf(grant, outcome, wholeResults);
  if (!definition.links) return result;
  // Links are no reason to lose a result, or to hold it back for long.
  const linked = import("./objects/report.js").then((code) =>
    code.withObjects(result, outcome, grant),
  );
  return (await Promise.race([linked.catch(console.error), sleep(LINKS_MS)])) ?? result;
}

/** Checks a call and makes it, whether it was granted or is a preview's read. Never throws. */
export async function callTool(
  definition: Tool,
  args: JsonObject,
  registry: Registry,
  context: ToolContext,
  onSuccess?: (whole: Json) => void,
): Promise<Outcome> {
  const tool = lookUp(registry, definition.name);
  if (!tool) return refused(`This page has no function for ${definition.name}.`);
  const fault = faultIn(args, definition);
  if (fault) return refused(`The arguments failed the page's check. ${fault}`);
  const cause = misfit(tool, args, definition);
  if (cause) return refused(cause);
  if (context.signal.aborted) return refused("The call was closed before the page could start it.");
  return outcomeOf(() => tool(args, context), definition, context.signal, onSuccess);
}

/** Shortens a body that is over the limit, and keeps the whole of it. */
async function resultOf(grant: Grant, outcome: Outcome, keeper?: WholeResults): Promise<Result> {
  const id = grant.call;
  if (outcome.status !== "ok") return { id, ...outcome };
  const limit = grant.result_bytes ?? RESULT_BYTES;
  const whole = parsedIfLong(outcome.body, limit);
  const { body, shortened } = shorten(
    deeperThan(BODY_DEPTH, whole) ? JSON.stringify(whole) : whole,
    limit,
  );
  if (!shortened) return { id, ...outcome, body };
  const name = (await keeper?.keep(whole, shortened.bytes)) ?? null;
  return { id, ...outcome, body, shortened: { ...shortened, name } };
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
