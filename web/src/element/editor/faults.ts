/** What is wrong with a form, in plain words and by the place of each entry. Pure. */

import { encodePointer, type OutputUnit, type Schema, Validator } from "@cfworker/json-schema";
import { portable } from "../../arguments.js";
import type { Json, JsonObject } from "../../json.js";
import { pathFault } from "../../paths.js";
import type { Tool } from "../../protocol.js";
import { type Entry, everyEntry } from "./entries.js";
import type { EditorStrings } from "./strings.js";

export type Faults = Map<string, string>;

/** Keywords whose string has their name, and takes their number. */
const LIMITS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "minProperties",
  "maxProperties",
] as const;
const OWN_KEYWORDS = ["type", ...LIMITS, "pattern", "uniqueItems", "enum", "const"];

/** A pattern that allows some characters, some number of times. */
const CHARACTER_RULE = /^\^(\[(?:\\.|[^\]\\])+\]|\\[dwS])(?:[+*]|\{(\d+)(,?)(\d*)\})\$$/;
/** The validator starts each sentence with a field, as in `'lines[0].price' is required.` */
const SENTENCE = /(?:^|\. )'((?:"(?:\\.|[^"\\])*"|[^'"])+)' (.*?)(?=\. '|\.?$)/gs;
const STEP = /"(?:\\.|[^"\\])*"|[^.[\]]+/g;

/** The page's own check. Formats, and whatever the library cannot read, are left to the server. */
export function faultsIn(form: Entry, tool: Tool, strings: EditorStrings): Faults {
  const args = form.value as JsonObject;
  const errors = errorsIn(args, tool.arguments);
  const faults: Faults = new Map();
  for (const entry of everyEntry(form)) {
    const fault = faultOf(entry, errors, strings);
    if (fault) faults.set(entry.place, fault);
  }
  if (faults.size > 0) return faults;
  return errors.length > 0 ? faultBetween(form, errors, strings) : faultInPath(form, tool, strings);
}

function errorsIn(value: Json, schema: JsonObject): OutputUnit[] {
  try {
    return new Validator(portable(schema) as Schema, "2020-12", false).validate(value).errors;
  } catch {
    return [];
  }
}

function faultOf(entry: Entry, errors: OutputUnit[], strings: EditorStrings): string | undefined {
  const { label, value, schema } = entry;
  if (entry.unreadable) return strings[entry.unreadable](label);
  if (value === undefined) return entry.required ? strings.missing(label) : undefined;
  if (value === null || !errors.some((error) => error.instanceLocation === entry.place)) return;
  // The whole schema's errors mix every alternative's, so the chosen form is asked on its own.
  const own = Object.entries(schema).filter(([keyword]) => OWN_KEYWORDS.includes(keyword));
  const keyword = errorsIn(value, Object.fromEntries(own))[0]?.keyword;
  if (!keyword) return undefined;
  if (value === "") return strings.missing(label);
  const limit = LIMITS.find((name) => name === keyword);
  if (limit) return strings[limit](label, Number(schema[limit]));
  if (keyword === "pattern") return patternFault(entry, strings);
  if (keyword === "uniqueItems") return strings.uniqueItems(label);
  if (keyword === "type" && typeof value === "number") return strings.notWhole(label);
  return entry.choices.length > 0 ? strings.notChoice(label) : strings.notAllowed(label);
}

function patternFault({ label, value, schema }: Entry, strings: EditorStrings): string {
  const [, allowed, least, comma, most] = CHARACTER_RULE.exec(String(schema.pattern)) ?? [];
  const characters = [...String(value)];
  if (allowed) {
    const stray = characters.find((character) => errorsIn(character, { pattern: allowed })[0]);
    const longest = Number(comma ? most || Number.NaN : least);
    if (stray) return strings.strayCharacter(label, stray);
    if (characters.length < Number(least)) return strings.minLength(label, Number(least));
    if (characters.length > longest) return strings.maxLength(label, longest);
  }
  return strings.wrongForm(label, exampleOf(schema));
}

function exampleOf({ examples, example, default: usual }: JsonObject): string | undefined {
  return [examples, example, usual].flat().find((each) => typeof each === "string");
}

/** For the rules that join several fields, such as `dependentRequired`, `if` and `anyOf`. */
function faultBetween(form: Entry, errors: OutputUnit[], strings: EditorStrings): Faults {
  const absent = errors.flatMap(({ keyword, error, instanceLocation }) => {
    const name = /required$/i.test(keyword) && /have (?:required property )?"(.*)"\.$/.exec(error);
    return name ? [entryAt(form, `${instanceLocation}/${encodePointer(name[1] ?? "")}`)] : [];
  });
  const [first] = absent;
  if (!first) {
    const entry = entryAt(form, errors.at(-1)?.instanceLocation ?? "#");
    return new Map([[entry.place, strings.notAllowed(entry.label)]]);
  }
  const isEither = errors.some(({ keyword }) => keyword === "anyOf" || keyword === "oneOf");
  const labels = [...new Set(absent.map(({ label }) => label))];
  if (isEither && labels.length > 1) return new Map([[first.place, strings.missingOne(labels)]]);
  return new Map(absent.map(({ place, label }) => [place, strings.missing(label)]));
}

function faultInPath(form: Entry, tool: Tool, strings: EditorStrings): Faults {
  const fault = pathFault(form.value as JsonObject, tool);
  if (!fault) return new Map();
  const name = /^"(.*)"/.exec(fault)?.[1];
  const { place, label, value } = entryAt(form, `#/${encodePointer(name ?? "")}`);
  return new Map([
    [place, value === undefined ? strings.missing(label) : strings.notInPath(label)],
  ]);
}

/** The validator words its reasons for a model. This says them to a person, each at its field. */
export function faultsInRefusal(form: Entry, reason: string, strings: EditorStrings): Faults {
  const faults: Faults = new Map();
  for (const [, path = "", complaint = ""] of reason.matchAll(SENTENCE)) {
    const steps = (path.match(STEP) ?? []).map((step) => step.replace(/^"(.*)"$/s, "$1"));
    const entry = entryAt(form, ["#", ...steps.map(encodePointer)].join("/"));
    if (!faults.has(entry.place)) faults.set(entry.place, reworded(complaint, entry, strings));
  }
  if (faults.size > 0) return faults;
  return faults.set(form.place, reworded(reason, form, strings));
}

function reworded(complaint: string, entry: Entry, strings: EditorStrings): string {
  const { label, schema } = entry;
  const format = /^must have the format (\S+)/.exec(complaint)?.[1];
  if (format) return strings.wrongFormat(label, format);
  if (complaint === "is required") return strings.missing(label);
  if (complaint.startsWith("must match")) return strings.wrongForm(label, exampleOf(schema));
  if (complaint.includes("URL's path")) return strings.notInPath(label);
  if (complaint.includes("bytes as JSON")) return strings.tooLong(label);
  return strings.notAllowed(label);
}

/** The entry at that place, or else the nearest one around it. */
function entryAt(form: Entry, place: string): Entry {
  return everyEntry(form).findLast((entry) => isWithin(place, entry.place)) ?? form;
}

export function isWithin(place: string, outer: string): boolean {
  return `${place}/`.startsWith(`${outer}/`);
}
