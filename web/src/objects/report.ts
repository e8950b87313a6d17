/** Adds the app's objects to a result. It is loaded for the first tool that has `links`. */

import type { Result } from "../executor.js";
import { encode, type Json, parseOrKeep, utf8 } from "../json.js";
import type { Outcome } from "../outcome.js";
import type { Grant } from "../protocol.js";
import { type Found, objectsIn } from "./rules.js";

/** For a result's body, headers and objects together. The names of omitted objects fit beside it. */
export const REPORTED_BYTES = 112 * 1024;

/**
 * The outcome's body is whole but projected, so no rule can send on a field that was dropped.
 * Only the gateway knows all of the app's origins, so it drops the objects of other sites.
 */
export function withObjects(
  result: Result,
  outcome: Outcome,
  { definition, arguments: args }: Grant,
): Result & Partial<Found> {
  if (outcome.status !== "ok") return result;
  const whole = parseOrKeep(outcome.body) as Json;
  const room = REPORTED_BYTES - utf8(encode(result)).length;
  const origin = globalThis.location?.origin.replace(/^null$/, "") ?? "";
  return { ...result, ...objectsIn(whole, definition.links ?? [], origin, room, args) };
}
