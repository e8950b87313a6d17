/** One user's one conversation: joins the socket, the outbox, the reducer and the runner. */

import { hasRoundedInteger } from "./arguments.js";
import { Claims } from "./claims.js";
import { Connection } from "./connection.js";
import type { Result } from "./executor.js";
import type { Transfers } from "./files/transfers.js";
import { isOversized, Outbox } from "./outbox.js";
import { PreviewLoader } from "./preview-loader.js";
import {
  type Approval,
  type Approve,
  type Claim,
  type Command,
  type Decide,
  type Grant,
  isTemporary,
  type ListConversations,
  newId,
  type Problem,
  RETRY_REFUSED_MS,
  type Reply,
  type Report,
  type Send,
  type ServerFrame,
  type Submit,
  sleep,
} from "./protocol.js";
import { QUERY_TOOL } from "./query.js";
import { canRun, type Previews, type Registry } from "./registry.js";
import { retriable } from "./retries.js";
import { Runner, type Runs } from "./runner.js";
import { type Call, type ChatState, callsIn, currentCall, type Sending } from "./state.js";
import { forgetResult, keepResult, keptResults } from "./storage.js";
import { emptyView, type View, withCallFields, withFrame, withState } from "./view.js";
import { WholeResults } from "./whole-results.js";

const LONGEST_FINISH_MS = 10 * 60_000;

export const CLOSED: Problem = { code: "closed", message: "This conversation was closed." };
export const GONE: Problem = { code: "not_open", message: "This request is no longer open." };

const NOT_LOADED: Problem = { code: "no_file", message: "Files need a reload of this page." };

interface SessionOptions {
  url: string;
  ticket(): string | Promise<string>;
  registry(): Registry;
  previews(): Previews;
  runs: Runs;
  /** Follows each frame with events. `areHistory` is set for the first replay and for older turns. */
  onCalls(calls: Call[], areHistory: boolean): void;
  onChange(): void;
  /** The session has closed, and another must take its place. */
  onEnd(cause: "erased" | "other user"): void;
}

export class Session {
  readonly previews: PreviewLoader;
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
  #wasReady = false;
  #wantedList: ListConversations | undefined;
  #transfers: Transfers | undefined;
  #isClosed = false;

  constructor(conversation: string, options: SessionOptions) {
    this.#options = options;
    this.#view = emptyView(conversation);
    const user = () => this.#connection.user ?? "";
    this.#wholeResults = new WholeResults(options.url, user, conversation);
    this.previews = new PreviewLoader({
      turns: () => this.state.turns,
      registry: options.registry,
      appPreviews: options.previews,
      store: this.#wholeResults,
      onChange: () => this.#show(this.#view),
    });
    this.#runner = new Runner(
      options.registry,
      options.runs,
      this.#wholeResults,
      this.previews,
      (card) => this.transfers().then((files) => files.argumentsOf(card)),
    );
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
      onUser: (user) => this.change({ user }),
      onFrame: (frame) => this.#receive(frame),
      onDown: (connection, problem) =>
        this.change({ connection, problem, queued: this.#outbox.types }),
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
   * Resolves to the refusal, or to null once the command is stored. Only `erase` and `rename` may
   * name a `conversation` other than this one.
   */
  async submit(command: Command, id = newId(), conversation?: string): Promise<Problem | null> {
    const other = conversation === this.state.conversation ? undefined : conversation;
    const { refusal } = await this.#finishBeforeClosing(this.#send(frameOf(command, id, other)));
    return refusal ?? null;
  }

  /** Resolves like `submit`. The message shows in `sending` meanwhile. */
  async send(
    command: Send,
    files?: readonly File[],
    signal?: AbortSignal,
  ): Promise<Problem | null> {
    const id = newId();
    const change = (how: (message: Sending) => Sending | []) =>
      this.change({ sending: this.state.sending.flatMap((m) => (m.id === id ? how(m) : m)) });
    const upload = async (chosen: readonly File[]) => {
      const transfers = await this.transfers().catch(console.error);
      const onProgress = (uploaded: number) => change((message) => ({ ...message, uploaded }));
      const outcome = (await transfers?.upload(chosen, onProgress, signal)) ?? NOT_LOADED;
      return "code" in outcome ? outcome : this.submit({ ...command, files: outcome }, id);
    };
    this.change({ sending: [...this.state.sending, { id, text: command.text, files }] });
    const refusal = await (files?.length
      ? this.#finishBeforeClosing(upload(files))
      : this.submit(command, id));
    if (refusal) change(() => []);
    return refusal;
  }

  async transfers(): Promise<Transfers> {
    const code = await import("./files/transfers.js");
    this.#transfers ??= new code.Transfers((frame) => this.#connection.send(frame));
    if (this.#isClosed) this.#transfers.close(CLOSED);
    return this.#transfers;
  }

  /** Resolves like `submit`. The call runs after that, at once or when its turn comes. */
  approve(card: Call, always: boolean): Promise<Problem | null> {
    const { nonce } = this.#runner;
    const command = withShownIfItFits<Approve>((approvalOf) => ({
      type: "approve",
      ...approvalOf(card),
      nonce,
      always,
      queue: true,
    }));
    return this.#unlessStale([card], () => this.#askToRun(command, card));
  }

  /** Resolves like `submit`. The approved calls are then claimed, each when its turn comes. */
  decide(approved: readonly Call[], declined: readonly Call[]): Promise<Problem | null> {
    const decline = declined.map(({ id }) => id);
    const command = withShownIfItFits<Decide>((approvalOf) => ({
      type: "decide",
      approve: approved.map(approvalOf),
      decline,
    }));
    return this.#unlessStale(approved, async () => {
      // Before it is sent, because its events can arrive before its reply.
      const forget = this.#claims.queue(approved);
      const refusal = await this.submit(command);
      if (refusal) forget();
      return refusal;
    });
  }

  withdraw(id: string): void {
    this.#outbox.withdraw(id);
    this.#showQueued();
  }

  loadOlder(): void {
    const before = this.#view.olderCursor;
    if (before === null || this.state.older === "loading") return;
    this.#connection.send({ type: "load_older", before });
    this.change({ older: "loading" });
  }

  list(request: ListConversations): void {
    this.#wantedList = request;
    this.#connection.send(request);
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

  /** Reads the cards' objects again, and sends the approval only if they are as they were shown. */
  #unlessStale(cards: readonly Call[], send: () => Promise<Problem | null>) {
    const check = this.previews.confirm(cards);
    // The store may be restored during the read, and then gives the cards' ids to other calls.
    const isGone = () => cards.some((card) => !currentCall(this.state.turns, card));
    const answered = check?.then((refusal) => (isGone() ? GONE : (refusal ?? send())));
    return this.#finishBeforeClosing(answered ?? send());
  }

  async #send(frame: Submit): Promise<Reply> {
    const replied = this.#outbox.submit(frame);
    this.#showQueued();
    const reply = await replied;
    const isErased = reply.refusal
      ? reply.refusal.code === "erased"
      : frame.command.type === "erase";
    if (isErased) this.#wholeResults.delete(frame.conversation ?? this.state.conversation);
    if (reply.refusal?.code === "erased" && !frame.conversation) this.#end("erased");
    return reply;
  }

  #showQueued(): void {
    if (this.state.connection !== "online") this.change({ queued: this.#outbox.types });
  }

  #askToRun(command: Approve | Claim, card: Call): Promise<Problem | null> {
    const answered = this.#send(frameOf(command)).then(({ refusal, grant }) => {
      if (grant?.call === card.id) this.#finishBeforeClosing(this.#run(grant, card));
      else if (!grant && !refusal && command.type === "approve") this.#claims.queue([card]);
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
    if (frame.type === "conversations") this.#wantedList = undefined;
    this.#transfers?.receive(frame);
    if (frame.type === "ready") {
      this.#runner.setClock(frame.time);
      this.#wholeResults.deleteOtherUsers();
      this.#resume(wantsOlder);
    }
    const hasNewEvents = frame.type === "ready" || (frame.type === "events" && !this.#view.replay);
    if (hasNewEvents) this.#claims.onEvents();
    if (hasNewEvents || frame.type === "older") {
      this.#options.onCalls(callsIn(this.state.turns), !hasNewEvents || !this.#wasReady);
      this.#wasReady = true;
    }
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
    if (this.#wantedList) this.list(this.#wantedList);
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

  #show(next: View): void {
    const calls = callsIn(next.state.turns);
    const registry = this.#options.registry();
    const canRetry = retriable(calls, registry);
    const previewed = this.previews.observe(calls, registry);
    const view = withCallFields(next, (call) => ({ canRetry: canRetry(call), ...previewed(call) }));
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
    this.previews.close();
    this.#isClosed = true;
    this.#transfers?.close(CLOSED);
  }
}

function saysErased(frame: ServerFrame): boolean {
  if (frame.type === "error") return frame.problem.code === "erased";
  return frame.type === "events" && frame.events.some(({ type }) => type === "conversation.erased");
}

function frameOf(command: Command, id = newId(), other?: string): Submit {
  return { type: "command", id, command, conversation: other ?? null };
}

/**
 * Builds a command whose approvals say what their cards showed, where that can be sent back as it
 * came and fits in a frame. The runner checks each grant against its card in any case.
 */
function withShownIfItFits<T extends Command>(
  build: (approvalOf: (card: Call) => Approval) => T,
): T {
  const withShown = (canEcho: boolean) =>
    build(({ id, revision, tool, arguments: args }) => ({
      call: id,
      revision,
      shown: canEcho && !hasRoundedInteger(args) ? { tool: tool.name, arguments: args } : null,
    }));
  return withShown(!isOversized(frameOf(withShown(true))));
}

function reportOf({ id, ...outcome }: Result, { idempotency_key }: Grant): Report {
  return { type: "report", call: id, body: null, error: null, idempotency_key, ...outcome };
}
