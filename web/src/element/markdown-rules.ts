/** What is added to markdown-it's tokens before an answer is built from them. Pure. */

import type { Token } from "markdown-it";

const RIGHT_TO_LEFT = /[\p{sc=Hebr}\p{sc=Arab}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}\p{sc=Adlm}]/u;
const LINE_BREAK = /<br\s?\/?>/gi;

/**
 * Gives each block the direction of its first letter. A browser's `dir="auto"` skips the blocks
 * inside that have a direction of their own, so it finds no letter in a quote or a table.
 */
export function setDirections(tokens: readonly Token[]): void {
  let undecided: Token[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) undecided.push(token);
    if (token.nesting === -1) undecided = undecided.filter(({ level }) => level < token.level);
    const text = token.children?.map(({ content }) => content).join("") ?? "";
    const letter = /\p{L}/u.exec(text)?.[0];
    if (!letter) continue;
    for (const block of undecided.splice(0)) {
      block.attrSet("dir", RIGHT_TO_LEFT.test(letter) ? "rtl" : "ltr");
    }
  }
}

/** Markdown has no line break for a table's cell, so models write `<br>` there. */
export function breakLinesInCells(tokens: readonly Token[]): void {
  for (const [place, token] of tokens.entries()) {
    if (token.type !== "td_open" && token.type !== "th_open") continue;
    for (const child of tokens[place + 1]?.children ?? []) {
      if (child.type === "text") child.content = child.content.replace(LINE_BREAK, "\n");
    }
  }
}
