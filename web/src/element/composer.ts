/** The box that the user types in, with the files that they have attached. */

import { html, nothing, type PropertyValues } from "lit";
import { live } from "lit/directives/live.js";
import { overLimit } from "../files/limits.js";
import type { Problem } from "../protocol.js";
import type { ChatState } from "../state.js";
import { ChildElement } from "./child-element.js";
import { Drafts, joined, UNSTARTED, type Unsent } from "./drafts.js";
import { isUploading, renderFile } from "./files.js";
import { icon } from "./icons.js";

const NOTHING: Unsent = { text: "", files: [] };
/** How a PDF, a PNG, a JPEG, a GIF and a WebP image begin. */
const KNOWN_START = /^(%PDF-|.PNG|\uFFFD{3}|GIF8|RIFF.{1,4}WEBP)/s;

export class SaysoComposer extends ChildElement {
  static override properties = { state: { attribute: false }, unsent: { state: true } };

  declare state: ChatState;
  declare unsent: Unsent;
  #drafts: Drafts | undefined;
  /** The conversation that `unsent` is for, and whether that is known to have no message. */
  #place = { conversation: "", isBlank: false };
  #upload: AbortController | undefined;

  constructor() {
    super();
    this.unsent = NOTHING;
  }

  get #box(): HTMLTextAreaElement {
    return this.querySelector("textarea") as HTMLTextAreaElement;
  }

  override focus(): void {
    this.#box?.focus();
  }

  /** A refused message goes back into the box, so nothing that was typed is lost. */
  async send(text: string, files: readonly File[] = []): Promise<void> {
    const [drafts, { conversation }] = [this.#drafts, this.state];
    this.problem = null;
    this.#upload = new AbortController();
    // A message needs words, so one that has only files says their names.
    const words = text || files.map(({ name }) => name).join(", ");
    const problem = await this.client
      .send(words, { files, signal: this.#upload.signal })
      .catch((error) => {
        reportError(error);
        return { code: "failed", message: this.strings.failed };
      });
    // The text is not put back if its conversation closed, since another user may have signed in.
    if (!problem || problem.code === "closed") return;
    if (conversation !== this.state.conversation) {
      drafts?.add(conversation, { text, files });
      return;
    }
    this.unsent = joined({ text, files }, this.unsent);
    if (problem.code !== "withdrawn") this.problem = problem;
  }

  /** The server checks each file's type. The plain cases are refused here, to spare the user a wait. */
  async attach(files: readonly File[]): Promise<void> {
    this.problem = null;
    for (const file of files) {
      const start = await file
        .slice(0, 1024)
        .text()
        .catch(() => "\0");
      const isKnown = KNOWN_START.test(start) || !start.includes("\0");
      const unknown = { code: "file_type", message: this.strings.notAttachable(file.name) };
      const problem = isKnown ? overLimit(file, this.unsent.files.length) : unknown;
      if (problem) this.problem = problem;
      else this.unsent = joined(this.unsent, { text: "", files: [file] });
    }
  }

  /** For buttons that have no place of their own in which to say that they were refused. */
  async showRefusal(action: Promise<Problem | null>): Promise<void> {
    this.problem = null;
    // One click can start several actions, and one that succeeds must not hide another's refusal.
    this.problem = (await action) ?? this.problem;
  }

  forgetDraft(conversation: string): void {
    this.#drafts?.take(conversation);
    if (conversation === this.#place.conversation) this.unsent = NOTHING;
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has("state")) this.#follow(this.state);
    if (changed.has("unsent")) this.#drafts?.keep(this.#place.conversation, this.unsent);
  }

  protected override updated(changed: PropertyValues<this>): void {
    if (changed.has("unsent")) this.fit();
  }

  /** Sizes the box to its text. Unlike a `style` attribute, this passes a strict security policy. */
  fit(): void {
    const box = this.#box;
    box.style.height = "";
    if (box.value && box.scrollHeight) box.style.height = `${box.scrollHeight}px`;
  }

  /** Shows the draft of the conversation and the user that are now current. */
  #follow({ conversation, user, connection, turns, sending, replacesErased }: ChatState): void {
    const left = this.#place;
    const hasMoved = conversation !== left.conversation;
    const isNewUser = user !== "" && user !== this.#drafts?.user;
    if (this.#drafts && (hasMoved || isNewUser)) {
      if (left.isBlank || replacesErased)
        this.#drafts.add(UNSTARTED, this.#drafts.take(left.conversation));
      this.unsent = NOTHING;
      this.problem = null;
    }
    if (isNewUser) this.#drafts = new Drafts(user);
    const isBlank = connection === "online" && turns.length + sending.length === 0;
    this.#place = { conversation, isBlank };
    if (!this.#drafts) return;
    if (hasMoved || isNewUser) this.unsent = joined(this.#drafts.take(conversation), this.unsent);
    if (isBlank) this.unsent = joined(this.#drafts.take(UNSTARTED), this.unsent);
  }

  protected override render() {
    const { strings, state, unsent } = this;
    const canStop = this.#isUploading || state.turns.at(-1)?.outcome === null;
    const stop = html`<button type="button" class="round" part="button stop" title=${strings.stop}
      aria-label=${strings.stop} @click=${this.#stop}>${icon("stop")}</button>`;
    const isEmpty = !unsent.text && unsent.files.length === 0;
    return html`${this.renderProblem()} ${this.#renderFiles()}
      <form class="composer ${isEmpty ? "empty" : ""}" part="composer" @submit=${this.#submit}>
        ${state.takesFiles ? this.#renderAttach() : nothing}
        <textarea rows="1" dir="auto" enterkeyhint="send" aria-label=${strings.message}
          placeholder=${strings.placeholder} .value=${live(unsent.text)} @keydown=${this.#onKey}
          @input=${() => this.#edit({ text: this.#box.value })}></textarea>
        ${canStop ? stop : nothing}
        <button class="round primary" part="button send" title=${strings.send}
          aria-label=${strings.send} aria-disabled=${this.#isUploading || nothing}>${icon("send")}</button>
      </form>`;
  }

  #renderAttach() {
    const { attach } = this.strings;
    const choose = ({ target }: Event) => {
      const input = target as HTMLInputElement;
      this.attach([...(input.files ?? [])]);
      input.value = "";
    };
    return html`<input type="file" multiple hidden @change=${choose} />
      <button type="button" class="round plain" part="button attach" title=${attach} aria-label=${attach}
        @click=${() => this.querySelector("input")?.click()}>${icon("clip")}</button>`;
  }

  #renderFiles() {
    const { files } = this.unsent;
    const renderRow = (file: File, place: number) => {
      const label = this.strings.removeFile(file.name);
      const remove = () => {
        this.#edit({ files: files.filter((_, other) => other !== place) });
        this.focus();
      };
      const button = html`<button class="round plain" part="button" title=${label} aria-label=${label}
        @click=${remove}>${icon("close")}</button>`;
      return renderFile(file, this.client, button);
    };
    return files.length > 0 ? html`<ul class="files">${files.map(renderRow)}</ul>` : nothing;
  }

  get #isUploading(): boolean {
    return this.state.sending.some(isUploading);
  }

  /** An error was about the message as it was, so it goes when that changes. */
  #edit(change: Partial<Unsent>): void {
    this.unsent = { ...this.unsent, ...change };
    this.problem = null;
  }

  #onKey(event: KeyboardEvent): void {
    if (event.key === "Enter" && !event.shiftKey) this.#submit(event);
  }

  #submit(event: Event): void {
    event.preventDefault();
    const [text, { files }] = [this.unsent.text.trim(), this.unsent];
    // A message would overtake the one whose files are still on their way.
    if ((!text && files.length === 0) || this.#isUploading) return;
    this.unsent = NOTHING;
    this.send(text, files);
  }

  #stop(): void {
    this.focus();
    if (this.#isUploading) this.#upload?.abort();
    else this.showRefusal(this.client.stop());
  }
}
