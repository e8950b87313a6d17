import type { LitElement, ReactiveController } from "lit";

const NEAR_END_PIXELS = 32;

/** Follows new content while the reader is at the end, and otherwise keeps their place. */
export class Scroll implements ReactiveController {
  atEnd = true;
  readonly #host: LitElement;
  #observer: ResizeObserver | undefined;
  #lastTop = 0;
  #heldFromEnd: number | undefined;

  constructor(host: LitElement) {
    this.#host = host;
    host.addController(this);
  }

  get #scroller(): HTMLElement | null {
    return this.#host.renderRoot.querySelector(".scroller");
  }

  hostUpdated(): void {
    const scroller = this.#scroller;
    if (!scroller) return;
    this.#observer ??= new ResizeObserver(() => this.#restorePosition());
    for (const element of [scroller, ...scroller.children]) this.#observer.observe(element);
  }

  hostDisconnected(): void {
    this.#observer?.disconnect();
  }

  onScroll = ({ target }: Event): void => {
    const { scrollTop } = target as HTMLElement;
    // Being far from the end can just mean that content grew. Stop following only on a scroll up.
    if (this.#isNearEnd()) this.#setAtEnd(true);
    else if (scrollTop < this.#lastTop) this.#setAtEnd(false);
    this.#lastTop = scrollTop;
  };

  /** What the reader unfolds should open downwards, not push its own start out of view. */
  onClick = ({ target }: Event): void => {
    if (!(target as Element).closest("summary, [aria-expanded]")) return;
    this.#setAtEnd(false);
    requestAnimationFrame(() => this.#setAtEnd(this.#isNearEnd()));
  };

  toEnd = (): void => {
    this.#setAtEnd(true);
    this.#restorePosition();
  };

  /** Call it just before content is added at the top. */
  holdPlace(): void {
    const scroller = this.#scroller;
    if (scroller) this.#heldFromEnd = scroller.scrollHeight - scroller.scrollTop;
  }

  #isNearEnd(): boolean {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = this.#scroller ?? {};
    return scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS;
  }

  #setAtEnd(atEnd: boolean): void {
    if (atEnd !== this.atEnd) this.#host.requestUpdate();
    this.atEnd = atEnd;
  }

  #restorePosition(): void {
    const scroller = this.#scroller;
    const fromEnd = this.atEnd ? 0 : this.#heldFromEnd;
    this.#heldFromEnd = undefined;
    if (!scroller || fromEnd === undefined) return;
    scroller.scrollTop = scroller.scrollHeight - fromEnd;
    this.#lastTop = scroller.scrollTop;
  }
}
