/** Lets the user drop files anywhere on the chat, or paste them. */

import type { LitElement, ReactiveController } from "lit";
import type { Client } from "../client.js";

type Host = LitElement & { client: Client | undefined };

export class FileDrop implements ReactiveController {
  /** Whether files are being dragged over the chat. */
  isOver = false;
  readonly #host: Host;
  readonly #attach: (files: File[]) => void;
  #listening: AbortController | undefined;

  constructor(host: Host, attach: (files: File[]) => void) {
    this.#host = host;
    this.#attach = attach;
    host.addController(this);
  }

  hostConnected(): void {
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) {
      this.#host.addEventListener(type, (event) => this.#onDrag(event), { signal });
    }
    this.#host.addEventListener("paste", (event) => this.#onPaste(event), { signal });
  }

  hostDisconnected(): void {
    this.#listening?.abort();
  }

  #onDrag(event: DragEvent): void {
    if (!this.#host.client?.state.takesFiles || !event.dataTransfer?.types.includes("Files"))
      return;
    event.preventDefault();
    // The page around the chat may take dropped files too.
    event.stopPropagation();
    this.isOver = event.type === "dragenter" || event.type === "dragover";
    this.#host.requestUpdate();
    if (event.type === "drop") this.#attach([...event.dataTransfer.files]);
  }

  #onPaste(event: ClipboardEvent): void {
    const { files = [], types = [] } = event.clipboardData ?? {};
    // Spreadsheets and word processors add a picture of the text that was copied.
    const isRichText = ["text/plain", "text/html"].every((type) => types.some((t) => t === type));
    if (!this.#host.client?.state.takesFiles || files.length === 0 || isRichText) return;
    event.preventDefault();
    this.#attach([...files]);
  }
}
