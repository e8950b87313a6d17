/** The list of the user's conversations. Fires `done` when the chat should show again. */

import { html } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Listing } from "../protocol.js";
import type { ChatState } from "../state.js";
import { ChildElement } from "./child-element.js";
import { icon } from "./icons.js";

export class SaysoConversations extends ChildElement {
  static override properties = { state: { attribute: false }, erasing: { state: true } };

  declare state: ChatState;
  declare erasing: string | undefined;
  #listedFor: string | undefined;

  protected override updated(): void {
    const { connection, conversation } = this.state;
    if (connection !== "online") this.#listedFor = undefined;
    else if (this.#listedFor !== conversation) {
      this.#listedFor = conversation;
      this.client.listConversations();
    }
  }

  protected override render() {
    const { strings } = this;
    const { conversations } = this.state;
    const list = conversations?.length
      ? html`<ul>${repeat(conversations, ({ id }) => id, this.#renderRow)}</ul>`
      : html`<p class="quiet">${conversations ? strings.noConversations : strings.loading}</p>`;
    return html`<nav class="conversations" part="conversations" tabindex="-1"
      aria-label=${strings.conversations}>${this.renderProblem()}${list}</nav>`;
  }

  #renderRow = ({ id, title, started_at }: Listing) => {
    const { strings } = this;
    if (this.erasing === id) {
      return html`<li class="erasing">
        <span class="label"><bdi>${title}</bdi><small>${strings.eraseQuestion}</small></span>
        <button class="primary" part="button" data-decision
          @click=${() => this.#erase(id)}>${strings.erase}</button>
        <button class="plain" part="button" @click=${() => this.#ask(undefined)}>
          ${strings.cancel}
        </button>
      </li>`;
    }
    const started = new Date(started_at).toLocaleString(undefined, {
      dateStyle: "medium",
      timeStyle: "short",
    });
    return html`<li>
      <button class="label" aria-current=${id === this.state.conversation}
        @click=${() => this.#open(id)}><bdi>${title}</bdi><small>${started}</small></button>
      <button class="round plain" title=${strings.erase} aria-label=${strings.eraseNamed(title)}
        @click=${() => this.#ask(id)}>${icon("trash")}</button>
    </li>`;
  };

  #open(id: string): void {
    this.client.open(id);
    this.dispatchEvent(new Event("done"));
  }

  #ask(id: string | undefined): void {
    this.erasing = id;
    this.focusOn(id ? ".erasing .plain" : "nav");
  }

  async #erase(id: string): Promise<void> {
    this.#ask(undefined);
    this.problem = await this.client.erase(id);
  }
}
