/** The one place where the app's SDK is called. */

import { faultIn } from "./arguments.js";
import { deeperThan, type Json } from "./json.js";
import { type CallError, type Grant, JSON_DEPTH } from "./protocol.js";
import { lookUp, type Registry } from "./registry.js";
import { dataOf, errorOf, jsonOf, mayHaveRun } from "./responses.js";
import { project, truncate, truncateText } from "./results.js";

export type Result =
  | { id: string; status: "ok"; body: Json }
  | { id: string; status: "error" | "unknown"; error: CallError };

/** The frame and the command that carry a body are levels too. */
const BODY_DEPTH = JSON_DEPTH - 4;

/** Runs a granted call. Never throws. */
export async function execute(
  grant: Grant,
  registry: Registry,
  signal: AbortSignal,
): Promise<Result> {
  const { call: id, definition } = grant;
  const failed = (error: CallError, status: "error" | "unknown" = "error"): Result => ({
    id,
    status,
    error: { ...error, message: truncateText(error.message) },
  });
  const notRun = (cause: string) => failed({ status: null, message: `Not run. ${cause}` });

  const tool = lookUp(registry, definition.name);
  if (!tool) return notRun(`This page has no function for ${definition.name}.`);
  const fault = faultIn(grant.arguments, definition);
  if (fault) return notRun(`The arguments failed the page's check. ${fault}`);
  if (signal.aborted) return notRun("The call was closed before the page could start it.");

  try {
    const context = { idempotencyKey: grant.idempotency_key, signal };
    const data = await dataOf(await tool(grant.arguments, context));
    return { id, status: "ok", body: bodyOf(data, definition.projection) };
  } catch (thrown) {
    const error = errorOf(thrown);
    // Calling it an error would invite a second write. A read can simply be made again.
    const inDoubt = (definition.risk !== "read" || signal.aborted) && mayHaveRun(error);
    return failed(error, inDoubt ? "unknown" : "error");
  }
}

function bodyOf(data: unknown, projection: string[] | null): Json {
  try {
    const body = project(jsonOf(data), projection);
    return truncate(deeperThan(BODY_DEPTH, body) ? JSON.stringify(body) : body);
  } catch {
    // An error here would invite the model to repeat a call that worked.
    return "The call succeeded, but its result cannot be written as JSON.";
  }
}
