/** What a chat shows. Each change makes a new object, and unchanged parts keep their identity. */

import type { Json, JsonObject } from "./json.js";
import type {
  AnswerDecorated,
  Attachment,
  CallApproved,
  CallClosed,
  CallError,
  Listing,
  Problem,
  Tool,
  TurnEnded,
} from "./protocol.js";

export interface ChatState {
  /** Empty until the client has started. */
  readonly conversation: string;
  /** Differs from one signed-in user to the next. Empty until the app has given a ticket. */
  readonly user: string;
  /** This conversation took the place of one that was deleted, and not by this page. */
  readonly replacesErased: boolean;
  /** Whether the operator lets users attach files. */
  readonly takesFiles: boolean;
  /** `failed` follows several tries, and more are made unless the page's origin was refused. */
  readonly connection: "connecting" | "online" | "reconnecting" | "failed";
  /** Why the connection is down, if that is known. */
  readonly problem: Problem | null;
  /** While it is down: the `type` of each command that will be sent when it is back. */
  readonly queued: readonly string[];
  readonly activity: "idle" | "thinking" | "writing" | "waiting" | "running";
  /** While `thinking`: the model is busy or failing, and will be asked again after a pause. */
  readonly waitingForModel: boolean;
  readonly turns: readonly Turn[];
  /** Messages from this page that are not turns yet. */
  readonly sending: readonly Sending[];
  readonly older: "none" | "available" | "loading";
  /** The tools that have "always allow". */
  readonly allowedTools: readonly string[];
  /** The user's conversations by last activity, once `listConversations` has been answered. */
  readonly conversations: readonly Listing[] | null;
  /** Whether a higher limit would list more of them. */
  readonly moreConversations: boolean;
}

export interface Sending {
  readonly id: string;
  readonly text: string;
  readonly files?: readonly File[];
  /** How many bytes of the files, taken in order, the server has. */
  readonly uploaded?: number;
}

export interface Turn {
  readonly number: number;
  /** The id that the message had in `sending`. */
  readonly id: string;
  /** The user's message. */
  readonly text: string;
  readonly files: readonly Attachment[];
  /** Once it has ended, the names of the files that its model could not read. */
  readonly unread: readonly string[];
  /** Set if the calls are the user's own, and no model takes part. `text` is then no message. */
  readonly action: "undo" | "retry" | null;
  /** At most one for each step. A step's answer comes before its calls. */
  readonly answers: readonly Answer[];
  /** In the order proposed, which is the order in which a step's writes run. */
  readonly calls: readonly Call[];
  /** Null while the turn is open. */
  readonly outcome: TurnEnded["outcome"] | null;
  readonly problem: Problem | null;
  /** The user's thumbs up or down, and what they wrote with it. */
  readonly rating: "up" | "down" | null;
  readonly note: string | null;
}

export interface Answer {
  readonly step: number;
  /** Markdown, as the model wrote it. */
  readonly text: string;
  readonly complete: boolean;
  readonly decoration: Pick<AnswerDecorated, "markdown" | "links" | "unresolved"> | null;
}

export interface Call {
  readonly id: string;
  readonly step: number;
  readonly revision: number;
  readonly tool: Tool;
  readonly arguments: JsonObject;
  /** The files that the arguments name. */
  readonly files: readonly Attachment[];
  readonly expiresAt: string;
  readonly canAlwaysAllow: boolean;
  /** A write stays `approved` while an earlier write of its step is open. */
  readonly status: "waiting" | "approved" | "running" | CallClosed["status"];
  readonly approvedBy: CallApproved["by"] | null;
  readonly body: Json;
  readonly error: CallError | null;
  readonly declineReason: string | null;
  /** Why the latest edit was not taken. */
  readonly editProblem: Problem | null;
  /** A result that came after the call had closed as `unknown`. */
  readonly lateResult: { status: "ok" | "error"; body: Json; error: CallError | null } | null;
  /** The tools that the preview, the lookups and the undo name, if this user may call them. */
  readonly related: Readonly<Record<string, Tool>>;
  /** The id of the call that this one takes back. */
  readonly undoes: string | null;
  /** The id of the call that this one tries again. */
  readonly retries: string | null;
  /** Null if there is nothing to read for this call. A closed call keeps what was last read. */
  readonly preview: Preview | null;
  /** Null if the call cannot be undone, and while an undo is under way. */
  readonly undo: "available" | "done" | null;
  /** On an undo and on the call that it took back: the arguments whose old values are not back. */
  readonly notRestored: readonly string[];
  /** Whether it is a write that did not happen, and that the user may propose again. */
  readonly canRetry: boolean;
}

/** What the page read for a card. It is never sent anywhere. */
export interface Preview {
  /** `missing` means that the API has no such object. */
  readonly status: "loading" | "ready" | "missing" | "failed";
  /** What people call the object. */
  readonly name: string | null;
  /** The present value of each argument that the preview knows. */
  readonly before: JsonObject;
  /** Other fields of the object, by their dotted path. */
  readonly details: JsonObject;
  /** By argument and then by id, the names of the objects that the old and new values refer to. */
  readonly names: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** Set if the object changed after this card showed it, or after the call that this undoes. */
  readonly changedSince: "card" | "call" | null;
  /** Why it failed. */
  readonly error: CallError | null;
}

export const INITIAL_STATE: ChatState = {
  conversation: "",
  user: "",
  replacesErased: false,
  takesFiles: false,
  connection: "connecting",
  problem: null,
  queued: [],
  activity: "idle",
  waitingForModel: false,
  turns: [],
  sending: [],
  older: "none",
  allowedTools: [],
  conversations: null,
  moreConversations: false,
};

export function isOpen(call: Call): boolean {
  return call.status === "waiting" || call.status === "approved" || call.status === "running";
}

export function isWrite(call: Call): boolean {
  return call.tool.risk !== "read";
}

/** Whether a write has changed data, or may have. An API can fail with a 5xx after it has written. */
export function mayHaveChangedData(call: Call): boolean {
  const { status, error } = call;
  return isWrite(call) && (status === "ok" || status === "unknown" || (error?.status ?? 0) >= 500);
}

export function callsIn(turns: readonly Turn[]): Call[] {
  return turns.flatMap((turn) => turn.calls);
}

export function findCall(turns: readonly Turn[], id: string): Call | undefined {
  return callsIn(turns).find((call) => call.id === id);
}

/** Tells calls apart even across a restore of the store, after which their ids are used again. */
export function identityOf({ id, expiresAt }: Call): string {
  return `${id} ${expiresAt}`;
}

/** The latest state of a call that was read earlier. */
export function currentCall(turns: readonly Turn[], earlier: Call): Call | undefined {
  const call = findCall(turns, earlier.id);
  return call && identityOf(call) === identityOf(earlier) ? call : undefined;
}

/** Whether the user approved a write that cannot start until the earlier writes have succeeded. */
export function isQueued(call: Call): boolean {
  // With nothing ahead of it, a call is released in the same entry that records the user's approval.
  return call.status === "approved" && call.approvedBy === "user";
}

export function activityOf({ turns, sending }: ChatState): ChatState["activity"] {
  const turn = turns.at(-1);
  if (sending.length > 0) return "thinking";
  if (!turn || turn.outcome) return "idle";
  if (turn.calls.some((call) => call.status === "waiting")) return "waiting";
  if (turn.action || turn.calls.some(isOpen)) return "running";
  return turn.answers.some((answer) => !answer.complete) ? "writing" : "thinking";
}
