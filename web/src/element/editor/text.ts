/** Between a value and the text in its input. Pure. */

import { hasRoundedInteger } from "../../arguments.js";
import type { Json } from "../../json.js";
import { fromLocal, toLocal } from "./dates.js";
import type { Kind } from "./forms.js";

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Each is the name of the string that says so. */
type Unreadable = "notNumber" | "notJson" | "notDate" | "tooManyDigits";

export type Reading = { value: Json | undefined; unreadable?: Unreadable };

export function toText(kind: Kind, value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  if (kind === "json") return JSON.stringify(value, null, 2);
  if (kind === "date-time") return toLocal(String(value));
  if (typeof value === "object") return "";
  return String(value).replace(/\r\n?/g, "\n");
}

/** An empty input gives no value. `like` is an earlier value, whose way of writing is kept. */
export function fromText(kind: Kind, text: string, like: Json | undefined): Reading {
  const earlier = typeof like === "string" ? like : "";
  if (kind === "text") {
    const value = earlier.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
    return { value: value || undefined };
  }
  if (text.trim() === "") return { value: undefined };
  if (kind === "date") return { value: text };
  if (kind === "number" && !NUMBER.test(text.trim())) return failed("notNumber");
  try {
    if (kind === "date-time") return { value: fromLocal(text, earlier) };
    const value = kind === "number" ? Number(text) : JSON.parse(text);
    return hasRoundedInteger(value) ? failed("tooManyDigits") : { value };
  } catch {
    return failed(kind === "json" ? "notJson" : "notDate");
  }
}

function failed(unreadable: Unreadable): Reading {
  return { value: undefined, unreadable };
}
