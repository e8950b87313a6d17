/** The one place where the app's SDK is called. */

import { faultIn } from "./arguments.js";
import { type Outcome, outcomeOf } from "./outcome.js";
import type { Grant } from "./protocol.js";
import { lookUp, misfit, type Registry } from "./registry.js";
import { truncateText } from "./results.js";

export type Result = { id: string } & Outcome;

/** Runs a granted call. Never throws. */
export async function execute(
  grant: Grant,
  registry: Registry,
  signal: AbortSignal,
): Promise<Result> {
  const { call: id, definition } = grant;
  const tool = lookUp(registry, definition.name);
  if (!tool) return notRun(grant, `This page has no function for ${definition.name}.`);
  const fault = faultIn(grant.arguments, definition);
  if (fault) return notRun(grant, `The arguments failed the page's check. ${fault}`);
  const cause = misfit(tool, grant.arguments, definition);
  if (cause) return notRun(grant, cause);
  if (signal.aborted) return notRun(grant, "The call was closed before the page could start it.");

  const context = { idempotencyKey: grant.idempotency_key, signal };
  return { id, ...(await outcomeOf(() => tool(grant.arguments, context), definition, signal)) };
}

export function notRun({ call }: Grant, cause: string): Result {
  const message = truncateText(`Not run. ${cause}`);
  return { id: call, status: "error", error: { status: null, message } };
}
