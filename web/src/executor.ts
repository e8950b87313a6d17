/** The one place where the app's SDK is called. */

import { faultIn } from "./arguments.js";
import { deeperThan, type Json, parseOrKeep } from "./json.js";
import { type Outcome, outcomeOf } from "./outcome.js";
import { type Grant, JSON_DEPTH, RESULT_BYTES, type Shortened } from "./protocol.js";
import { QUERY_TOOL, runQuery } from "./query.js";
import { lookUp, misfit, type Registry } from "./registry.js";
import { shorten, truncateText } from "./results.js";
import type { WholeResults } from "./whole-results.js";

export type Result = { id: string; shortened?: Shortened } & Outcome;

/** The frame and the command that carry a body are levels too. */
const BODY_DEPTH = JSON_DEPTH - 4;

/** Runs a granted call. Never throws. */
export async function execute(
  grant: Grant,
  registry: Registry,
  signal: AbortSignal,
  wholeResults: WholeResults,
): Promise<Result> {
  const { definition } = grant;
  if (definition.name === QUERY_TOOL) {
    // An answer is not kept, so the next query is put to the same result as this one.
    return resultOf(grant, await runQuery(grant.arguments, wholeResults));
  }
  const tool = lookUp(registry, definition.name);
  if (!tool) return notRun(grant, `This page has no function for ${definition.name}.`);
  const fault = faultIn(grant.arguments, definition);
  if (fault) return notRun(grant, `The arguments failed the page's check. ${fault}`);
  const cause = misfit(tool, grant.arguments, definition);
  if (cause) return notRun(grant, cause);
  if (signal.aborted) return notRun(grant, "The call was closed before the page could start it.");

  const context = { idempotencyKey: grant.idempotency_key, signal };
  const outcome = await outcomeOf(() => tool(grant.arguments, context), definition, signal);
  return resultOf(grant, outcome, wholeResults);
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
  const message = truncateText(`Not run. ${cause}`);
  return { id: call, status: "error", error: { status: null, message } };
}
