import { html, nothing } from "lit";
import type { Call } from "../state.js";
import { renderArguments } from "./arguments.js";
import { shownFields } from "./changes.js";
import { CustomView } from "./custom-cards.js";
import { DecisionElement } from "./decision-element.js";
import { fieldsOf } from "./fields.js";
import { renderFiles } from "./files.js";
import type { Offer } from "./follow-up.js";
import { renderWarnings } from "./preview.js";
import { titleOf } from "./titles.js";

/** What a card and a batch's line share: each shows one call. */
export class CallElement extends DecisionElement {
  static override properties: typeof DecisionElement.properties = {
    call: { attribute: false },
    place: { attribute: false },
  };

  declare call: Call;
  /** Its place among the step's writes, if the order on screen does not show that. */
  declare place: number | undefined;
  readonly #customView = new CustomView(this);

  protected get callTitle(): string | null {
    return titleOf(this.call, this.client.state.turns, this.strings);
  }

  protected get hasCustomView(): boolean {
    return this.#customView.isVisible;
  }

  protected get canEdit(): boolean {
    return fieldsOf(this.call.arguments, this.call.tool.arguments).length > 0;
  }

  protected get offers(): { undo: Offer; retry: Offer } {
    const { call, strings } = this;
    const canRetry = call.canRetry && call.status === "error";
    return {
      undo: { label: strings.undo, action: "undo", calls: call.undo === "available" ? [call] : [] },
      retry: this.canEdit
        ? { label: strings.editAndRetry, action: "edit", calls: canRetry ? [call] : [] }
        : { label: strings.retry, action: "retry", calls: canRetry ? [call] : [] },
    };
  }

  /** The app's own view of the arguments or, in its absence, the standard one if that is wanted. */
  protected renderArguments(wantsStandard = true) {
    const { call } = this;
    const slot = `call-${call.id}`;
    const standard = wantsStandard ? renderArguments(shownFields(call), this.folding) : nothing;
    const files = renderFiles(call.files, this.client);
    if (call.status !== "waiting") return html`<slot name=${slot}>${standard}</slot>${files}`;
    return html`<div class="view">
      <slot name=${slot} @slotchange=${this.#customView.check}></slot>
      ${this.hasCustomView ? nothing : standard}
    </div>${files}`;
  }

  protected renderWarnings(announce: boolean) {
    const reread = () => this.client.refreshPreview(this.call);
    return renderWarnings(this.call, this.strings, reread, announce);
  }

  protected renderEditor(onDone: () => void) {
    return html`<sayso-chat-editor .call=${this.call} .client=${this.client} .strings=${this.strings}
      @done=${onDone}></sayso-chat-editor>`;
  }
}
