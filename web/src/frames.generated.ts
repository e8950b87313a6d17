// Generated from contracts/schemas/frames.schema.json by `npm run generate`.
import type {Json} from "./json.js";

export type Frame = ClientFrame | ServerFrame;
export type ClientFrame = Hello | Renew | Submit | LoadOlder | ListConversations | Upload | Download | Ping;
export type ServerFrame =
  Events | Reset | Ready | Renewed | Delta | Reply | Older | Conversations | Transferred | Pong | Error;

/**
 * The first frame. The conversation need not exist yet: the client chooses its id.
 */
export interface Hello {
  type: "hello";
  ticket: string;
  conversation: string;
  /**
   * From the last `events` frame that the client applied. 0 asks for the latest turns.
   */
  cursor: number;
  /**
   * From the same frame as the cursor.
   */
  mark: string | null;
}
/**
 * A fresh ticket for the same user, sent before the last one expires.
 */
export interface Renew {
  type: "renew";
  ticket: string;
}
/**
 * Answered by a `reply` with the same id. Sending it again is safe.
 */
export interface Submit {
  type: "command";
  id: string;
  command:
    Send | Propose | Stop | Approve | Claim | Decline | Decide | Edit | Report | Revoke | Rename | Feedback | Erase;
  /**
   * Only for `erase` and `rename`: another of the user's conversations.
   */
  conversation: string | null;
}
/**
 * Start a turn. A turn that is still open is superseded.
 */
export interface Send {
  type: "send";
  text: string;
  context: PageContext;
  client?: Client | null;
  /**
   * Each as its last `transferred` frame gave it.
   *
   * @maxItems 4
   */
  files?: Attachment[];
}
/**
 * What the user is looking at.
 */
export interface PageContext {
  project: string | null;
  file: string | null;
  page: number | null;
  /**
   * Anything else that the model should know about the page.
   */
  details: {
    [k: string]: string;
  };
}
/**
 * What a page says about itself. It can narrow what the ticket permits, and never widen it.
 */
export interface Client {
  /**
   * The names in its registry. None means that it can run every tool.
   */
  tools?: string[] | null;
  /**
   * An IANA name, such as `Europe/Paris`.
   */
  time_zone?: string | null;
  /**
   * A language tag, such as `fr-FR`.
   */
  locale?: string | null;
  /**
   * It keeps whole results, and can run `sayso_query` on them.
   */
  can_query?: boolean;
}
export interface Attachment {
  id: string;
  /**
   * Within a conversation, no two files have the same. A call's arguments name a file by it.
   */
  name: string;
  /**
   * By its content: `image/png`, `image/jpeg`, `image/gif`, `image/webp`, `application/pdf` or
   * `text/plain`.
   */
  media_type: string;
  size: number;
  /**
   * An estimate of what it costs a model to read.
   */
  tokens: number;
  /**
   * It does not fit the context budget, so no model is shown it. A call can still upload it.
   */
  too_long?: boolean;
}
/**
 * Start a turn whose calls are the user's own. Each gets a card, and no model is asked.
 */
export interface Propose {
  type: "propose";
  action: "undo" | "retry";
  /**
   * In the order in which they are to run.
   *
   * @minItems 1
   */
  calls: OwnCall[];
  client?: Client | null;
}
/**
 * A closed write, and the arguments of the call that undoes it or tries it again.
 */
export interface OwnCall {
  call: string;
  arguments: {
    [k: string]: Json;
  };
}
/**
 * End the turn if it is still open.
 */
export interface Stop {
  type: "stop";
  turn: number;
}
/**
 * Approve the revision that the card showed, and claim the call.
 */
export interface Approve {
  call: string;
  revision: number;
  /**
   * If the call is not this, the approval is refused. After a restore, ids are used again.
   */
  shown: Shown | null;
  type: "approve";
  nonce: string;
  always: boolean;
  /**
   * A write cannot run while an earlier write of its step is open. With `queue` it is approved
   * all the same, gets no grant yet, and must be claimed later. Without it, it is refused.
   */
  queue: boolean;
}
/**
 * What a card showed.
 */
export interface Shown {
  tool: string;
  arguments: {
    [k: string]: Json;
  };
}
/**
 * Ask for a call that is approved and has not been granted. The first claim wins.
 */
export interface Claim {
  type: "claim";
  call: string;
  nonce: string;
}
export interface Decline {
  type: "decline";
  call: string;
  reason: string | null;
}
/**
 * Decide several calls at once, or none if one is refused. Each must then be claimed.
 *
 * A call to decline that has started or closed meanwhile is passed over.
 */
export interface Decide {
  type: "decide";
  approve: Approval[];
  decline: string[];
}
/**
 * The revision of a call that its card showed.
 */
export interface Approval {
  call: string;
  revision: number;
  /**
   * If the call is not this, the approval is refused. After a restore, ids are used again.
   */
  shown: Shown | null;
}
/**
 * Replace the arguments. They are validated again, and then need approval.
 */
export interface Edit {
  type: "edit";
  call: string;
  revision: number;
  arguments: {
    [k: string]: Json;
  };
}
/**
 * The result of a call that this browser ran.
 */
export interface Report {
  type: "report";
  call: string;
  /**
   * `unknown` if the request died without a response, so that it may have run.
   */
  status: "ok" | "error" | "unknown";
  body: Json;
  error: CallError | null;
  /**
   * The grant's. If the call has another, the result is refused.
   */
  idempotency_key: string | null;
  /**
   * Set if `body` is only a part of the response.
   */
  shortened?: Shortened | null;
  /**
   * The response headers that the tool lists.
   */
  headers?: {
    [k: string]: string;
  };
  /**
   * What the tool's `links` find in the whole response. Their URLs are absolute.
   */
  objects?: AppObject[];
  /**
   * The names of the objects that were left out. A name that one may have is not linked.
   */
  omitted_names?: string[];
}
/**
 * Only a status and a message, because an SDK's error often holds the request's headers.
 */
export interface CallError {
  status: number | null;
  message: string;
}
/**
 * What goes with a result that was over the limit.
 */
export interface Shortened {
  /**
   * The size of the whole.
   */
  bytes: number;
  /**
   * The names of the fields at each JMESPath, such as `{"items[]": ["id", "title"]}`.
   */
  fields: {
    [k: string]: string[];
  };
  /**
   * What a query calls the whole result, if the page has kept it.
   */
  name: string | null;
}
/**
 * Something that a result held, and that has a page in the app.
 */
export interface AppObject {
  /**
   * How people name it, such as `#12` and its title.
   */
  names: string[];
  url: string;
  title: string | null;
}
/**
 * Take back "always allow".
 */
export interface Revoke {
  type: "revoke";
  tool: string;
}
/**
 * Give the conversation a title, in place of the start of its first message.
 */
export interface Rename {
  type: "rename";
  title: string;
}
/**
 * Rate the answer of an ended turn. It replaces the turn's earlier rating and note.
 */
export interface Feedback {
  type: "feedback";
  turn: number;
  /**
   * None takes the rating back, and can have no note.
   */
  rating: ("up" | "down") | null;
  note?: string | null;
}
export interface Erase {
  type: "erase";
}
/**
 * Answered by `older`.
 */
export interface LoadOlder {
  type: "load_older";
  before: number;
}
/**
 * Answered by `conversations`.
 */
export interface ListConversations {
  type: "list";
  /**
   * Words that a title must all hold, in any case and with or without accents.
   */
  search?: string;
  limit?: number;
}
/**
 * A piece of a file, answered by `transferred`. A socket takes one file at a time, in order.
 */
export interface Upload {
  type: "upload";
  id: string;
  name: string;
  /**
   * Of the whole file.
   */
  size: number;
  offset: number;
  data: string;
}
/**
 * Answered by `transferred`, with a piece of one of this conversation's files.
 */
export interface Download {
  type: "download";
  id: string;
  file: string;
  piece: number;
}
/**
 * Answered by `pong`. A page cannot see WebSocket pings, so it finds a dead link this way.
 */
export interface Ping {
  type: "ping";
}
/**
 * The next events, in order, with none left out and none twice.
 */
export interface Events {
  type: "events";
  cursor: number;
  mark: string | null;
  events: (
    | TurnStarted
    | TurnEnded
    | AnswerCompleted
    | AnswerDecorated
    | CallValidated
    | EditRejected
    | CallApproved
    | CallDeclined
    | CallReleased
    | CallClosed
    | CallNoted
    | AllowanceChanged
    | FeedbackGiven
    | ConversationErased
  )[];
}
/**
 * The user sent a message, or proposed calls of their own.
 */
export interface TurnStarted {
  type: "turn.started";
  turn: number;
  /**
   * The id of the command that sent it.
   */
  message: string;
  user: User;
  text: string;
  context: PageContext1;
  /**
   * A fingerprint of the model, the system prompt and the manifest.
   */
  setup: string;
  /**
   * Set if the calls are the user's own. `text` then only names the action.
   */
  action?: ("undo" | "retry") | null;
  files?: Attachment[];
  scope?: Scope;
  /**
   * What the model is told with the message: the time, the user's locale, its limits.
   */
  facts?: {
    [k: string]: Json;
  };
  /**
   * With `search`, the tools that fit the message best, as they are described to the model.
   */
  matches?: {
    [k: string]: string;
  };
}
/**
 * The issuer and subject of a ticket.
 */
export interface User {
  issuer: string;
  subject: string;
}
/**
 * What the user is looking at.
 */
export interface PageContext1 {
  project: string | null;
  file: string | null;
  page: number | null;
  /**
   * Anything else that the model should know about the page.
   */
  details: {
    [k: string]: string;
  };
}
/**
 * The tools that the turn may use. Browsers get neither this nor the fields below.
 */
export interface Scope {
  assistant?: string | null;
  /**
   * The ticket's names and patterns.
   */
  permitted?: string[] | null;
  page_has?: string[] | null;
  /**
   * Only the shorter of `page_has` and `page_lacks` is recorded.
   */
  page_lacks?: string[];
  can_query?: boolean;
}
/**
 * The turn is over, and each of its calls is closed.
 */
export interface TurnEnded {
  type: "turn.ended";
  turn: number;
  outcome: "completed" | "failed" | "stopped" | "superseded";
  problem: Problem | null;
  usage: Usage;
  /**
   * The names of this turn's files that its model could not read. It was told so.
   */
  unread?: string[];
  /**
   * Browsers get neither this nor the fields below.
   */
  user?: User | null;
  /**
   * The manifest's assistant, if the turn had one.
   */
  assistant?: string | null;
  /**
   * The one that gave the turn's last reply, as `vendor:id`.
   */
  model?: string | null;
  /**
   * From the user's message to the first word of the turn's first answer, if it had one. Cards
   * that came before that answer count too, with the time that the user took to decide.
   */
  first_word_seconds?: number | null;
}
export interface Problem {
  /**
   * For programs. More codes may be added.
   */
  code: string;
  /**
   * For the user.
   */
  message: string;
  /**
   * With `budget_spent`, when the user can send messages again.
   */
  until?: string | null;
}
export interface Usage {
  /**
   * Without the tokens that were read from the cache or written to it.
   */
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
}
/**
 * The text of one step, as Markdown.
 */
export interface AnswerCompleted {
  type: "answer.completed";
  turn: number;
  step: number;
  text: string;
  context: PageContext1;
  /**
   * Those of the conversation's results that the text may mention. Browsers do not get them.
   */
  objects?: AppObject[];
}
/**
 * The same text with links. It usually follows the end of its turn.
 */
export interface AnswerDecorated {
  markdown: string;
  links: Link[];
  unresolved: Unresolved[];
  /**
   * Why the answer was left undecorated, if it was.
   */
  skipped: string | null;
  duration_ms: number;
  /**
   * None if no model was asked.
   */
  usage: Usage | null;
  type: "answer.decorated";
  turn: number;
  step: number;
}
export interface Link {
  span: Span;
  /**
   * `page`, `sheet`, `book`, `chapter`, `section`, `table`, `figure` or `object`.
   *
   * More may be added.
   */
  kind: string;
  /**
   * The URL.
   */
  target: string;
  title: string | null;
  /**
   * False if the target is the nearest listed ancestor of what was cited.
   */
  exact: boolean;
  by: "rule" | "model";
}
/**
 * A part of the undecorated answer, counted in Unicode code points.
 */
export interface Span {
  start: number;
  end: number;
  text: string;
}
export interface Unresolved {
  span: Span;
  kind: string;
  /**
   * `not_found`: it cites our own plan or books, which lack it. `unavailable`: not checked.
   */
  reason: "not_found" | "unavailable";
}
/**
 * The call fits the manifest, and waits for a decision.
 */
export interface CallValidated {
  type: "call.validated";
  turn: number;
  step: number;
  call: string;
  revision: number;
  definition: Tool;
  arguments: {
    [k: string]: Json;
  };
  expires_at: string;
  can_always_allow: boolean;
  /**
   * A larger result will be shortened.
   */
  result_bytes?: number;
  /**
   * The tools that the preview, the lookups and the undo name, if this user may call them.
   */
  related?: {
    [k: string]: Tool;
  };
  /**
   * Those that the arguments name.
   */
  files?: Attachment[];
  /**
   * The earlier call that the user wants to take back with this one.
   */
  undoes?: string | null;
  /**
   * The earlier call that did not succeed, and that the user tries again with this one.
   */
  retries?: string | null;
}
export interface Tool {
  name: string;
  description: string;
  risk: "read" | "write" | "destructive";
  /**
   * A JSON Schema whose root is an object.
   */
  arguments: {
    [k: string]: Json;
  };
  /**
   * The response's fields to keep, as dotted paths that pass through lists. None keeps all.
   */
  projection: string[] | null;
  /**
   * The method and path, such as `GET /books/{id}`. It says which arguments fill the path.
   */
  operation?: string | null;
  /**
   * How much of a result the model gets, in place of `SAYSO_RESULT_BYTES`.
   */
  result_bytes?: number | null;
  /**
   * The response headers to pass on, such as `X-Total-Count`.
   */
  headers?: string[];
  /**
   * It only changes what the page shows, so it runs without a card.
   */
  moves_page?: boolean;
  /**
   * What the card says, such as `Delete finding {id}`. Braces name arguments.
   */
  title?: string | null;
  preview?: Preview | null;
  /**
   * For each argument that holds another object's id, how to find that object's name.
   */
  lookups?: {
    [k: string]: Lookup;
  };
  /**
   * `restore` calls this tool again, with the values that its preview found.
   */
  undo?: "restore" | Removal | null;
  /**
   * The objects in its response that an answer can link to.
   *
   * @maxItems 16
   */
  links?: LinkRule[];
}
/**
 * The read that fetches the object which a write changes. Its response stays in the page.
 */
export interface Preview {
  tool: string;
  /**
   * For each argument of that tool, the argument of this one whose value it takes.
   */
  arguments?: {
    [k: string]: string;
  };
  /**
   * What people call the object.
   */
  name?: string | null;
  /**
   * For each argument, where its present value is, in the form that the argument takes.
   */
  fields?: {
    [k: string]: string;
  };
  /**
   * What else the card shows of the object, such as the things that a delete takes with it.
   *
   * @maxItems 8
   */
  details?: string[];
}
/**
 * The read that turns an id into a name. For a list of ids it runs once for each.
 */
export interface Lookup {
  tool: string;
  /**
   * For each argument of that tool, the argument of this one whose value it takes.
   */
  arguments?: {
    [k: string]: string;
  };
  name: string;
}
/**
 * The call that deletes what a create has made.
 */
export interface Removal {
  tool: string;
  /**
   * For each argument of that tool, the argument of this one whose value it takes.
   */
  arguments?: {
    [k: string]: string;
  };
  /**
   * The arguments that come from the create's response, such as the new object's id.
   */
  from_result?: {
    [k: string]: string;
  };
}
/**
 * Which objects of a response have a page in the app, and how people name them.
 */
export interface LinkRule {
  /**
   * Without this, the response itself or, if it is a list, each of its items.
   */
  objects?: string | null;
  /**
   * @minItems 1
   * @maxItems 4
   */
  names: string[];
  url: string;
  /**
   * Shown on hover.
   */
  title?: string | null;
}
/**
 * The user's edit does not fit the manifest. The call waits again, as it was before.
 */
export interface EditRejected {
  type: "edit.rejected";
  turn: number;
  call: string;
  reason: string;
}
/**
 * These arguments may run, once.
 */
export interface CallApproved {
  type: "call.approved";
  turn: number;
  call: string;
  tool: string;
  arguments: {
    [k: string]: Json;
  };
  user: User;
  by: "user" | "always_allow" | "policy";
}
/**
 * The user said no.
 */
export interface CallDeclined {
  type: "call.declined";
  turn: number;
  call: string;
  tool: string;
  user: User;
  reason: string | null;
}
/**
 * One tab was granted the call.
 */
export interface CallReleased {
  type: "call.released";
  turn: number;
  call: string;
  /**
   * The same each time that this call is released, as it can be again after a restore.
   */
  idempotency_key: string;
  deadline: string;
  /**
   * A hash of the winning tab's nonce. Where it is missing, the key is that hash.
   */
  claimant: string | null;
}
/**
 * The call's one result. Only `ok`, `error` and `unknown` can have run.
 */
export interface CallClosed {
  type: "call.closed";
  turn: number;
  call: string;
  tool: string;
  status: "ok" | "error" | "unknown" | "declined" | "rejected" | "expired" | "superseded" | "cancelled";
  body: Json;
  error: CallError | null;
  /**
   * Whether the user ever had a card for it.
   */
  shown: boolean;
  /**
   * Set if `body` is only a part of the response.
   */
  shortened?: Shortened | null;
  /**
   * The response headers that the tool lists.
   */
  headers?: {
    [k: string]: string;
  };
  /**
   * What the tool's `links` found. No model or browser gets this, or `omitted_names`.
   */
  objects?: AppObject[];
  omitted_names?: string[];
}
/**
 * A tab reported on a call that had already closed as `unknown`.
 */
export interface CallNoted {
  type: "call.noted";
  turn: number;
  call: string;
  tool: string;
  status: "ok" | "error";
  body: Json;
  error: CallError | null;
  /**
   * Set if `body` is only a part of the response.
   */
  shortened?: Shortened | null;
  /**
   * The response headers that the tool lists.
   */
  headers?: {
    [k: string]: string;
  };
  /**
   * What the tool's `links` found. No model or browser gets this, or `omitted_names`.
   */
  objects?: AppObject[];
  omitted_names?: string[];
}
/**
 * The user gave or revoked "always allow" for a tool in this conversation.
 */
export interface AllowanceChanged {
  type: "allowance.changed";
  user: User;
  tool: string;
  allowed: boolean;
  /**
   * Of the tool's definition. The allowance lapses when the definition changes.
   */
  fingerprint: string;
}
/**
 * The user rated the answer of an ended turn. The latest for a turn counts.
 */
export interface FeedbackGiven {
  type: "feedback.given";
  turn: number;
  user: User;
  /**
   * None takes the rating and its note back.
   */
  rating: ("up" | "down") | null;
  /**
   * The user's own words. No model gets them.
   */
  note?: string | null;
}
/**
 * The conversation is gone, and its id cannot be used again.
 */
export interface ConversationErased {
  type: "conversation.erased";
}
/**
 * The client's cursor is not of this history, so it must forget the turns that it has.
 *
 * The latest turns and `ready` follow, as they do after a `hello` with cursor 0.
 */
export interface Reset {
  type: "reset";
}
/**
 * Follows the replay: the client is up to date, and may send commands.
 */
export interface Ready {
  type: "ready";
  /**
   * Seconds until the ticket should be renewed.
   */
  renew_in: number;
  /**
   * After a replay from cursor 0, what `load_older` takes if there are earlier turns.
   */
  older: number | null;
  /**
   * The tools that have "always allow" now.
   */
  allowed_tools: string[];
  /**
   * The server's clock, which deadlines refer to.
   */
  time: string;
  takes_files?: boolean;
}
export interface Renewed {
  type: "renewed";
  renew_in: number;
}
/**
 * Text that is still being written. It is never stored, and may be lost or repeated.
 *
 * A higher attempt replaces the step's text. So does `answer.completed`.
 */
export interface Delta {
  type: "delta";
  turn: number;
  step: number;
  attempt: number;
  /**
   * Where `text` starts in this attempt, in Unicode code points.
   */
  offset: number;
  text: string;
  /**
   * The model is busy or failing, and this attempt starts after a pause. `text` is empty.
   */
  waiting?: boolean;
}
/**
 * Sent once the command is stored or refused. Until then, the browser resends it.
 */
export interface Reply {
  type: "reply";
  id: string;
  refusal: Problem | null;
  grant: Grant | null;
}
/**
 * Permission to run a call, once. It goes only to the page whose nonce won the claim.
 */
export interface Grant {
  call: string;
  definition: Tool;
  arguments: {
    [k: string]: Json;
  };
  idempotency_key: string;
  deadline: string;
  /**
   * Until the deadline, when the grant was sent. It holds even if two clocks disagree.
   */
  seconds_left: number | null;
  /**
   * A larger result must be shortened.
   */
  result_bytes?: number;
}
/**
 * Whole earlier turns. Later events about them, such as links, were sent before.
 */
export interface Older {
  type: "older";
  events: (
    | TurnStarted
    | TurnEnded
    | AnswerCompleted
    | AnswerDecorated
    | CallValidated
    | EditRejected
    | CallApproved
    | CallDeclined
    | CallReleased
    | CallClosed
    | CallNoted
    | AllowanceChanged
    | FeedbackGiven
    | ConversationErased
  )[];
  older: number | null;
}
/**
 * The one that the user last wrote in comes first.
 */
export interface Conversations {
  type: "conversations";
  conversations: Listing[];
  /**
   * A higher limit would give more.
   */
  more?: boolean;
}
export interface Listing {
  id: string;
  title: string;
  started_at: string;
  /**
   * When the user last wrote in it, unless that was only at its start.
   */
  active_at?: string | null;
  /**
   * A card waits for the user. This is read from the log for each list, and is not stored.
   */
  waiting?: boolean;
}
/**
 * Answers the `upload` or `download` with the same id.
 */
export interface Transferred {
  type: "transferred";
  id: string;
  refusal?: Problem | null;
  /**
   * After the last piece of an upload, what to put in `send`.
   */
  file?: Attachment | null;
  /**
   * The piece that was asked for, in base64.
   */
  data?: string | null;
}
export interface Pong {
  type: "pong";
}
/**
 * A frame was not understood, or the socket is about to close for this reason.
 */
export interface Error {
  type: "error";
  problem: Problem;
}
