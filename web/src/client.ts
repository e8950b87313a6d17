/** The headless client: a store of `ChatState`, and everything that a user can do. */

import { encode, type JsonObject } from "./json.js";
import {
  aboutPage,
  checkConversation,
  checkOptions,
  type Options,
  socketUrl,
  wireContext,
} from "./options.js";
import { WITHDRAWN } from "./outbox.js";
import {
  type Attachment,
  type ListConversations,
  MESSAGE_CHARACTERS,
  newId,
  type Problem,
} from "./protocol.js";
import { canRun, registryOf, type UntypedTools } from "./registry.js";
import type { Runs } from "./runner.js";
import { CLOSED, GONE, Session } from "./session.js";
import {
  type Call,
  type ChatState,
  currentCall,
  findCall,
  INITIAL_STATE,
  identityOf,
  mayHaveChangedData,
  type Turn,
} from "./state.js";
import { recallConversation, rememberConversation } from "./storage.js";
import { inOrderProposed } from "./turn.js";

/** The socket outlives the last subscriber by this much, because React may remount at once. */
const CLOSE_DELAY_MS = 1_000;

const TOO_LONG = {
  code: "too_large",
  message: `A message can be at most ${MESSAGE_CHARACTERS.toLocaleString("en")} characters long.`,
};

/** Resolves to null once the server has stored the action, or to why it was refused. */
type Refusal = Promise<Problem | null>;

/** Has no side effect: the client is connected only while it has a subscriber or work to finish. */
export function createClient<Tools = UntypedTools>(options: Options<NoInfer<Tools>>): Client {
  return new Client(options as Options);
}

export class Client {
  readonly #options: Options;
  readonly #listeners = new Set<(state: ChatState) => void>();
  readonly #dataListeners = new Set<(call: Call) => void>();
  /** The changes of data that this page has announced, or that came before it was loaded. */
  readonly #knownChanges = new Set<string>();
  readonly #runs: Runs = new Map();
  #session: Session | undefined;
  #conversation: string | undefined;
  #erasing: string | undefined;
  #listRequest: ListConversations = { type: "list" };
  #closeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(options: Options) {
    checkOptions(options);
    this.#options = options;
    this.#conversation = options.conversation;
  }

  get state(): ChatState {
    return this.#session?.state ?? INITIAL_STATE;
  }

  /** Calls the listener after each change, until the returned function is called. */
  subscribe = (listener: (state: ChatState) => void): (() => void) => {
    this.#listeners.add(listener);
    this.#current();
    return () => {
      this.#listeners.delete(listener);
      this.#closeIfNoSubscriber();
    };
  };

  /** Calls the listener when a write has or may have changed data, whichever tab ran it. */
  onDataChange(listener: (call: Call) => void): () => void {
    this.#dataListeners.add(listener);
    return () => void this.#dataListeners.delete(listener);
  }

  /** Starts a turn, and supersedes an open one. `signal` stops the upload of its files. */
  async send(
    text: string,
    { files, signal }: { files?: readonly File[]; signal?: AbortSignal } = {},
  ): Refusal {
    if (!text.trim()) return { code: "empty", message: "The message is empty." };
    if ([...text].length > MESSAGE_CHARACTERS) return TOO_LONG;
    const context = wireContext(this.#options.context?.());
    const client = this.#aboutPage();
    return this.#current().send({ type: "send", text, context, client }, files, signal);
  }

  /** One of the open conversation's files. Rejects if it cannot be had. */
  async readFile(file: Attachment): Promise<File> {
    return (await this.#current().transfers()).read(file);
  }

  async stop(): Refusal {
    const turn = this.state.turns.at(-1);
    if (!turn || turn.outcome) return null;
    return this.#current().submit({ type: "stop", turn: turn.number });
  }

  /** Whether this page's registry has the call's tool. */
  canRun(call: Call): boolean {
    return canRun(registryOf(this.#options), call.tool.name);
  }

  /** Pass the call as it was shown: if it or its object has changed since, that is refused. */
  async approve(call: Call, { always = false } = {}): Refusal {
    return this.#obstacleTo([call]) ?? this.#current().approve(call, always);
  }

  /** Decides several calls at once, or none of them. */
  async decide({
    approve = [],
    decline = [],
  }: {
    approve?: readonly Call[];
    decline?: readonly Call[];
  }): Refusal {
    if (approve.length + decline.length === 0) return null;
    return this.#obstacleTo(approve, decline) ?? this.#current().decide(approve, decline);
  }

  /** Proposes the calls that take these back, last first. Each gets a card. */
  undo(calls: readonly Call[]): Refusal {
    const { previews } = this.#current();
    const lastFirst = [...calls].sort(inOrderProposed).reverse();
    return this.#propose("undo", lastFirst, (call) => previews.undoArguments(call));
  }

  /** Proposes writes again that did not happen. Each gets a card, and can be edited there. */
  retry(calls: readonly Call[]): Refusal {
    const inOrder = [...calls].sort(inOrderProposed);
    return this.#propose("retry", inOrder, (call) => (call.canRetry ? call.arguments : null));
  }

  /** Reads a waiting card's object again, as after a failure. */
  refreshPreview(call: Call): void {
    this.#current().previews.refresh(call);
  }

  /** The model hears the reason. */
  async decline(call: Call, reason?: string): Refusal {
    if (this.#isReplaced(call)) return GONE;
    const command = { type: "decline", call: call.id, reason: reason?.trim() || null } as const;
    return this.#current().submit(command);
  }

  /**
   * Resolves with the validator's verdict. The call then waits for approval again. If `signal`
   * aborts before that, the call keeps or gets back its arguments, and the refusal is `withdrawn`.
   */
  async edit(call: Call, args: JsonObject, { signal }: { signal?: AbortSignal } = {}): Refusal {
    const refusal = signal?.aborted ? WITHDRAWN : await this.#edit(call, args, signal);
    if (!signal?.aborted) return refusal;
    const now = currentCall(this.state.turns, call);
    // Other arguments than these are from another tab's later edit, which stands.
    const wasTaken = !refusal && now && encode(now.arguments) === encode(args);
    return (wasTaken && (await this.#edit(now, call.arguments))) || WITHDRAWN;
  }

  async #edit(call: Call, args: JsonObject, signal?: AbortSignal): Refusal {
    if (this.#isReplaced(call)) return GONE;
    const session = this.#current();
    const { id, revision } = call;
    const earlierProblem = currentCall(session.state.turns, call)?.editProblem;
    const command = { type: "edit", call: id, revision, arguments: args } as const;
    const commandId = newId();
    signal?.addEventListener("abort", () => session.withdraw(commandId));
    const refusal = await session.submit(command, commandId);
    if (refusal) return refusal;
    while (session === this.#session) {
      const now = currentCall(session.state.turns, call);
      if (!now) return GONE;
      if (now.status !== "waiting" || now.revision > revision) return null;
      if (now.editProblem !== earlierProblem) return now.editProblem;
      await this.#nextChange();
    }
    return CLOSED;
  }

  /** Thumbs up or down on a turn that has ended, in place of any earlier. Null takes it back. */
  async rate({ id, number }: Turn, rating: Turn["rating"], note?: string | null): Refusal {
    // Another conversation, or this one after a restore, has other turns with these numbers.
    if (!this.state.turns.some((turn) => turn.id === id)) return GONE;
    return this.#current().submit({ type: "feedback", turn: number, rating, note: note || null });
  }

  /** Takes back "always allow". */
  revoke(tool: string): Refusal {
    return this.#current().submit({ type: "revoke", tool });
  }

  /** Adds earlier turns to `state.turns`. */
  loadOlder(): void {
    this.#current().loadOlder();
  }

  /** Refreshes `state.conversations`. */
  listConversations({ search, limit }: { search?: string; limit?: number } = {}): void {
    this.#listRequest = { type: "list", search, limit };
    this.#current().list(this.#listRequest);
  }

  async rename(conversation: string, title: string): Refusal {
    const refusal = await this.#current().submit({ type: "rename", title }, newId(), conversation);
    this.#current().list(this.#listRequest);
    return refusal;
  }

  /** Opens one of the user's conversations or, without an id, a new one. */
  open(conversation: string = newId()): void {
    checkConversation(conversation);
    if (conversation !== this.state.conversation) this.#start(conversation);
  }

  /** Deletes a conversation for good. If it is the open one, a new one takes its place. */
  async erase(conversation: string): Refusal {
    const session = this.#current();
    const isOpen = conversation === session.state.conversation;
    this.#erasing = conversation;
    const refusal = await session.submit({ type: "erase" }, newId(), conversation);
    this.#erasing = undefined;
    // The `conversation.erased` event can arrive before the reply. It closes the session, which
    // refuses this command as `closed` although it worked.
    if (refusal && refusal.code !== "erased" && !(isOpen && refusal === CLOSED)) return refusal;
    if (isOpen && session === this.#session) this.open();
    this.#current().list(this.#listRequest);
    return null;
  }

  /** Connects again now, with a fresh ticket. Call it when another user has signed in. */
  reconnect(): void {
    this.#session?.reconnect();
  }

  #aboutPage() {
    return { ...aboutPage(registryOf(this.#options)), can_query: true };
  }

  #obstacleTo(approve: readonly Call[], decline: readonly Call[] = []): Problem | null {
    const name = approve.find((call) => !this.canRun(call))?.tool.name;
    if (name) return { code: "missing_tool", message: `This page cannot run ${name}.` };
    return [...approve, ...decline].some((call) => this.#isReplaced(call)) ? GONE : null;
  }

  async #propose(
    action: "undo" | "retry",
    earlier: Call[],
    argumentsFor: (call: Call) => JsonObject | null | undefined,
  ): Refusal {
    const calls = [];
    for (const each of earlier) {
      const call = currentCall(this.state.turns, each);
      const args = call && argumentsFor(call);
      if (!args) return GONE;
      calls.push({ call: call.id, arguments: args });
    }
    if (calls.length === 0) return null;
    return this.#current().submit({ type: "propose", action, calls, client: this.#aboutPage() });
  }

  #announceChanges(calls: Call[], areHistory: boolean): void {
    for (const call of calls.filter(mayHaveChangedData)) {
      // A write whose success comes late may have landed after the page last read its data.
      const change = `${identityOf(call)} ${call.lateResult?.status === "ok"}`;
      if (!areHistory && !this.#knownChanges.has(change)) tell(this.#dataListeners, () => call);
      this.#knownChanges.add(change);
    }
  }

  /** Whether the call's id now names another call, as after a restore or in another conversation. */
  #isReplaced(call: Call): boolean {
    const { turns } = this.state;
    return findCall(turns, call.id) !== currentCall(turns, call);
  }

  #current(): Session {
    this.#closeIfNoSubscriber();
    const { url } = this.#options;
    return this.#session ?? this.#start(this.#conversation ?? recallConversation(url) ?? newId());
  }

  #start(conversation: string, replacesErased = false): Session {
    const options = this.#options;
    this.#conversation = conversation;
    rememberConversation(options.url, conversation);
    this.#session?.closeWhenDone();
    const session = new Session(conversation, {
      url: socketUrl(options.url),
      ticket: () => options.ticket(),
      registry: () => registryOf(options),
      previews: () => options.previews ?? {},
      runs: this.#runs,
      onCalls: (calls, areHistory) => this.#announceChanges(calls, areHistory),
      onChange: () => this.#notify(),
      onEnd: (cause) =>
        cause === "erased"
          ? this.#start(newId(), this.#erasing !== conversation)
          : this.#start(conversation),
    });
    this.#session = session;
    this.#closeIfNoSubscriber();
    session.change({ replacesErased });
    return session;
  }

  #closeIfNoSubscriber(): void {
    clearTimeout(this.#closeTimer);
    if (this.#listeners.size > 0) return;
    this.#closeTimer = setTimeout(() => {
      this.#session?.closeWhenDone();
      this.#session = undefined;
    }, CLOSE_DELAY_MS);
  }

  #nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const unsubscribe = this.subscribe(() => resolve(unsubscribe()));
    });
  }

  #notify(): void {
    tell(this.#listeners, () => this.state);
  }
}

function tell<T>(listeners: Set<(value: T) => void>, latest: () => T): void {
  for (const listener of [...listeners]) {
    try {
      listener(latest());
    } catch (error) {
      // An error in the app's listener must not stop a call from being run or reported.
      console.error("Sayso: a subscriber failed.", error);
    }
  }
}
