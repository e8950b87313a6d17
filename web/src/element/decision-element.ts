import { html } from "lit";
import type { Problem, Tool } from "../protocol.js";
import { ChildElement } from "./child-element.js";
import type { FollowUpContext } from "./follow-up.js";
import type { Folding } from "./values.js";

/** What a card, a batch and a batch's line share: the user reads calls there, and decides. */
export class DecisionElement extends ChildElement {
  static override properties: typeof ChildElement.properties = { context: { attribute: false } };

  declare context: FollowUpContext;
  protected busy = false;
  protected always = false;
  readonly #unfolded = new Set<string>();

  protected get folding(): Folding {
    return {
      strings: this.strings,
      isUnfolded: (path) => this.#unfolded.has(path),
      toggle: (path) => {
        if (!this.#unfolded.delete(path)) this.#unfolded.add(path);
        this.requestUpdate();
      },
    };
  }

  protected renderAlways() {
    const toggle = ({ target }: Event) => {
      this.always = (target as HTMLInputElement).checked;
    };
    return html`<label class="always">
      <input type="checkbox" .checked=${this.always} @change=${toggle} />
      ${this.strings.alwaysAllow}
    </label>`;
  }

  protected guardEnter(event: KeyboardEvent, { risk }: Tool): void {
    if (event.key !== "Enter" || risk !== "destructive") return;
    event.preventDefault();
    this.problem = { message: this.strings.noEnter };
  }

  protected focusGroup(): void {
    this.querySelector<HTMLElement>("[role=group]")?.focus({ preventScroll: true });
  }

  protected async act(action: Promise<Problem | null>): Promise<void> {
    this.focusGroup();
    this.busy = true;
    this.problem = null;
    this.requestUpdate();
    const refusal = await action;
    // A stale call says so itself, beside its new state.
    this.problem = refusal?.code === "stale" ? null : refusal;
    this.busy = false;
    this.requestUpdate();
  }
}
