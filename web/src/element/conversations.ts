/** The list of the user's conversations. Fires `done` when the chat should show again. */

import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { type Listing, MOST_LISTED_CONVERSATIONS, TITLE_CHARACTERS } from "../protocol.js";
import type { ChatState } from "../state.js";
import { ChildElement } from "./child-element.js";
import { localTime } from "./editor/dates.js";
import { icon } from "./icons.js";
import { onEscape } from "./keys.js";

const PAGE = 50;
const TYPING_MS = 200;

export class SaysoConversations extends ChildElement {
  static override properties = { state: { attribute: false }, asking: { state: true } };

  declare state: ChatState;
  /** The row that asks for a new title, or whether to delete. */
  declare asking: { id: string; about: "erase" | "rename" } | undefined;
  #listedFor: string | undefined;
  #search = "";
  #limit = PAGE;
  #typing: ReturnType<typeof setTimeout> | undefined;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearTimeout(this.#typing);
  }

  protected override updated(): void {
    const { connection, conversation } = this.state;
    if (connection !== "online") this.#listedFor = undefined;
    else if (this.#listedFor !== conversation) {
      this.#listedFor = conversation;
      this.#list();
    }
  }

  protected override render() {
    const { strings } = this;
    const { conversations, moreConversations } = this.state;
    const none = this.#search ? strings.noMatches : strings.noConversations;
    const list = conversations?.length
      ? html`<ul>${repeat(conversations, ({ id }) => id, this.#renderRow)}</ul>`
      : html`<p class="quiet" role="status">${conversations ? none : strings.loading}</p>`;
    const more = html`<button class="plain further" part="button" @click=${this.#showMore}>
      ${strings.moreConversations}
    </button>`;
    return html`<nav class="conversations" part="conversations" tabindex="-1"
      aria-label=${strings.conversations}>
      <input type="search" dir="auto" maxlength=${TITLE_CHARACTERS} aria-label=${strings.search}
        placeholder=${strings.search} @input=${this.#onSearch} />
      ${this.renderProblem()} ${list}
      ${moreConversations && this.#limit < MOST_LISTED_CONVERSATIONS ? more : nothing}
    </nav>`;
  }

  #renderRow = (listing: Listing) => {
    const { strings } = this;
    const { id, title } = listing;
    if (this.asking?.id === id) {
      return this.asking.about === "erase"
        ? this.#renderErase(listing)
        : this.#renderRename(listing);
    }
    const active = localTime(listing.active_at ?? listing.started_at);
    const mark = html`<span class="waits" part="waiting-mark">${strings.waitsForYou}</span>`;
    const rename = strings.renameNamed(title);
    return html`<li data-id=${id}>
      <button class="label" aria-current=${id === this.state.conversation} @click=${() => this.#open(id)}>
        <bdi>${title}</bdi><small><time dir="auto">${active}</time> ${listing.waiting ? mark : nothing}</small>
      </button>
      <button class="round plain" title=${rename} aria-label=${rename}
        @click=${() => this.#ask(id, "rename")}>${icon("pencil")}</button>
      <button class="round plain" title=${strings.erase} aria-label=${strings.eraseNamed(title)}
        @click=${() => this.#ask(id, "erase")}>${icon("trash")}</button>
    </li>`;
  };

  #renderErase({ id, title }: Listing) {
    const { strings } = this;
    return html`<li class="erasing" @keydown=${onEscape(this.#stopAsking)}>
      <span class="label"><bdi>${title}</bdi><small>${strings.eraseQuestion}</small></span>
      <button class="primary" part="button" data-decision
        @click=${() => this.#erase(id)}>${strings.erase}</button>
      <button class="plain" part="button" @click=${this.#stopAsking}>${strings.cancel}</button>
    </li>`;
  }

  #renderRename({ id, title }: Listing) {
    const { strings } = this;
    const save = async (event: Event) => {
      event.preventDefault();
      const typed = this.querySelector<HTMLInputElement>(".renaming input")?.value.trim();
      this.problem = typed && typed !== title ? await this.client.rename(id, typed) : null;
      if (!this.problem && this.asking?.id === id) this.#stopAsking();
    };
    return html`<li>
      <form class="renaming" @submit=${save} @keydown=${onEscape(this.#stopAsking)}>
        <input value=${title} dir="auto" maxlength=${TITLE_CHARACTERS} autocomplete="off"
          aria-label=${strings.newTitle} @focus=${({ target }: Event) => (target as HTMLInputElement).select()} />
        <button class="strong" part="button">${strings.save}</button>
        <button type="button" class="plain" part="button" @click=${this.#stopAsking}>${strings.cancel}</button>
      </form>
    </li>`;
  }

  #list(): void {
    this.client.listConversations({ search: this.#search, limit: this.#limit });
  }

  #onSearch({ target }: Event): void {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => {
      [this.#search, this.#limit] = [(target as HTMLInputElement).value.trim(), PAGE];
      this.#list();
    }, TYPING_MS);
  }

  #showMore(): void {
    this.#limit = Math.min(2 * this.#limit, MOST_LISTED_CONVERSATIONS);
    this.#list();
    // The button goes with the last page, and the new rows follow this one.
    this.focusOn("li:last-child .label");
  }

  #open(id: string): void {
    this.client.open(id);
    this.dispatchEvent(new Event("done"));
  }

  #ask(id: string, about: "erase" | "rename"): void {
    this.asking = { id, about };
    this.focusOn(about === "erase" ? ".erasing .plain" : ".renaming input");
  }

  #stopAsking = (): void => {
    const row = `[data-id="${this.asking?.id}"] .label`;
    this.asking = undefined;
    this.focusOn(row);
  };

  async #erase(id: string): Promise<void> {
    this.asking = undefined;
    this.focusOn("nav");
    this.dispatchEvent(new CustomEvent("erase", { detail: id }));
    this.problem = await this.client.erase(id);
  }
}
