/** Three or more calls to one tool, as one checklist with one decision. */

import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Problem, Tool } from "../protocol.js";
import { type Call, identityOf, isOpen } from "../state.js";
import { renderFields } from "./arguments.js";
import {
  accountText,
  batchOffers,
  batchStatus,
  renderFailures,
  renderProgress,
} from "./batch-account.js";
import type { SaysoLine } from "./batch-line.js";
import { renderAbout, renderRisk, renderTitle } from "./card-head.js";
import { sharedFields } from "./changes.js";
import { DecisionElement } from "./decision-element.js";
import { renderFollowUp } from "./follow-up.js";
import { type Account, accountOf, type Group } from "./groups.js";
import { type IconName, icon } from "./icons.js";
import { onEscape } from "./keys.js";
import { decisionOn, isLoading, renderLoading, renderNotice } from "./preview.js";
import { type Tick, Ticks } from "./ticks.js";
import { isDelete, sharedTitle } from "./titles.js";

/** A screen reader hears of the batch once no line has arrived or closed for this long. */
const ANNOUNCE_AFTER_MS = 700;

const ICONS: Record<string, IconName> = {
  running: "spinner",
  ok: "check",
  "ok undone": "undo",
  "ok not-restored": "warning",
  error: "warning",
  unknown: "warning",
};

export class SaysoBatch extends DecisionElement {
  static override properties = { group: { attribute: false }, announcement: { state: true } };

  declare group: Group;
  declare announcement: string | undefined;
  readonly #ticks = new Ticks();
  /** What the user is being asked to confirm. If the batch comes to differ, the question goes. */
  #confirming: string | undefined;
  #isUnfolded = false;
  #wasOpen = false;
  /** What `announcement` is, or will be once its timer has run. */
  #nextAnnouncement = "";
  #announceTimer: ReturnType<typeof setTimeout> | undefined;

  get #tool(): Tool {
    return this.group.calls[0].tool;
  }

  get #title(): string | null {
    return sharedTitle(this.group.calls, this.client.state.turns, this.strings);
  }

  get #waiting(): Call[] {
    return this.group.calls.filter(({ status }) => status === "waiting");
  }

  get #selection(): string {
    return this.#lines("ticked").map(decisionOn).join();
  }

  #lines(tick: Tick): Call[] {
    return this.#waiting.filter((call) => this.#ticks.of(identityOf(call)) === tick);
  }

  protected override willUpdate(): void {
    this.#ticks.notice(this.group.calls.map(identityOf), performance.now());
    if (this.#confirming !== this.#selection) this.#confirming = undefined;
    this.#announce();
  }

  protected override render() {
    const { calls } = this.group;
    const { name, risk } = this.#tool;
    const account = accountOf(calls);
    const status = batchStatus(calls, account);
    const isWaiting = status === "waiting";
    const kinds = `card batch ${risk} ${status}`;
    const label = `${this.#title ?? name} ${this.strings.times(calls.length)}`;
    const lookedAt = () => this.#ticks.markLookedAt();
    // The log would read out each line as it arrives and ends, so the batch has its own status.
    return html`<div class=${kinds} part=${kinds} role="group" tabindex="-1" data-tool=${name}
      aria-label=${this.#title ? `${label} (${name})` : label} aria-live="off"
      @pointerdown=${lookedAt} @focusin=${lookedAt}>
      ${isWaiting ? this.#renderHead() : this.#renderSummary(status, account)}
      <div class="batch-body" ?hidden=${!isWaiting && !this.#isUnfolded}>${this.#renderList()}</div>
      ${renderFailures(account, this.strings)}
      ${calls.some((call) => isOpen(call) && call.approvedBy) ? this.#renderProgress() : nothing}
      ${isWaiting ? this.#renderDecision() : nothing} ${this.renderProblem()}
      ${calls.some(isOpen) ? nothing : renderFollowUp(batchOffers(this.group, this.strings), this)}
      <p class="unseen" role="status">${this.announcement}</p>
    </div>`;
  }

  #renderTitle() {
    return html`${renderTitle(this.#title, this.#tool)}
      <span class="count">${this.strings.times(this.group.calls.length)}</span>`;
  }

  #renderHead() {
    const tool = this.#tool;
    return html`<div class="card-head">${this.#renderTitle()} ${renderRisk(tool, this.strings)}</div>
      ${tool.title ? nothing : html`<p class="description">${tool.description}</p>`}`;
  }

  #renderSummary(status: string, account: Account) {
    const { strings } = this;
    const running = this.group.isHeldUp ? strings.batchHeldUp : strings.running;
    const toggle = () => {
      this.#isUnfolded = !this.#isUnfolded;
      this.requestUpdate();
    };
    return html`<button class="opener" aria-expanded=${this.#isUnfolded} @click=${toggle}>
      ${icon(this.group.isHeldUp ? "clock" : (ICONS[status] ?? "dash"))}
      <span class="row-name">
        ${this.#renderTitle()}
        <span class="account" part="card-status">
          ${status === "running" ? running : accountText(account, strings)}
        </span>
      </span>
      ${icon("chevron")}
    </button>`;
  }

  #renderList() {
    const { strings, group } = this;
    const shared = sharedFields(group.calls);
    const paths = new Set(shared.map(({ path }) => JSON.stringify(path)));
    const renderLine = (call: Call) => {
      const tick = this.#ticks.of(identityOf(call));
      return html`<li><sayso-chat-line .call=${call} .place=${group.places.get(call.id)}
        .tick=${tick} .shared=${paths} .context=${this.context} .client=${this.client}
        .strings=${strings} @tick=${() => this.#setTicks([call], tick !== "ticked")}
        @editing=${() => this.requestUpdate()}></sayso-chat-line></li>`;
    };
    const sharedView = html`<div class="shared">
      <p class="quiet">${strings.forAll}</p>
      ${renderFields(shared, this.folding, "arguments")}
    </div>`;
    const isNumbered = group.places.has(group.calls[0].id);
    return html`<ul class="lines">${repeat(group.calls, identityOf, renderLine)}</ul>
      ${shared.length > 0 ? sharedView : nothing}
      ${isNumbered ? html`<p class="quiet">${strings.interleaved}</p>` : nothing}
      ${this.#tool.title ? renderAbout(this.#tool) : nothing}`;
  }

  #renderProgress() {
    const { calls } = this.group;
    // Under "always allow", a waiting line would run in its turn as well.
    const goesOn = calls.some(({ approvedBy }) => approvedBy === "always_allow");
    const rest = calls.filter(
      ({ status }) => status === "approved" || (goesOn && status === "waiting"),
    );
    // The second half of a double click on Approve may land here.
    const stop = ({ detail }: MouseEvent) =>
      detail < 2 && this.act(this.client.decide({ decline: rest }));
    const button = html`<button part="button stop-batch" ?disabled=${rest.length === 0}
      @click=${stop}>${this.strings.stop}</button>`;
    return renderProgress(calls, this.strings, button);
  }

  #renderDecision() {
    const { strings } = this;
    const [waiting, ticked] = [this.#waiting, this.#lines("ticked")];
    const [unticked, late] = [this.#lines("unticked").length, this.#lines("late").length];
    const canRun = this.client.canRun(this.group.calls[0]);
    const isEditing = [...this.querySelectorAll<SaysoLine>("sayso-chat-line")].some(
      (line) => line.isEditing,
    );
    const notes = [
      unticked > 0 && strings.unticked(unticked),
      late > 0 && strings.lateDetail(late),
      isEditing && strings.finishEditing,
    ].filter(Boolean);
    const isReady = canRun && !isEditing && ticked.length > 0 && !ticked.some(isLoading);
    return html`${this.#renderWarning(ticked)}
      ${ticked.some(isLoading) ? renderLoading(strings) : nothing}
      ${canRun ? nothing : html`<p class="note">${strings.missingTool(this.#tool.name)}</p>`}
      ${notes.length > 0 ? html`<p class="quiet">${notes.join(" ")}</p>` : nothing}
      ${canRun && waiting.every((call) => call.canAlwaysAllow) ? this.renderAlways() : nothing}
      ${this.#confirming && isReady ? this.#renderConfirmation(ticked) : this.#renderButtons(isReady)}`;
  }

  /** In a long list, the lines that need a look may be far from the button. */
  #renderWarning(ticked: Call[]) {
    if (this.busy) return nothing;
    const stale = ticked.filter(({ preview }) => preview?.changedSince === "card");
    if (stale.length > 0) return renderNotice("stale", this.strings.staleLines(stale.length), true);
    const warned = ticked.filter(
      ({ preview }) =>
        preview?.changedSince || ["missing", "failed"].includes(preview?.status ?? ""),
    );
    return warned.length > 0
      ? renderNotice("lines", this.strings.warnedLines(warned.length))
      : nothing;
  }

  #renderButtons(isReady: boolean) {
    const { strings } = this;
    const { risk } = this.#tool;
    const [waiting, count] = [this.#waiting, this.#lines("ticked").length];
    const isAll = count === waiting.length;
    const label =
      risk === "read" && isAll && count > 1 ? strings.approveReads : strings.approveCount;
    const decision = waiting.map(decisionOn).join();
    const approve = () => (risk === "destructive" ? this.#ask(this.#selection) : this.#approve());
    return html`<div class="actions">
      <button class="primary" part="button approve" data-decision=${decision}
        ?disabled=${this.busy || !isReady} @click=${approve}>${label(count)}</button>
      <button part="button decline" data-decision=${waiting.length} ?disabled=${this.busy}
        @click=${() => this.act(this.client.decide({ decline: waiting }))}>${strings.declineAll}</button>
      <span class="more">
        <button class="plain" part="button" @click=${() => this.#setTicks(waiting, !isAll)}>
          ${isAll ? strings.untickAll : strings.tickAll}
        </button>
      </span>
    </div>`;
  }

  /** Cancel takes the place of Approve, so that a second click in one spot confirms nothing. */
  #renderConfirmation(ticked: Call[]) {
    const { strings } = this;
    const [question, answer] = ticked.every(isDelete)
      ? [strings.confirmDelete, strings.yesDelete]
      : [strings.confirmDestructive, strings.yesDestructive];
    const cancel = () => this.#ask(undefined);
    return html`<div class="confirm" part="confirm" role="group" tabindex="-1"
      aria-label=${question(ticked.length)}
      @keydown=${onEscape(cancel)}>
      <p>${question(ticked.length)}</p>
      <div class="actions">
        <button part="button" data-decision @click=${cancel}>${strings.cancel}</button>
        <button class="primary" part="button approve" data-decision=${this.#selection}
          @keydown=${(event: KeyboardEvent) => this.guardEnter(event, this.#tool)}
          @click=${this.#approve}>${answer(ticked.length)}</button>
      </div>
    </div>`;
  }

  #ask(selection: string | undefined): void {
    this.#confirming = selection;
    this.problem = null;
    this.requestUpdate();
    if (selection) this.focusOn(".confirm");
  }

  #setTicks(calls: Call[], isTicked: boolean): void {
    this.#ticks.set(calls.map(identityOf), isTicked);
    this.requestUpdate();
  }

  #approve(): void {
    this.#confirming = undefined;
    this.act(this.#decide(this.#lines("ticked"), this.#lines("unticked")));
  }

  async #decide(approve: Call[], decline: Call[]): Promise<Problem | null> {
    const { client } = this;
    const [first, ...rest] = approve;
    if (!this.always || !first) return client.decide({ approve, decline });
    // An allowance approves whatever still waits, unread. So the others are decided before it is set.
    const hasOthers = rest.length + decline.length > 0;
    const refusal = hasOthers ? await client.decide({ approve: rest, decline }) : null;
    return refusal ?? client.approve(first, { always: true });
  }

  #announce(): void {
    const { calls } = this.group;
    const title = this.#title ?? this.#tool.name;
    const isAnyOpen = calls.some(isOpen);
    let text = this.#nextAnnouncement;
    if (this.#waiting.length === calls.length) text = this.strings.batchWaits(title, calls.length);
    // A batch that had ended before the page loaded is not announced.
    else if (!isAnyOpen && this.#wasOpen)
      text = `${title}: ${accountText(accountOf(calls), this.strings)}`;
    this.#wasOpen = isAnyOpen;
    if (text === this.#nextAnnouncement) return;
    this.#nextAnnouncement = text;
    clearTimeout(this.#announceTimer);
    this.#announceTimer = setTimeout(() => {
      this.announcement = text;
    }, ANNOUNCE_AFTER_MS);
  }
}
