import { html } from "lit";

/** Controls, direction marks, fillers and odd spaces. Line breaks, tabs and emoji are left as they are. */
const INVISIBLE = new RegExp(
  String.raw`((?![\n\t ]|(?<=\p{ExtPict})\uFE0F|(?<=\p{ExtPict}[\uFE0F\p{EMod}]?)\u200D\p{ExtPict})` +
    String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])`,
  "u",
);

/** The text, with each character that could hide or reorder something replaced by its code. */
export function revealed(text: string): unknown[] {
  return text.split(INVISIBLE).map((part, index) => {
    if (index % 2 === 0) return part;
    const code = part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return html`<mark class="invisible">U+${code}</mark>`;
  });
}
