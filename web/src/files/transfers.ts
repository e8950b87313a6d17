/** Moves one conversation's files over its socket. It is loaded when a file first needs it. */

import type { JsonObject } from "../json.js";
import {
  type Attachment,
  type ClientFrame,
  type Download,
  newId,
  type Problem,
  type ServerFrame,
  sleep,
  type Transferred,
  type Upload,
} from "../protocol.js";
import type { Call } from "../state.js";
import { withFiles } from "./arguments.js";
import { overLimit, PIECE_BYTES } from "./limits.js";

/** The gateway closes a socket that sends too many frames, so a long transfer slows down. */
const PIECES_AT_FULL_SPEED = 300;
const PAUSE_MS = 120;
const MINUTE_MS = 60_000;
const NAME_CHARACTERS = 255;

const WITHDRAWN = { code: "withdrawn", message: "The upload was stopped." };

type TransferReply = Pick<Transferred, "refusal" | "file" | "data">;
/** In place of a reply: the socket is a new one, which knows nothing of the last one's upload. */
const RECONNECTED: TransferReply = {};

export class Transfers {
  readonly #send: (frame: ClientFrame) => void;
  readonly #awaited = new Map<string, (reply: TransferReply) => void>();
  readonly #contents = new Map<string, Promise<Blob>>();
  #uploads: Promise<unknown> = Promise.resolve();
  #downloads: Promise<unknown> = Promise.resolve();
  #sentAt: number[] = [];
  #closed: Problem | undefined;

  constructor(send: (frame: ClientFrame) => void) {
    this.#send = send;
  }

  receive(frame: ServerFrame): void {
    if (frame.type === "ready") for (const settle of this.#awaited.values()) settle(RECONNECTED);
    // A frame that the gateway cannot read is answered with a `reply`.
    if (frame.type === "transferred" || frame.type === "reply")
      this.#awaited.get(frame.id)?.(frame);
  }

  close(refusal: Problem): void {
    this.#closed = refusal;
    for (const settle of this.#awaited.values()) settle({ refusal });
  }

  /** Resolves to what a `send` must name, or to why one of the files was refused. */
  upload(
    files: readonly File[],
    onProgress: (bytes: number) => void,
    signal?: AbortSignal,
  ): Promise<Attachment[] | Problem> {
    const refusal = files.map(overLimit).find(Boolean);
    if (refusal) return Promise.resolve(refusal);
    const uploadAll = async () => {
      const attachments: Attachment[] = [];
      for (const file of files) {
        const before = attachments.reduce((sum, { size }) => sum + size, 0);
        const outcome = await this.#uploadOne(file, (bytes) => onProgress(before + bytes), signal);
        if ("code" in outcome) return outcome;
        attachments.push(outcome);
      }
      return attachments;
    };
    // A socket takes one file at a time.
    const done = this.#uploads.then(uploadAll);
    this.#uploads = done;
    return done;
  }

  /** Rejects with the server's words if the file is gone. */
  async read({ id, name, size, media_type }: Attachment): Promise<File> {
    let content = this.#contents.get(id);
    if (!content) {
      content = this.#downloads.then(() => this.#download(id, size));
      this.#contents.set(id, content);
      this.#downloads = content.catch(() => this.#contents.delete(id));
    }
    return new File([await content], name, { type: media_type });
  }

  /** The card's arguments as the registry gets them, with the files that the card showed. */
  async argumentsOf({ arguments: args, tool, files }: Call): Promise<JsonObject> {
    const read = await Promise.all(files.map((file) => this.read(file)));
    return withFiles(args, tool.arguments, read) as JsonObject;
  }

  async #uploadOne(
    file: File,
    onProgress: (bytes: number) => void,
    signal?: AbortSignal,
  ): Promise<Attachment | Problem> {
    // It is read once, because the file on disk can change or go while it is sent.
    const bytes = await file.arrayBuffer().catch(() => null);
    if (!bytes) return { code: "no_file", message: `“${file.name}” could not be read.` };
    const name = [...(file.name || "file")].slice(-NAME_CHARACTERS).join("");
    const size = bytes.byteLength;
    for (let offset = 0; ; ) {
      const data = toBase64(new Uint8Array(bytes.slice(offset, offset + PIECE_BYTES)));
      const frame = { type: "upload", id: newId(), name, size, offset, data } as const;
      const reply = await this.#ask(frame, signal);
      if (reply.refusal) return reply.refusal;
      offset = reply === RECONNECTED ? 0 : Math.min(offset + PIECE_BYTES, size);
      onProgress(offset);
      if (reply.file) {
        this.#contents.set(reply.file.id, Promise.resolve(new Blob([bytes])));
        return reply.file;
      }
    }
  }

  async #download(file: string, size: number): Promise<Blob> {
    const pieces: Uint8Array<ArrayBuffer>[] = [];
    for (let received = 0; received < size; ) {
      const frame = { type: "download", id: newId(), file, piece: pieces.length } as const;
      const { refusal, data } = await this.#ask(frame);
      if (refusal) throw new Error(refusal.message);
      if (!data) continue;
      const piece = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
      pieces.push(piece);
      received += piece.length;
    }
    return new Blob(pieces);
  }

  /** While the socket is down the frame is dropped, and the reply is `RECONNECTED` in the end. */
  async #ask(frame: Upload | Download, signal?: AbortSignal): Promise<TransferReply> {
    this.#sentAt = [...this.#sentAt.filter((at) => at > Date.now() - MINUTE_MS), Date.now()];
    if (this.#sentAt.length > PIECES_AT_FULL_SPEED) await sleep(PAUSE_MS);
    if (this.#closed || signal?.aborted) return { refusal: this.#closed ?? WITHDRAWN };
    const waiting = new AbortController();
    const reply = await new Promise<TransferReply>((settle) => {
      this.#awaited.set(frame.id, settle);
      const withdraw = () => settle({ refusal: WITHDRAWN });
      signal?.addEventListener("abort", withdraw, { signal: waiting.signal });
      this.#send(frame);
    });
    waiting.abort();
    this.#awaited.delete(frame.id);
    return reply;
  }
}

function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
