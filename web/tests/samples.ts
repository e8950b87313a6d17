/** Frames and events as the server sends them, with defaults for what a test does not care about. */

import type { JsonObject } from "../src/json.js";
import type * as wire from "../src/protocol.js";

const user = { issuer: "app", subject: "sample" };
const usage = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };
const context = { project: null, file: null, page: null, details: {} };

const inOneMinute = () => new Date(Date.now() + 60_000).toISOString();

export function tool(change: Partial<wire.Tool> = {}): wire.Tool {
  const schema: JsonObject = {
    type: "object",
    properties: { text: { type: "string" } },
    additionalProperties: false,
  };
  const base = { name: "addNote", description: "Adds a note.", arguments: schema };
  return { ...base, risk: "write", projection: null, ...change };
}

export function grant(change: Partial<wire.Grant> = {}): wire.Grant {
  const base = { call: "c1", definition: tool(), arguments: { text: "hello" } };
  return {
    ...base,
    idempotency_key: "key-1",
    deadline: inOneMinute(),
    seconds_left: null,
    ...change,
  };
}

export function started(turn = 1, message = `m${turn}`): wire.TurnStarted {
  return {
    type: "turn.started",
    turn,
    message,
    user,
    text: `Question ${turn}`,
    context,
    setup: "",
  };
}

export function ended(outcome: wire.TurnEnded["outcome"] = "completed", turn = 1): wire.TurnEnded {
  return { type: "turn.ended", turn, outcome, problem: null, usage };
}

export function answered(text: string, step = 1, turn = 1): wire.AnswerCompleted {
  return { type: "answer.completed", turn, step, text, context };
}

export function decorated(markdown: string, step = 1, turn = 1): wire.AnswerDecorated {
  const found = { links: [], unresolved: [], skipped: null, duration_ms: 0, usage: null };
  return { type: "answer.decorated", turn, step, markdown, ...found };
}

export function validated(change: Partial<wire.CallValidated> = {}): wire.CallValidated {
  const place = { turn: 1, step: 1, call: "c1", revision: 1 };
  const card = { definition: tool(), arguments: { text: "hello" }, expires_at: inOneMinute() };
  return { type: "call.validated", ...place, ...card, can_always_allow: false, ...change };
}

const call = { turn: 1, call: "c1", tool: "addNote" };

export function approved(by: wire.CallApproved["by"] = "user"): wire.CallApproved {
  return { type: "call.approved", ...call, arguments: { text: "hello" }, user, by };
}

export function declined(reason: string | null = null): wire.CallDeclined {
  return { type: "call.declined", ...call, user, reason };
}

export function released(): wire.CallReleased {
  return {
    type: "call.released",
    ...call,
    idempotency_key: "key-1",
    claimant: null,
    deadline: inOneMinute(),
  };
}

export function closed(
  status: wire.CallClosed["status"],
  change: Partial<wire.CallClosed> = {},
): wire.CallClosed {
  return { type: "call.closed", ...call, status, body: null, error: null, shown: true, ...change };
}

export function noted(): wire.CallNoted {
  return { type: "call.noted", ...call, status: "ok", body: { id: 7 }, error: null };
}

export function allowance(allowed: boolean): wire.AllowanceChanged {
  return { type: "allowance.changed", user, tool: "addNote", allowed, fingerprint: "" };
}

export function rated(
  rating: wire.FeedbackGiven["rating"],
  change: Partial<wire.FeedbackGiven> = {},
): wire.FeedbackGiven {
  return { type: "feedback.given", turn: 1, user, rating, ...change };
}

export function delta(text: string, offset = 0, change: Partial<wire.Delta> = {}): wire.Delta {
  return { type: "delta", turn: 1, step: 1, attempt: 1, offset, text, ...change };
}

export function events(cursor: number, ...events: wire.BrowserEvent[]): wire.Events {
  return { type: "events", cursor, mark: null, events };
}

export function ready(change: Partial<wire.Ready> = {}): wire.Ready {
  const time = new Date().toISOString();
  return { type: "ready", renew_in: 3600, older: null, allowed_tools: [], time, ...change };
}
