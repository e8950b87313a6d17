/** The words that differ between two texts. Pure, and quick for texts of any size. */

import { diffWordsWithSpace } from "diff";

/** Past any of these, the whole old text counts as removed and the whole new one as added. */
const MAX_CHARACTERS = 100_000;
const LIMITS = { maxEditLength: 400, timeout: 100 };

export interface Stretch {
  kind: "kept" | "removed" | "added";
  text: string;
}

export function wordDiff(before: string, after: string): Stretch[] {
  const fits = before.length + after.length <= MAX_CHARACTERS;
  const parts = (fits && diffWordsWithSpace(before, after, LIMITS)) || [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const stretches: Stretch[] = [];
  let [removed, added] = ["", ""];
  const endChange = () => {
    stretches.push({ kind: "removed", text: removed }, { kind: "added", text: added });
    [removed, added] = ["", ""];
  };
  for (const [index, part] of parts.entries()) {
    // A phrase that is replaced reads better as one change than word by word.
    const joins = part.value === " " && isChange(parts[index - 1]) && isChange(parts[index + 1]);
    if (isChange(part) || joins) {
      if (!part.added) removed += part.value;
      if (!part.removed) added += part.value;
    } else {
      const space = removed.endsWith(" ") && added.endsWith(" ") ? " " : "";
      if (space) [removed, added] = [removed.slice(0, -1), added.slice(0, -1)];
      endChange();
      stretches.push({ kind: "kept", text: space + part.value });
    }
  }
  endChange();
  return stretches.filter(({ text }) => text !== "");
}

function isChange(part?: { added: boolean; removed: boolean }): boolean {
  return part !== undefined && (part.added || part.removed);
}

/**
 * Shortens a diff to about `limit` characters, of which unchanged text gets little.
 * An ellipsis stands wherever something is left out, and `hidden` says how much that is.
 */
export function condensed(
  stretches: Stretch[],
  limit: number,
): { stretches: Stretch[]; hidden: number } {
  if (stretches.reduce((sum, { text }) => sum + text.length, 0) <= limit)
    return { stretches, hidden: 0 };
  const context = Math.floor(limit / 8);
  const shown: Stretch[] = [];
  let [room, hidden] = [limit, 0];
  for (const [index, { kind, text }] of stretches.entries()) {
    const characters = [...text];
    // An addition is shown with the removal before it, so that the two are never seen apart.
    if (
      room <= 0 &&
      !(kind === "added" && shown.at(-1) && stretches[index - 1]?.kind === "removed")
    ) {
      hidden += stretches.slice(index).reduce((sum, each) => sum + [...each.text].length, 0);
      shown.push({ kind: "kept", text: " …" });
      break;
    }
    const head = kind === "kept" ? (index > 0 ? context : 0) : Math.floor(limit / 2);
    const tail = kind === "kept" && index < stretches.length - 1 ? context : 0;
    const cut = characters.length - head - tail;
    const kept = [...characters.slice(0, head), "…", ...characters.slice(head + cut)];
    const isCut = cut > context;
    shown.push({ kind, text: isCut ? kept.join("") : text });
    room -= isCut ? head + tail : characters.length;
    if (isCut) hidden += cut;
  }
  return { stretches: shown, hidden };
}
