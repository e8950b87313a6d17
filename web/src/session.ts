/** One user's one conversation: joins the socket, the outbox, the reducer and the runner. */

import { hasRoundedInteger } from "./arguments.js";
import { Claims } from "./claims.js";
import { Connection } from "./connection.js";
import type { Result } from "./executor.js";
import { isOversized, Outbox } from "./outbox.js";
import {
  type Approve,
  type Claim,
  type Command,
  type Grant,
  isTemporary,
  newId,
  type Problem,
  RETRY_REFUSED_MS,
  type Reply,
  type Report,
  type ServerFrame,
  type Submit,
  sleep,
} from "./protocol.js";
import { QUERY_TOOL } from "./query.js";
import { canRun, type Registry } from "./registry.js";
import { Runner, type Runs } from "./runner.js";
import type { Call, ChatState } from "./state.js";
import { forgetResult, keepResult, keptResults } from "./storage.js";
import { emptyView, type View, withFrame, withState } from "./view.js";
import { WholeResults } from "./whole-results.js";

const LONGEST_FINISH_MS = 10 * 60_000;

export const CLOSED: Problem = { code: "closed", message: "This conversation was closed." };
export const GONE: Problem = { code: "not_open", message: "This request is no longer open." };

interface SessionOptions {
  url: string;
  ticket(): string | Promise<string>;
  registry(): Registry;
  runs: Runs;
  onChange(): void;
  /** The session has closed, and another must take its place. */
  onEnd(cause: "erased" | "other user"): void;
}

export class Session {
  readonly #options: SessionOptions;
  readonly #connection: Connection;
  readonly #outbox: Outbox;
  readonly #runner: Runner;
  readonly #claims: Claims;
  readonly #wholeResults: WholeResults;
  /** The ids of the reports that this session is still trying to deliver. */
  readonly #reporting = new Set<string>();
  #view: View;
  #unfinished = 0;
  #closeTimer: ReturnType<typeof setTimeout> | undefined;
  #erased = false;
  #wantsList = false;

  constructor(conversation: string, options: SessionOptions) {
    this.#options = options;
    this.#view = emptyView(conversation);
    const user = () => this.#connection.user ?? "";
    this.#wholeResults = new WholeResults(options.url, user, conversation);
    this.#runner = new Runner(options.registry, options.runs, this.#wholeResults);
    this.#claims = new Claims({
      turns: () => this.state.turns,
      canRun: (call) => canRun(options.registry(), call.tool.name),
      lacksResult: ({ tool, arguments: { result } }) =>
        tool.name === QUERY_TOOL &&
        typeof result === "string" &&
        this.#wholeResults.has(result).then((has) => !has),
      claim: (call) =>
        this.#askToRun({ type: "claim", call: call.id, nonce: this.#runner.nonce }, call),
    });
    this.#outbox = new Outbox((frame) => this.#connection.send(frame));
    this.#connection = new Connection({
      url: options.url,
      ticket: options.ticket,
      position: () => {
        this.#view = { ...this.#view, replay: [] };
        return { conversation, cursor: this.#view.cursor, mark: this.#view.mark };
      },
      onFrame: (frame) => this.#receive(frame),
      onDown: (connection, problem) => this.change({ connection, problem }),
      onOtherUser: () => this.#end("other user"),
    });
    this.#connection.open();
  }

  get state(): ChatState {
    return this.#view.state;
  }

  change(change: Partial<ChatState>): void {
    this.#show(withState(this.#view, change));
  }

  /**
   * Resolves to the refusal, or to null once the command is stored. `other` names another
   * conversation, which only `erase` may do.
   */
  async submit(command: Command, id = newId(), other?: string): Promise<Problem | null> {
    const { refusal } = await this.#finishBeforeClosing(this.#send(frameOf(command, id, other)));
    return refusal ?? null;
  }

  /** Resolves like `submit`. The call runs after that, at once or when its turn comes. */
  approve(card: Call, always: boolean): Promise<Problem | null> {
    const { id: call, revision, tool, arguments: args } = card;
    const { nonce } = this.#runner;
    const shown = { tool: tool.name, arguments: args };
    const command: Approve = { type: "approve", call, revision, nonce, always, shown, queue: true };
    // Some arguments cannot be sent back as they came. The runner still checks their grant.
    const canEcho = !hasRoundedInteger(args) && !isOversized(frameOf(command));
    return this.#askToRun(canEcho ? command : { ...command, shown: null }, card);
  }

  loadOlder(): void {
    const before = this.#view.olderCursor;
    if (before === null || this.state.older === "loading") return;
    this.#connection.send({ type: "load_older", before });
    this.change({ older: "loading" });
  }

  list(): void {
    this.#wantsList = true;
    this.#connection.send({ type: "list" });
  }

  reconnect(): void {
    this.change({ connection: this.#view.cursor ? "reconnecting" : "connecting", problem: null });
    this.#connection.open();
  }

  /** Closes once its commands are answered and its calls are reported, or after a time limit. */
  closeWhenDone(): void {
    this.#closeTimer ??= setTimeout(() => this.#close(), LONGEST_FINISH_MS);
    this.#claims.leave();
    if (this.#unfinished === 0 && !this.#claims.hasQueued) this.#close();
  }

  async #send(frame: Submit): Promise<Reply> {
    const reply = await this.#outbox.submit(frame);
    const isErased = reply.refusal
      ? reply.refusal.code === "erased"
      : frame.command.type === "erase";
    if (isErased) this.#wholeResults.delete(frame.conversation ?? this.state.conversation);
    if (reply.refusal?.code === "erased" && !frame.conversation) this.#end("erased");
    return reply;
  }

  #askToRun(command: Approve | Claim, card: Call): Promise<Problem | null> {
    const answered = this.#send(frameOf(command)).then(({ refusal, grant }) => {
      if (grant?.call === card.id) this.#finishBeforeClosing(this.#run(grant, card));
      else if (!grant && !refusal && command.type === "approve") this.#claims.queue(card);
      return refusal ?? null;
    });
    return this.#finishBeforeClosing(answered);
  }

  async #run(grant: Grant, card: Call): Promise<void> {
    const result = await this.#runner.run(grant, card);
    if (!this.#erased) await this.#report(reportOf(result, grant), newId());
  }

  async #finishBeforeClosing<T>(work: Promise<T>): Promise<T> {
    this.#unfinished++;
    try {
      return await work;
    } finally {
      this.#unfinished--;
      if (this.#closeTimer) this.closeWhenDone();
    }
  }

  #receive(frame: ServerFrame): void {
    if (saysErased(frame)) {
      this.#end("erased");
      return;
    }
    const wantsOlder = this.state.older === "loading";
    if (frame.type === "reset") this.#forgetHistory();
    this.#show(withFrame(this.#view, frame));
    if (frame.type === "reply") this.#outbox.receive(frame);
    if (frame.type === "conversations") this.#wantsList = false;
    if (frame.type === "ready") {
      this.#runner.setClock(frame.time);
      this.#wholeResults.deleteOtherUsers();
      this.#resume(wantsOlder);
    }
    const hasNewEvents = frame.type === "ready" || (frame.type === "events" && !this.#view.replay);
    if (hasNewEvents) this.#claims.onEvents();
    if (this.#closeTimer) this.closeWhenDone();
  }

  /** The store was restored from a copy, so what this page knew may never have happened. */
  #forgetHistory(): void {
    this.#outbox.dropDecisions(GONE);
    this.#claims.reset();
    // A message that was acknowledged is either in the replay that follows, or lost with the rest.
    const sending = this.state.sending.filter(({ id }) => this.#outbox.has(id));
    this.#view = withState(this.#view, { sending });
  }

  /** Sends again whatever the last socket, or the last page, got no answer to. */
  #resume(wantsOlder: boolean): void {
    this.#outbox.flush();
    for (const { id, report } of this.#keptResults()) {
      if (!this.#reporting.has(id)) this.#finishBeforeClosing(this.#report(report, id));
    }
    if (wantsOlder) this.loadOlder();
    if (this.#wantsList) this.list();
  }

  #keptResults() {
    return keptResults(this.#connection.user ?? "", this.state.conversation);
  }

  /** The result stays in the browser's storage until the server has taken it, or never will. */
  async #report(report: Report, id: string): Promise<void> {
    const { conversation } = this.state;
    keepResult({ user: this.#connection.user ?? "", conversation, id, report });
    this.#reporting.add(id);
    let refusal = await this.submit(report, id);
    while (isTemporary(refusal)) {
      await sleep(RETRY_REFUSED_MS);
      refusal = await this.submit(report, id);
    }
    this.#reporting.delete(id);
    if (refusal !== CLOSED) forgetResult(id);
  }

  #show(view: View): void {
    const changed = view.state !== this.state;
    this.#view = view;
    if (!changed) return;
    this.#runner.observe(view.state.turns);
    if (!this.#closeTimer) this.#options.onChange();
  }

  #end(cause: "erased" | "other user"): void {
    this.#close();
    this.#wholeResults.delete(cause === "erased" ? this.state.conversation : undefined);
    if (cause === "erased") {
      this.#erased = true;
      for (const { id } of this.#keptResults()) forgetResult(id);
    }
    if (!this.#closeTimer) this.#options.onEnd(cause);
  }

  #close(): void {
    clearTimeout(this.#closeTimer);
    this.#connection.close();
    this.#outbox.close(CLOSED);
  }
}

function saysErased(frame: ServerFrame): boolean {
  if (frame.type === "error") return frame.problem.code === "erased";
  return frame.type === "events" && frame.events.some(({ type }) => type === "conversation.erased");
}

function frameOf(command: Command, id = newId(), other?: string): Submit {
  return { type: "command", id, command, conversation: other ?? null };
}

function reportOf({ id, ...outcome }: Result, { idempotency_key }: Grant): Report {
  return { type: "report", call: id, body: null, error: null, idempotency_key, ...outcome };
}
