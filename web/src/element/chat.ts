/** `<sayso-chat>`: a view of a client. It holds no state of the conversation itself. */

import { html, LitElement, nothing, type PropertyValues, render } from "lit";
import type { Client } from "../client.js";
import type { Call, ChatState } from "../state.js";
import { ClickGuard } from "./click-guard.js";
import type { SaysoComposer } from "./composer.js";
import { type Cards, renderCustomCards } from "./custom-cards.js";
import { editorStyles } from "./editor/styles.js";
import { FileDrop } from "./file-drop.js";
import { FocusKeeper } from "./focus-keeper.js";
import { icon } from "./icons.js";
import { KeyBarrier, onEscape } from "./keys.js";
import { rememberOpen, renderLauncher, wasOpen } from "./launcher.js";
import {
  renderActivity,
  renderAllowances,
  renderConnection,
  renderErased,
  renderWelcome,
} from "./notices.js";
import { OwnTurns } from "./own-turns.js";
import { Scroll } from "./scroll.js";
import { STRINGS, type Strings } from "./strings.js";
import { answerStyles } from "./styles/answer.js";
import { baseStyles } from "./styles/base.js";
import { batchStyles } from "./styles/batch.js";
import { cardStyles } from "./styles/card.js";
import { fileStyles } from "./styles/files.js";
import { launcherStyles } from "./styles/launcher.js";
import { layoutStyles } from "./styles/layout.js";
import { previewStyles } from "./styles/preview.js";
import { type RenderContext, renderTurns } from "./turns.js";

export class SaysoChat extends LitElement {
  static override styles = [
    baseStyles,
    layoutStyles,
    answerStyles,
    cardStyles,
    previewStyles,
    batchStyles,
    editorStyles,
    fileStyles,
    launcherStyles,
  ];
  static override properties = {
    client: { attribute: false },
    suggestions: { type: Array },
    strings: { attribute: false },
    cards: { attribute: false },
    launcher: { type: Boolean, reflect: true },
    open: { type: Boolean, reflect: true },
  };

  declare client: Client | undefined;
  /** Prompts to offer in an empty conversation. */
  declare suggestions: readonly string[] | undefined;
  /** Replacements for any of the element's words. */
  declare strings: Partial<Strings> | undefined;
  /** By tool name, your own view of a call's arguments. */
  declare cards: Cards | undefined;
  /** Be a button in a corner of the page, which opens the chat as a panel. */
  declare launcher: boolean | undefined;
  /** With `launcher`, whether the panel is open. */
  declare open: boolean | undefined;

  readonly #scroll = new Scroll(this);
  readonly #ownTurns = new OwnTurns(this, this.#scroll.toEnd);
  readonly #drop = new FileDrop(this, (files) => this.#attach(files));
  #strings = STRINGS;
  #listing = false;
  #shown: ChatState | undefined;
  #subscriptions: (() => void)[] = [];

  constructor() {
    super();
    this.addController(new ClickGuard(this));
    this.addController(new FocusKeeper(this));
    this.addController(new KeyBarrier(this));
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#subscribe();
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#subscribe();
  }

  /** Puts the cursor in the message box. */
  override focus(): void {
    this.#composer?.focus();
  }

  get #composer(): SaysoComposer | null | undefined {
    return this.renderRoot?.querySelector<SaysoComposer>("sayso-chat-composer");
  }

  #subscribe(): void {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    const client = this.isConnected ? this.client : undefined;
    this.#subscriptions = client
      ? [
          client.subscribe(() => this.requestUpdate()),
          client.onDataChange((call) => this.#dispatchDataChange(call)),
        ]
      : [];
  }

  #dispatchDataChange(call: Call): void {
    const init = { detail: { call }, bubbles: true, composed: true };
    this.dispatchEvent(new CustomEvent("sayso-data-change", init));
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has("client")) this.#subscribe();
    if (this.launcher) this.open ??= wasOpen();
    if (this.launcher && changed.has("open")) rememberOpen(!!this.open);
    if (changed.has("strings")) this.#strings = { ...STRINGS, ...this.strings };
    const [before, now] = [this.#shown, this.client?.state];
    this.#shown = now;
    if (!before || !now) return;
    const sent = now.sending.length > before.sending.length;
    if (sent || now.conversation !== before.conversation) this.#scroll.atEnd = true;
    const emptied = before.turns.length > 0 && now.turns.length === 0;
    if (emptied && this.renderRoot.querySelector(".log :focus")) this.#focusUnlessTouch();
    if (before.older === "loading" && now.older !== "loading") this.#scroll.holdPlace();
  }

  protected override updated(changed: PropertyValues<this>): void {
    if (changed.get("open") === false) this.#composer?.fit();
    render(renderCustomCards(this.#shown?.turns ?? [], this.cards ?? {}), this);
  }

  protected override render() {
    const { client } = this;
    if (!client) return nothing;
    const { state } = client;
    const strings = this.#strings;
    const context: RenderContext = {
      client,
      strings,
      send: (text) => this.#send(text),
      showRefusal: (action) => this.#composer?.showRefusal(action),
      propose: this.#ownTurns.propose,
    };
    const conversations = html`<sayso-chat-conversations .client=${client} .strings=${strings}
      .state=${state} @done=${() => this.#showList(false)}
      @erase=${({ detail }: CustomEvent<string>) => this.#composer?.forgetDraft(detail)}
    ></sayso-chat-conversations>`;
    const isClosed = this.launcher && !this.open;
    return html`${isClosed ? renderLauncher(state, strings, () => this.#showPanel(true)) : nothing}
      <div class="panel" part="panel" tabindex="-1" ?hidden=${isClosed} @keydown=${this.#onKey}
        role=${this.launcher ? "dialog" : nothing} aria-label=${this.launcher ? strings.title : nothing}>
        ${this.#renderHeader(context)}
        <div role="status">${renderConnection(state, context)} ${renderErased(state, context)}</div>
        ${this.#listing ? conversations : nothing}
        <div class="chat" ?hidden=${this.#listing}>
          ${this.#renderLog(state, context)} ${renderAllowances(state, context)}
          <sayso-chat-composer .client=${client} .strings=${strings} .state=${state}></sayso-chat-composer>
        </div>
        ${this.#drop.isOver ? html`<div class="drop" part="drop">${strings.dropFiles}</div>` : nothing}
      </div>`;
  }

  #renderHeader({ client, strings }: RenderContext) {
    const startNew = () => {
      client.open();
      this.#showList(false);
    };
    const close = html`<button class="round plain" part="button" title=${strings.closeChat}
      aria-label=${strings.closeChat} @click=${() => this.#showPanel(false)}>${icon("close")}</button>`;
    return html`<div class="header" part="header">
      <h2 part="title">${this.#listing ? strings.conversations : strings.title}</h2>
      <button class="round plain" part="button" title=${strings.conversations}
        aria-label=${strings.conversations} aria-expanded=${this.#listing}
        @click=${() => this.#showList(!this.#listing)}>${icon("list")}</button>
      <button class="round plain" part="button" title=${strings.newConversation}
        aria-label=${strings.newConversation} @click=${startNew}>${icon("plus")}</button>
      ${this.launcher ? close : nothing}
    </div>`;
  }

  #renderLog(state: ChatState, context: RenderContext) {
    const { client, strings } = context;
    const blank = state.turns.length === 0 && state.sending.length === 0;
    const welcome = blank && state.connection === "online";
    const older = html`<button class="older plain" part="button" @click=${() => client.loadOlder()}>
      ${state.older === "loading" ? strings.loading : strings.older}
    </button>`;
    const latest = html`<button class="round latest" part="button" title=${strings.latest}
      aria-label=${strings.latest} @click=${this.#scroll.toEnd}>${icon("down")}</button>`;
    return html`<div class="stage">
      <div class="scroller" tabindex="0" @scroll=${this.#scroll.onScroll}
        @click=${this.#scroll.onClick}>
        <div class="content">
          ${state.older === "none" ? nothing : older}
          ${welcome ? renderWelcome(this.suggestions ?? [], context) : nothing}
          <div class="log" part="log" role="log" aria-label=${strings.log}>
            ${renderTurns(state, context)}
          </div>
          <div role="status">${renderActivity(state, context)}</div>
        </div>
      </div>
      ${this.#scroll.atEnd ? nothing : latest}
    </div>`;
  }

  #send(text: string): void {
    this.#composer?.send(text);
    this.#focusUnlessTouch();
  }

  #attach(files: File[]): void {
    this.#composer?.attach(files);
    this.#showList(false);
  }

  #onKey(event: KeyboardEvent): void {
    if (this.#listing) onEscape(() => this.#showList(false))(event);
    else if (this.launcher) onEscape(() => this.#showPanel(false))(event);
  }

  async #showList(listing: boolean): Promise<void> {
    this.#listing = listing;
    this.requestUpdate();
    await this.updateComplete;
    if (listing) return;
    this.#composer?.fit();
    this.#focusUnlessTouch();
  }

  async #showPanel(open: boolean): Promise<void> {
    this.open = open;
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>(open ? ".panel" : ".launcher")?.focus();
    if (open) this.#focusUnlessTouch();
  }

  /** On a phone, the keyboard would cover what the user came to read. */
  #focusUnlessTouch(): void {
    if (!matchMedia("(pointer: coarse)").matches) this.focus();
  }
}
