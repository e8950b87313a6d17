/** Sends one command at a time, and again under the same id until the agent replies. */

import { deeperThan, encode, utf8 } from "./json.js";
import { FRAME_BYTES, JSON_DEPTH, type Problem, type Reply, type Submit } from "./protocol.js";

const RESEND_MS = 3_000;

/** A report names a call too, but the server checks its idempotency key. */
const DECISIONS = ["approve", "claim", "decline", "decide", "edit", "propose", "stop", "feedback"];

const TOO_LARGE = { code: "too_large", message: "That is too large to send." };
export const WITHDRAWN = { code: "withdrawn", message: "The edit was taken back." };

export class Outbox {
  #queue: { frame: Submit; settle: (reply: Reply) => void; sent?: boolean }[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closed: Problem | undefined;
  readonly #transmit: (frame: Submit) => boolean;

  constructor(transmit: (frame: Submit) => boolean) {
    this.#transmit = transmit;
  }

  get types(): string[] {
    return this.#queue.map(({ frame }) => frame.command.type);
  }

  has(id: string): boolean {
    return this.#queue.some(({ frame }) => frame.id === id);
  }

  submit(frame: Submit): Promise<Reply> {
    const problem = this.#closed ?? (isOversized(frame) ? TOO_LARGE : null);
    if (problem) return Promise.resolve(refusal(frame.id, problem));

    return new Promise((settle) => {
      const place = isUrgent(frame) ? this.#queue.findIndex((item) => !isUrgent(item.frame)) : -1;
      this.#queue.splice(place < 0 ? this.#queue.length : place, 0, { frame, settle });
      if (this.#queue.length === 1) this.flush();
    });
  }

  receive(reply: Reply): void {
    const answered = this.#queue.find(({ frame }) => frame.id === reply.id);
    if (!answered) return;
    this.#queue = this.#queue.filter((item) => item !== answered);
    answered.settle(reply);
    this.flush();
  }

  /** Sends the first command now. */
  flush(): void {
    clearTimeout(this.#timer);
    const [first] = this.#queue;
    if (!first) return;
    this.#timer = setTimeout(() => this.flush(), RESEND_MS);
    if (this.#transmit(first.frame)) first.sent = true;
  }

  /** Refuses a command that has not left the page. One that has may be stored, so it stays. */
  withdraw(id: string): void {
    if (this.#queue.some(({ frame, sent }) => frame.id === id && !sent)) {
      this.receive(refusal(id, WITHDRAWN));
    }
  }

  /** Refuses the commands that name a call or a turn, since a restore uses those names again. */
  dropDecisions(problem: Problem): void {
    const dropped = this.#queue.filter(({ frame }) => DECISIONS.includes(frame.command.type));
    this.#queue = this.#queue.filter((item) => !dropped.includes(item));
    for (const { frame, settle } of dropped) settle(refusal(frame.id, problem));
  }

  /** Refuses every command, now and from now on. */
  close(problem: Problem): void {
    this.#closed = problem;
    clearTimeout(this.#timer);
    for (const { frame, settle } of this.#queue.splice(0)) settle(refusal(frame.id, problem));
  }
}

export function isOversized(frame: Submit): boolean {
  return utf8(encode(frame)).length > FRAME_BYTES || deeperThan(JSON_DEPTH, frame);
}

/** These mean the same in any order, so they need not wait behind a command that gets no reply. */
function isUrgent({ command }: Submit): boolean {
  return command.type === "stop" || command.type === "report";
}

function refusal(id: string, problem: Problem): Reply {
  return { type: "reply", id, refusal: problem, grant: null };
}
