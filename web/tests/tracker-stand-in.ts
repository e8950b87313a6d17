/** A stand-in for an issue tracker's API, and the gateway's side of the calls that change it. */

import { vi } from "vitest";
import type { JsonObject } from "../src/json.js";
import type { ClientOptions } from "../src/options.js";
import "../src/previews/previewer.js";
import type { BrowserEvent, CallValidated, Report, Tool } from "../src/protocol.js";
import { callsIn } from "../src/state.js";
import * as a from "./samples.js";
import { last, online, pass } from "./socket-stand-in.js";

export function takes(properties: JsonObject): JsonObject {
  return { type: "object", properties, additionalProperties: false };
}

const id = { type: "integer" };
const text = { type: "string" };
const ofIssue = { tool: "getIssue", arguments: { id: "id" }, name: "title" };

export const getIssue = a.tool({
  name: "getIssue",
  risk: "read",
  arguments: takes({ id }),
  projection: ["id"],
});
const getMilestone = { ...getIssue, name: "getMilestone" };
export const editIssue = a.tool({
  name: "editIssue",
  arguments: takes({ id, title: text, body: text, state: text, milestone: id, notify: {} }),
  preview: {
    ...ofIssue,
    fields: { title: "title", body: "body", state: "state", milestone: "milestone.id" },
    details: ["comments"],
  },
  lookups: { milestone: { tool: "getMilestone", arguments: { id: "milestone" }, name: "title" } },
  undo: "restore",
});
export const deleteIssue = a.tool({
  name: "deleteIssue",
  risk: "destructive",
  arguments: takes({ id }),
  preview: { ...ofIssue, details: ["state", "comments"] },
});
export const createIssue = a.tool({
  name: "createIssue",
  arguments: takes({ title: text }),
  projection: ["title"],
  undo: { tool: "deleteIssue", from_result: { id: "id" } },
});
export const addComment = a.tool({ name: "addComment", arguments: takes({ issue: id }) });

export function card(
  n: number,
  definition: Tool,
  args: JsonObject,
  change: Partial<CallValidated> = {},
): CallValidated {
  const related = { getIssue, getMilestone, deleteIssue };
  const call = `${change.turn ?? 1}-1-${n}`;
  return a.validated({ call, definition, arguments: args, related, ...change });
}

export function about(
  event: BrowserEvent,
  { turn, call, arguments: args }: CallValidated,
): BrowserEvent {
  return { ...event, turn, call, arguments: args } as BrowserEvent;
}

export async function settle(milliseconds = 0): Promise<void> {
  await vi.dynamicImportSettled();
  await pass(milliseconds);
}

export function tracker() {
  const issues: Record<number, JsonObject> = {};
  for (let id = 1; id <= 50; id++) {
    const fields = { body: "Text", state: "open", milestone: { id: 1 }, comments: 0 };
    issues[id] = { id, title: `Secret ${id}`, ...fields };
  }
  const tools = {
    getIssue: vi.fn(({ id }): unknown =>
      issues[id] ? structuredClone(issues[id]) : new Response("", { status: 404 }),
    ),
    getMilestone: vi.fn(({ id }): unknown => ({ title: `Release ${id}` })),
    editIssue: vi.fn(({ id, title, milestone, notify: _, ...rest }): unknown => {
      const changes = {
        ...(title && { title: title.trim() }),
        ...(milestone && { milestone: { id: milestone } }),
      };
      issues[id] = { ...issues[id], ...rest, ...changes };
      return {};
    }),
    deleteIssue: vi.fn(({ id }): unknown => delete issues[id]),
    createIssue: vi.fn(({ title }): unknown => {
      issues[51] = { id: 51, title, state: "open", comments: 0 };
      return issues[51];
    }),
    addComment: vi.fn(({ issue }): unknown => change(issue, { comments: 1 })),
  };
  const change = (id: number, fields: JsonObject) => {
    issues[id] = { ...issues[id], ...fields };
  };
  return { issues, tools, change };
}

/** A page that is online, with turn 1 started and these events replayed. */
export async function page(options: Partial<ClientOptions>, ...replay: BrowserEvent[]) {
  const { client, socket } = await online(options, a.started(), ...replay);
  await settle();
  const history = [...replay];
  const receive = async (...events: BrowserEvent[]) => {
    history.push(...events);
    await socket.receive(a.events(history.length + 10, ...events));
    await settle();
  };
  const call = (of: CallValidated) =>
    last(callsIn(client.state.turns).filter(({ id }) => id === of.call));

  /** Grants the last command, and closes the call with what the page reports. */
  const grant = async (of: CallValidated): Promise<Report> => {
    const { call, definition, arguments: args } = of;
    await socket.reply({
      grant: a.grant({ call, definition, arguments: args, idempotency_key: call }),
    });
    const report = last(socket.commands).command as Report;
    await socket.reply();
    await receive(about(a.closed(report.status, { error: report.error }), of));
    return report;
  };
  const run = async (of: CallValidated) => {
    client.approve(call(of));
    await settle();
    return grant(of);
  };
  /** Approves them together. The page then claims the first. */
  const queue = async (...cards: CallValidated[]) => {
    client.decide({ approve: cards.map(call) });
    await settle();
    await socket.reply();
    await receive(...cards.map((each) => about(a.approved(), each)));
  };
  /** Answers the page's proposal with turn 2, and resolves to the cards of that. */
  const undo = async (definition: Tool, ...cards: CallValidated[]) => {
    client.undo(cards.map(call));
    const { command } = last(socket.commands);
    if (command.type !== "propose") throw new Error("No undo was proposed.");
    const undos = command.calls.map((each, place) =>
      card(place + 1, definition, each.arguments, { turn: 2, undoes: each.call }),
    );
    await socket.reply();
    await receive(a.ended(), { ...a.started(2), action: "undo" }, ...undos);
    return undos;
  };
  return { client, socket, history, receive, call, grant, run, queue, undo };
}
