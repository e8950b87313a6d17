/** Which writes the user may propose again. Pure. */

import { hasRoundedInteger } from "./arguments.js";
import { canRun, type Registry } from "./registry.js";
import { type Call, isWrite } from "./state.js";

const RETRIABLE = ["error", "cancelled", "expired", "declined"];

/** No try of a write is offered again while another is open, or once one has or may have worked. */
export function retriable(calls: Call[], registry: Registry): (call: Call) => boolean {
  const firstTries = new Map<string, string>();
  const taken = new Set<string | undefined>();
  for (const { id, undoes, retries, status } of calls) {
    const first = undoes ? `undo ${undoes}` : (firstTries.get(retries ?? id) ?? retries ?? id);
    firstTries.set(id, first);
    if (![...RETRIABLE, "superseded", "rejected"].includes(status)) taken.add(first);
  }
  return (call) =>
    isWrite(call) &&
    RETRIABLE.includes(call.status) &&
    !taken.has(firstTries.get(call.id)) &&
    !hasRoundedInteger(call.arguments) &&
    canRun(registry, call.tool.name);
}
