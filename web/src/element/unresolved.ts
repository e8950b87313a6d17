/** Finds, in a decorated answer, the citations that lead nowhere. Pure. */

import type { Answer } from "../state.js";

/** Such a citation is made a link to this target, so that it can be found again after parsing. */
export const NOT_FOUND = "sayso:not-found";

const LINK_END = /^\]\((?:\\.|"(?:\\.|[^"\\])*"|[^\\)])*\)/s;

/**
 * A span's offsets refer to the text without links. To find the same place in the text with links,
 * this reads both from the start, and skips each link that was inserted.
 */
export function markedMarkdown({ text, decoration }: Answer): string {
  if (!decoration) return text;
  const missing = decoration.unresolved.filter(({ reason }) => reason === "not_found");
  if (missing.length === 0) return decoration.markdown;

  const characters = [...text];
  let rest = decoration.markdown;
  let marked = "";
  let position = 0;
  for (const item of [...decoration.links, ...missing].sort(
    (a, b) => a.span.start - b.span.start,
  )) {
    const before = characters.slice(position, item.span.start).join("");
    const isLink = "target" in item;
    const opening = `${before}${isLink ? "[" : ""}${item.span.text}`;
    const closing = isLink ? LINK_END.exec(rest.slice(opening.length))?.[0] : "";
    if (!rest.startsWith(opening) || closing === undefined) break;
    marked += isLink ? opening + closing : `${before}[${item.span.text}](${NOT_FOUND})`;
    rest = rest.slice(opening.length + closing.length);
    position = item.span.end;
  }
  return marked + rest;
}
