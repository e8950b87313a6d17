/**
 * `<sayso-chat-editor>`: the form in which a user changes a waiting call's arguments.
 *
 * It takes the focus when it appears, and fires `done` once the user has saved or cancelled. Its
 * parent keeps it until then, even if the call gets a new revision, so that nothing typed is lost.
 */

import { deepCompareStrict as isSame } from "@cfworker/json-schema";
import { html, nothing } from "lit";
import type { Client } from "../../client.js";
import type { JsonObject } from "../../json.js";
import { type Call, currentCall, identityOf } from "../../state.js";
import { ChildElement } from "../child-element.js";
import { onEscape } from "../keys.js";
import { type Draft, type Entry, entryOf, everyEntry } from "./entries.js";
import { type Faults, faultsIn, faultsInRefusal, isWithin } from "./faults.js";
import type { FormContext } from "./inputs.js";
import { renderForm } from "./layout.js";

const UNTOUCHED: Draft = {};
const CONTROL = ":is(input, select, textarea, button):not(.edit-aside, .edit-aside *, .edit-forms)";

/** By call. They outlive the element, which goes when the user looks at another conversation. */
const DRAFTS = new WeakMap<Client, Map<string, Draft>>();

export class SaysoEditor extends ChildElement {
  static override properties = { call: { attribute: false } };

  declare call: Call;
  #faults: Faults = new Map();
  /** Set while a save is on its way. Aborting it takes the edit back. */
  #saving: AbortController | undefined;
  #savedEarlier = false;
  /** A later revision than this is another tab's. */
  #revision = 0;

  get #drafts(): Map<string, Draft> {
    const drafts = DRAFTS.get(this.client) ?? new Map();
    DRAFTS.set(this.client, drafts);
    return drafts;
  }

  get #draft(): Draft {
    return this.#drafts.get(identityOf(this.call)) ?? UNTOUCHED;
  }

  get #form(): Entry {
    return entryOf(this.call, this.#draft, this.strings);
  }

  protected override willUpdate(): void {
    this.#revision ||= this.call.revision;
  }

  protected override firstUpdated(): void {
    this.#focusAt("#");
  }

  protected override render() {
    const { strings } = this;
    const context: FormContext = {
      strings,
      preview: this.call.preview,
      faults: this.#faults,
      idOf: (place) => this.#idOf(place),
      change: (entry, change, focus) => this.#change(entry, change, focus),
    };
    const isWithdrawing = this.#saving?.signal.aborted ?? false;
    // Unlike `disabled`, `aria-disabled` lets a button keep the focus.
    return html`<form novalidate id=${this.#idOf("#")} @submit=${this.#save} @keydown=${onEscape(() => this.#cancel())}>
        <fieldset class="edit-fields" role="none" ?disabled=${isWithdrawing}>
          ${renderForm(this.#form, context)}
        </fieldset>
        <div class="actions">
          <button class="strong" part="button" aria-disabled=${this.#saving ? true : nothing}>
            ${strings.save}
          </button>
          <button type="button" class="plain cancel" part="button"
            aria-disabled=${isWithdrawing || nothing} @click=${this.#cancel}>${strings.cancel}</button>
          <small role="status">${this.#status()}</small>
        </div>
      </form>
      ${this.renderProblem()}`;
  }

  #status(): string {
    const { strings } = this;
    if (this.#saving) return this.#saving.signal.aborted ? strings.withdrawing : strings.saving;
    if (this.call.revision > this.#revision) return strings.editedElsewhere;
    return this.#savedEarlier ? strings.savedEarlier : "";
  }

  #idOf(place: string): string {
    return `edit-${this.call.id}${place}/`;
  }

  #elementAt(place: string): HTMLElement | null {
    return this.querySelector(`#${CSS.escape(this.#idOf(place))}`);
  }

  async #focusAt(place: string): Promise<void> {
    await this.updateComplete;
    const element = this.#elementAt(place);
    (element?.querySelector<HTMLElement>(CONTROL) ?? element)?.focus();
  }

  #change(entry: Entry, change: Draft, focus: string | undefined): void {
    this.#drafts.set(identityOf(this.call), entry.withDraft({ ...entry.draft, ...change }));
    for (const place of this.#faults.keys()) {
      const isAffected = isWithin(place, entry.place) || isWithin(entry.place, place);
      if (isAffected && !change.unfolded) this.#faults.delete(place);
    }
    this.requestUpdate();
    if (focus) this.#focusAt(focus);
  }

  async #save(event: Event): Promise<void> {
    event.preventDefault();
    if (this.#saving) return;
    const form = this.#form;
    this.problem = null;
    this.#show(
      new Map([...faultsIn(form, this.call.tool, this.strings), ...this.#halfDates(form)]),
    );
    if (this.#faults.size > 0) return;
    if (isSame(form.value, this.call.arguments)) this.#finish();
    else await this.#send(form);
  }

  /** A date input that is partly filled in has the same value as an empty one. */
  #halfDates(form: Entry): [string, string][] {
    return everyEntry(form)
      .filter(({ place }) => (this.#elementAt(place) as HTMLInputElement)?.validity?.badInput)
      .map(({ place, label }) => [place, this.strings.notDate(label)]);
  }

  async #send(form: Entry): Promise<void> {
    const { call, client, strings } = this;
    this.#saving = new AbortController();
    const { signal } = this.#saving;
    const refusal = await client.edit(call, form.value as JsonObject, { signal });
    this.#saving = undefined;
    this.requestUpdate();

    const hasTypedSince = this.#draft !== form.draft;
    if (!refusal || signal.aborted) {
      this.#revision = currentCall(client.state.turns, call)?.revision ?? call.revision;
    }
    if (signal.aborted) {
      if (refusal?.code === "withdrawn") this.#finish();
      else this.problem = { message: strings.notWithdrawn };
    } else if (refusal?.code === "edit_rejected") {
      this.#show(faultsInRefusal(form, refusal.message, strings), { focus: !hasTypedSince });
    } else if (refusal) this.problem = refusal;
    else if (hasTypedSince) this.#savedEarlier = true;
    else this.#finish();
  }

  #show(faults: Faults, { focus = true } = {}): void {
    this.#faults = faults;
    this.requestUpdate();
    const first = everyEntry(this.#form).find(({ place }) => faults.has(place));
    if (first && focus) this.#focusAt(first.place);
  }

  /** The form stays until an edit is taken back, so that its card never offers that edit. */
  #cancel(): void {
    if (!this.#saving) {
      this.#finish();
      return;
    }
    this.querySelector<HTMLElement>(".cancel")?.focus();
    this.#saving.abort();
    this.requestUpdate();
  }

  #finish(): void {
    this.#drafts.delete(identityOf(this.call));
    this.dispatchEvent(new Event("done"));
  }
}
