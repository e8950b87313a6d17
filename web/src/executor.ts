/** The one place where the app's SDK is called. */

import { faultIn } from "./arguments.js";
import { type Outcome, outcomeOf } from "./outcome.js";
import type { Grant } from "./protocol.js";
import { lookUp, type Registry } from "./registry.js";
import { truncateText } from "./results.js";

export type Result = { id: string } & Outcome;

/** Runs a granted call. Never throws. */
export async function execute(
  grant: Grant,
  registry: Registry,
  signal: AbortSignal,
): Promise<Result> {
  const { call: id, definition } = grant;
  const notRun = (cause: string): Result => ({
    id,
    status: "error",
    error: { status: null, message: truncateText(`Not run. ${cause}`) },
  });

  const tool = lookUp(registry, definition.name);
  if (!tool) return notRun(`This page has no function for ${definition.name}.`);
  const fault = faultIn(grant.arguments, definition);
  if (fault) return notRun(`The arguments failed the page's check. ${fault}`);
  if (signal.aborted) return notRun("The call was closed before the page could start it.");

  const context = { idempotencyKey: grant.idempotency_key, signal };
  return { id, ...(await outcomeOf(() => tool(grant.arguments, context), definition, signal)) };
}
