/** One user's one conversation: joins the socket, the outbox, the reducer and the runner. */

import { Connection } from "./connection.js";
import type { Result } from "./executor.js";
import { Outbox } from "./outbox.js";
import { type Command, newId, type Problem, type Report, type ServerFrame } from "./protocol.js";
import type { Registry } from "./registry.js";
import { Runner } from "./runner.js";
import type { ChatState } from "./state.js";
import { forgetResult, keepResult, keptResults } from "./storage.js";
import { emptyView, type View, withFrame, withState } from "./view.js";

const LONGEST_FINISH_MS = 10 * 60_000;

export const CLOSED: Problem = { code: "closed", message: "This conversation was closed." };

interface SessionOptions {
  url: string;
  ticket(): string | Promise<string>;
  registry(): Registry;
  onChange(): void;
  /** The session has closed, and another must take its place. */
  onEnd(cause: "erased" | "other user"): void;
}

export class Session {
  readonly runner: Runner;
  readonly #options: SessionOptions;
  readonly #connection: Connection;
  readonly #outbox: Outbox;
  #view: View;
  #unfinished = 0;
  #closeTimer: ReturnType<typeof setTimeout> | undefined;
  #erased = false;
  #wantsList = false;

  constructor(conversation: string, options: SessionOptions) {
    this.#options = options;
    this.#view = emptyView(conversation);
    this.runner = new Runner(options.registry);
    this.#outbox = new Outbox((frame) => this.#connection.send(frame));
    this.#connection = new Connection({
      url: options.url,
      ticket: options.ticket,
      position: () => {
        this.#view = { ...this.#view, replay: [] };
        return { conversation, cursor: this.#view.cursor };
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
   * Resolves to the refusal, or to null once the command is stored. A call that the reply grants
   * runs on after that. `other` names another conversation, which only `erase` may do.
   */
  async submit(command: Command, id = newId(), other?: string): Promise<Problem | null> {
    this.#unfinished++;
    const frame = { type: "command", id, command, conversation: other ?? null } as const;
    const { refusal, grant } = await this.#outbox.submit(frame);
    if (refusal?.code === "erased" && !other) this.#end("erased");
    const granted = grant && "nonce" in command && grant.call === command.call;
    const running = granted ? this.runner.run(grant) : Promise.resolve(null);
    running.then((result) => {
      if (result && !this.#erased) this.#report(newId(), reportOf(result));
      this.#unfinished--;
      if (this.#closeTimer) this.closeWhenDone();
    });
    return refusal ?? null;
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

  /** Closes once every command is answered and every running call is reported, or in time anyway. */
  closeWhenDone(): void {
    this.#closeTimer ??= setTimeout(() => this.#close(), LONGEST_FINISH_MS);
    if (this.#unfinished === 0) this.#close();
  }

  #receive(frame: ServerFrame): void {
    if (saysErased(frame)) {
      this.#end("erased");
      return;
    }
    const wantsOlder = this.state.older === "loading";
    this.#show(withFrame(this.#view, frame));
    if (frame.type === "reply") this.#outbox.receive(frame);
    if (frame.type === "conversations") this.#wantsList = false;
    if (frame.type === "ready") {
      this.runner.setClock(frame.time);
      this.#resume(wantsOlder);
    }
    if (this.#closeTimer) return;
    for (const call of this.runner.takeClaimable()) {
      this.submit({ type: "claim", call: call.id, nonce: this.runner.nonce });
    }
  }

  /** Sends again whatever the last socket, or the last page, got no answer to. */
  #resume(wantsOlder: boolean): void {
    this.#outbox.flush();
    for (const { id, report } of this.#keptResults()) {
      if (!this.#outbox.has(id)) this.#report(id, report);
    }
    if (wantsOlder) this.loadOlder();
    if (this.#wantsList) this.list();
  }

  #keptResults() {
    return keptResults(this.#connection.user ?? "", this.state.conversation);
  }

  async #report(id: string, report: Report): Promise<void> {
    const { conversation } = this.state;
    keepResult({ user: this.#connection.user ?? "", conversation, id, report });
    if ((await this.submit(report, id)) !== CLOSED) forgetResult(id);
  }

  #show(view: View): void {
    const changed = view.state !== this.state;
    this.#view = view;
    if (!changed) return;
    this.runner.observe(view.state.turns);
    if (!this.#closeTimer) this.#options.onChange();
  }

  #end(cause: "erased" | "other user"): void {
    this.#close();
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

function reportOf({ id, ...outcome }: Result): Report {
  return { type: "report", call: id, body: null, error: null, idempotency_key: null, ...outcome };
}
