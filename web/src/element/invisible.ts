/** Makes visible the characters of a card's text that could hide or reorder something. */

import { html } from "lit";

/** Controls, direction marks, fillers and odd spaces. */
const INVISIBLE = String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`;

const ofScripts = (names: string) =>
  `[[${names.replace(/(\w+) ?/g, String.raw`\p{scx=$1}`)}]&&[\\p{L}\\p{M}]]`;
const RIGHT_TO_LEFT = ofScripts("Arab Hebr Syrc Thaa Nkoo");
const JOINING = ofScripts("Arab Syrc Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Mymr Khmr");
const VISIBLE = String.raw`[[\p{L}\p{M}\p{N}\p{P}\p{S}]--${INVISIBLE}]`;

/** Where such a character is part of ordinary writing. Each allows one, so none can carry a message. */
const ORDINARY = [
  String.raw`[\n\t ]|\r\n`,
  // Whole emoji, keycaps and flags among them, and a symbol with its choice of text or emoji form.
  // Matching every emoji is slow, so that is tried only where one can begin.
  String.raw`(?=[\p{Emoji}--\p{ASCII}]|[#*0-9]\uFE0F)\p{RGI_Emoji}|\p{ExtPict}[\uFE0E\uFE0F]`,
  // The half space of Persian, and the joiners that shape letters in the scripts of South Asia.
  String.raw`(?<=${JOINING})(?:[\u200C\u200D](?=${JOINING})|\u200D)`,
  // A no-break, thin or ideographic space, where it is as plain to see as any other space.
  String.raw`(?<=${VISIBLE})[\u00A0\u2009\u202F\u3000](?=${VISIBLE})`,
  // A right-to-left mark changes nothing beside a letter of that direction.
  String.raw`(?<=${RIGHT_TO_LEFT})\u200F`,
  // A variant of a Chinese character, as in Japanese names.
  String.raw`(?<=\p{sc=Han})[\u{E0100}-\u{E011F}]`,
];

const ORDINARY_OR_DECEPTIVE = new RegExp(`${ORDINARY.join("|")}|(${INVISIBLE})`, "gv");

/** The text, with each character that could deceive replaced by its code. */
export function revealed(text: string): unknown[] {
  const parts: unknown[] = [];
  let end = 0;
  for (const { 1: deceptive, index } of text.matchAll(ORDINARY_OR_DECEPTIVE)) {
    if (!deceptive) continue;
    const code = deceptive.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    parts.push(text.slice(end, index), html`<mark class="invisible">U+${code}</mark>`);
    end = index + deceptive.length;
  }
  return [...parts, text.slice(end)];
}
