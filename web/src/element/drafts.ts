/** What the user has typed or attached and not sent, for each of their conversations. */

import { attempt } from "../storage.js";

const PREFIX = "sayso:draft:v1:";

/** A conversation without a message is in no list, so its draft waits here for the next such one. */
export const UNSTARTED = "";

export interface Unsent {
  text: string;
  files: readonly File[];
}

/** The text outlives a page load, in this tab. Files last only as long as the page. */
export class Drafts {
  readonly #prefix: string;
  readonly #kept = new Map<string, Unsent>();

  /** Deletes the drafts of whoever used this tab before. */
  constructor(readonly user: string) {
    this.#prefix = `${PREFIX}${user}:`;
    for (const key of attempt(() => Object.keys(sessionStorage)) ?? []) {
      if (key.startsWith(PREFIX) && !key.startsWith(this.#prefix)) sessionStorage.removeItem(key);
    }
  }

  keep(conversation: string, unsent: Unsent): void {
    const key = this.#prefix + conversation;
    this.#kept.set(conversation, unsent);
    attempt(() =>
      unsent.text ? sessionStorage.setItem(key, unsent.text) : sessionStorage.removeItem(key),
    );
  }

  take(conversation: string): Unsent {
    const text = attempt(() => sessionStorage.getItem(this.#prefix + conversation)) ?? "";
    const unsent = this.#kept.get(conversation) ?? { text, files: [] };
    this.keep(conversation, { text: "", files: [] });
    return unsent;
  }

  /** Puts a draft ahead of the one that the conversation has. */
  add(conversation: string, unsent: Unsent): void {
    this.keep(conversation, joined(unsent, this.take(conversation)));
  }
}

export function joined(first: Unsent, second: Unsent): Unsent {
  const text = [first.text, second.text].filter(Boolean).join("\n");
  return { text, files: [...first.files, ...second.files] };
}
