/** What a call is called, in the words of its tool's `title`. Pure. */

import { type Json, own } from "../json.js";
import { type Call, findCall, type Turn } from "../state.js";
import { clipped } from "./clipped.js";
import type { Strings } from "./strings.js";

/** With the space before it and the marks around it, which go if it has no value. */
const PLACEHOLDER = /( ?[#“"(]?)\{([^{}]+)\}([”")]?)/g;
/** A title stays in sight while its card scrolls, so no value may make it tall. */
const VALUE_CHARACTERS = 48;

/** Null if the tool has no title. */
export function titleOf(call: Call, turns: readonly Turn[], strings: Strings): string | null {
  return sharedTitle([call], turns, strings);
}

/** One title for several calls to a tool. A value that they do not share becomes an ellipsis. */
export function sharedTitle(calls: readonly Call[], turns: readonly Turn[], strings: Strings) {
  // "Close issue 4" would be the wrong name for the call that reopens it.
  const undone = calls.map((call) => call.undoes && findCall(turns, call.undoes));
  const restores = undone.every((call, index): call is Call => {
    return !!call && call.tool.name === calls[index]?.tool.name;
  });
  const named = restores ? undone : calls;
  const title = named[0]?.tool.title
    ?.replace(PLACEHOLDER, (_, opening: string, name: string, closing: string) => {
      const [text, ...others] = new Set(named.map((call) => textFor(call, name, strings)));
      if (others.length > 0) return `${opening}…${closing}`;
      if (text) return `${opening}${text}${closing}`;
      // A bracket or a quotation mark without its partner belongs to the words around it.
      return /[“"(]/.test(opening) === (closing !== "") ? "" : opening + closing;
    })
    .trim();
  if (!title) return null;
  const short = calls.length > 1 ? title.replace(/ [#“"]?…[”"]?$/, "") : title;
  return restores ? strings.undoOf(short) : short;
}

/** Whether the call is known to remove its object. Other destructive calls may only change it. */
export function isDelete({ tool }: Call): boolean {
  return tool.risk === "destructive" && /^DELETE /i.test(tool.operation ?? "");
}

function textFor(call: Call, name: string, strings: Strings): string {
  const names = own(call.preview?.names, name);
  const words = (value: Json | undefined): string => {
    if (value === undefined || value === null) return "";
    if (typeof value === "boolean") return value ? strings.yes : strings.no;
    if (Array.isArray(value)) return value.map(words).join(", ");
    if (typeof value === "object") return JSON.stringify(value);
    return own(names, String(value)) ?? String(value);
  };
  return clipped(words(own(call.arguments, name)), VALUE_CHARACTERS).replace(/[\n\t]/g, " ");
}
