/** Keeps a socket to the gateway open: tickets, backoff, and noticing a link that has died. */

import { encode } from "./json.js";
import {
  CLOSE_BAD_ORIGIN,
  type ClientFrame,
  type Hello,
  type Problem,
  type ServerFrame,
} from "./protocol.js";
import type { ChatState } from "./state.js";
import { NO_TICKET, userOf } from "./ticket.js";

const OPEN_MS = 20_000;
const QUIET_MS = 15_000;
const PONG_MS = 8_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 15_000;
const TRIES_BEFORE_FAILED = 5;

interface ConnectionOptions {
  url: string;
  ticket(): string | Promise<string>;
  /** Where to resume. Asked once for each socket. */
  position(): Pick<Hello, "conversation" | "cursor" | "mark">;
  onUser(user: string): void;
  onFrame(frame: ServerFrame): void;
  onDown(status: ChatState["connection"], problem: Problem | null): void;
  /** The app handed over another user's ticket. The connection is closed by then. */
  onOtherUser(): void;
}

export class Connection {
  /** Whom the first ticket named. */
  user: string | undefined;
  readonly #options: ConnectionOptions;
  readonly #lifetime = new AbortController();
  /** Aborted when a socket is dropped, which removes its listeners and ignores its late ticket. */
  #attempt = new AbortController();
  #socket: WebSocket | undefined;
  #ready = false;
  #wasReady = false;
  #failures = 0;
  #problem: Problem | null = null;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #renewal: ReturnType<typeof setTimeout> | undefined;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    const { signal } = this.#lifetime;
    const checkNow = () => (this.#ready ? this.#ping() : this.#socket || this.open());
    const onVisibility = () => document.hidden || checkNow();
    globalThis.addEventListener?.("online", checkNow, { signal });
    globalThis.document?.addEventListener("visibilitychange", onVisibility, { signal });
  }

  /** Opens a new socket now, with a fresh ticket. */
  async open(): Promise<void> {
    this.#dropSocket();
    const { signal } = this.#attempt;
    this.#after(OPEN_MS, () => this.#retryLater());
    const ticket = await this.#ticket(signal);
    if (!ticket) return;
    try {
      const socket = new WebSocket(this.#options.url);
      const hello = () =>
        socket.send(encode({ type: "hello", ticket, ...this.#options.position() }));
      socket.addEventListener("open", hello, { signal });
      socket.addEventListener("message", ({ data }) => this.#receive(data), { signal });
      socket.addEventListener("close", ({ code }) => this.#retryLater(code), { signal });
      this.#socket = socket;
    } catch (error) {
      this.#problem = { code: "no_socket", message: String(error) };
      this.#retryLater();
    }
  }

  /** Returns false, and drops the frame, unless the gateway is ready. Callers resend on `ready`. */
  send(frame: ClientFrame): boolean {
    if (this.#ready) this.#socket?.send(encode(frame));
    return this.#ready;
  }

  close(): void {
    this.#dropSocket();
    this.#lifetime.abort();
  }

  async #ticket(signal: AbortSignal): Promise<string | undefined> {
    let ticket: unknown;
    try {
      ticket = await this.#options.ticket();
      if (typeof ticket !== "string" || !ticket) throw new TypeError("It gave no string.");
    } catch (error) {
      console.error("Sayso: the `ticket` function failed.", error);
      if (signal.aborted) return;
      this.#problem = NO_TICKET;
      this.#retryLater();
      return;
    }
    if (signal.aborted) return;
    if (this.user === undefined) {
      this.user = userOf(ticket);
      this.#options.onUser(this.user);
      if (signal.aborted) return;
    }
    if (this.user === userOf(ticket)) return ticket;
    this.close();
    this.#options.onOtherUser();
  }

  #receive(data: string): void {
    const frame: ServerFrame = JSON.parse(data);
    if (frame.type === "reset") this.#ready = false;
    if (frame.type === "ready") {
      this.#ready = this.#wasReady = true;
      this.#failures = 0;
    }
    if (frame.type === "ready" || frame.type === "renewed") this.#renewIn(frame.renew_in);
    // An error explains a close only if it is the last frame before it.
    this.#problem = frame.type === "error" ? frame.problem : null;
    this.#after(QUIET_MS, () => this.#ping());
    this.#options.onFrame(frame);
  }

  #renewIn(seconds: number): void {
    const { signal } = this.#attempt;
    clearTimeout(this.#renewal);
    this.#renewal = setTimeout(async () => {
      const ticket = await this.#ticket(signal);
      if (ticket) this.send({ type: "renew", ticket });
    }, Math.max(seconds, 1) * 1000);
  }

  #ping(): void {
    this.send({ type: "ping" });
    this.#after(PONG_MS, () => this.#retryLater());
  }

  #retryLater(code?: number): void {
    this.#dropSocket();
    const originRefused = code === CLOSE_BAD_ORIGIN;
    const longestWait = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    if (!originRefused) this.#after(longestWait * (0.5 + Math.random() / 2), () => this.open());

    const trying = this.#wasReady ? "reconnecting" : "connecting";
    const failed = originRefused || this.#failures >= TRIES_BEFORE_FAILED;
    this.#options.onDown(failed ? "failed" : trying, this.#problem);
  }

  #dropSocket(): void {
    this.#attempt.abort();
    this.#attempt = new AbortController();
    this.#socket?.close();
    this.#socket = undefined;
    this.#ready = false;
    clearTimeout(this.#timer);
    clearTimeout(this.#renewal);
  }

  /** One timer serves opening, pinging and retrying, since only one of them is ever due. */
  #after(milliseconds: number, action: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, milliseconds);
  }
}
