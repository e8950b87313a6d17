/** The buttons under an answer: Copy, thumbs up and thumbs down, and then the user's note. */

import { html, nothing, type PropertyValues } from "lit";
import { NOTE_CHARACTERS } from "../protocol.js";
import type { Turn } from "../state.js";
import { ChildElement } from "./child-element.js";
import { renderCopy } from "./copy.js";
import { icon } from "./icons.js";
import { onEscape } from "./keys.js";
import { wordsFor } from "./strings.js";

type Feedback = Pick<Turn, "rating" | "note">;

export class SaysoFeedback extends ChildElement {
  static override properties = {
    turn: { attribute: false },
    chosen: { state: true },
    saving: { state: true },
    isWriting: { state: true },
  };

  declare turn: Turn;
  /** What the user chose last. It shows at once, until the turn has it or it is refused. */
  declare chosen: Feedback | undefined;
  /** How many choices wait for the server's reply. */
  declare saving: number;
  declare isWriting: boolean;

  constructor() {
    super();
    this.saving = 0;
  }

  get #shown(): Feedback {
    return this.chosen ?? this.turn;
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    // The reply and the event come in either order.
    const { rating, note } = this.turn;
    const hasArrived = this.chosen?.rating === rating && this.chosen.note === note;
    if (!this.saving && (hasArrived || changed.has("turn"))) this.chosen = undefined;
    if (!this.#shown.rating) this.isWriting = false;
  }

  protected override render() {
    const { strings } = this;
    const said = this.turn.answers.map(({ text }) => text).join("\n\n");
    return html`<div class="answer-buttons">
        ${renderCopy(said, strings.copyAnswer, strings)}
        ${this.#renderThumb("up", strings.thumbsUp)} ${this.#renderThumb("down", strings.thumbsDown)}
      </div>
      ${this.#shown.rating ? this.#renderGiven() : nothing} ${this.renderProblem()}`;
  }

  #renderThumb(rating: "up" | "down", label: string) {
    const isPressed = this.#shown.rating === rating;
    const press = () => {
      this.isWriting = rating === "down";
      this.#save({ rating: isPressed ? null : rating, note: null });
    };
    return html`<button class="round plain" part="button thumbs-${rating}" aria-label=${label}
      title="${label}\n${this.strings.feedbackReaders}" aria-pressed=${isPressed}
      @click=${press}>${icon(rating === "up" ? "thumbsUp" : "thumbsDown")}</button>`;
  }

  #renderGiven() {
    const { strings } = this;
    const status = this.saving ? strings.feedbackSaving : strings.feedbackSaved;
    return html`<div class="feedback" part="feedback">
      <p class="quiet">${status} ${strings.feedbackReaders}</p>
      ${this.isWriting ? this.#renderForm() : this.#renderNote()}
    </div>`;
  }

  #renderNote() {
    const { note } = this.#shown;
    const write = () => {
      this.isWriting = true;
      this.focusOn("input");
    };
    return html`${note ? html`<p class="note" dir="auto">${note}</p>` : nothing}
      <button class="link" part="button" @click=${write}>
        ${note ? this.strings.editNote : this.strings.addNote}
      </button>`;
  }

  #renderForm() {
    const { strings } = this;
    const close = () => {
      this.isWriting = false;
      // A note can be stored long after it was sent, when the user is typing somewhere else.
      if (this.matches(":focus-within")) this.focusOn(".link");
    };
    const submit = async (event: Event) => {
      event.preventDefault();
      const note = this.querySelector("input")?.value.trim() || null;
      // The form stays until the note is stored, so that a refusal loses nothing that was typed.
      if (await this.#save({ rating: this.#shown.rating, note })) close();
    };
    return html`<form @submit=${submit} @keydown=${onEscape(close)}>
      <label class="field">
        <span>${strings.note}</span>
        <input maxlength=${NOTE_CHARACTERS} autocomplete="off" dir="auto" value=${this.#shown.note ?? ""} />
      </label>
      <div class="actions">
        <button class="strong" part="button">${strings.sendNote}</button>
        <button type="button" class="plain" part="button" @click=${close}>${strings.noNote}</button>
      </div>
    </form>`;
  }

  /** Resolves to whether the server stored it. */
  async #save(feedback: Feedback): Promise<boolean> {
    this.chosen = feedback;
    this.problem = null;
    this.saving++;
    const refusal = await this.client.rate(this.turn, feedback.rating, feedback.note);
    this.saving--;
    if (!refusal) return true;
    if (this.chosen === feedback) this.chosen = undefined;
    this.problem = { message: this.strings.feedbackNotSaved(wordsFor(refusal, this.strings)) };
    return false;
  }
}
