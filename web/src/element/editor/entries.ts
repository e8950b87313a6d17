/**
 * The form as a tree of entries: a call's arguments with the user's draft laid over them. Pure.
 *
 * A draft holds only what was touched. Every other value comes straight from the call, so no input
 * can rewrite it, and it follows an edit that another tab makes.
 */

import { encodePointer } from "@cfworker/json-schema";
import { isObject, type Json, type JsonObject } from "../../json.js";
import type { Call } from "../../state.js";
import { type Field, fieldsOf } from "../fields.js";
import {
  type Choice,
  choicesOf,
  fits,
  flattened,
  formsOf,
  itemChoices,
  itemSchema,
  type Kind,
  kindOf,
  listed,
} from "./forms.js";
import type { EditorStrings } from "./strings.js";
import { fromText, type Reading, toText } from "./text.js";

export interface Draft {
  /** What is in the input. For a group, the name of a field to add. */
  text?: string;
  /** Takes the place of the call's value. */
  chosen?: { value: Json | undefined };
  /** Whether the user asked for no value. What they had typed stays, in case they go back. */
  cleared?: boolean;
  /** Which of the schema's alternatives the user picked. */
  form?: number;
  fields?: ReadonlyMap<string, Draft>;
  /** The whole list, since another tab's edit could give an index to another item. */
  items?: readonly Draft[];
  unfolded?: boolean;
}

export interface Entry extends Reading, Pick<Field, "label" | "hint" | "required"> {
  /** A JSON pointer, as the schema library writes it. */
  place: string;
  /** Its key in a preview. The items of a list share the list's. */
  key: string;
  isItem: boolean;
  kind: Kind;
  /** One of `forms`. */
  schema: JsonObject;
  forms: JsonObject[];
  choices: Choice[];
  nullable: boolean;
  /** Whether the call has a value for it. */
  wasSet: boolean;
  cleared: boolean;
  text: string;
  /** The text before anything was typed. It picks the input, which must not change mid-word. */
  firstText: string;
  children: Entry[];
  draft: Draft;
  /** The draft of the whole form, after this entry's has become `draft`. */
  withDraft(draft: Draft): Draft;
}

type Position = Pick<Entry, "place" | "key" | "isItem" | "draft" | "withDraft">;

interface Context {
  call: Call;
  strings: EditorStrings;
}

export function entryOf(call: Call, draft: Draft, strings: EditorStrings): Entry {
  const schema = { type: "object", properties: {}, ...call.tool.arguments };
  const field = { name: "", label: strings.request, hint: undefined, required: true, schema };
  const position = {
    place: "#",
    key: "",
    isItem: false,
    draft,
    withDraft: (whole: Draft) => whole,
  };
  return build({ ...field, value: call.arguments }, position, { call, strings });
}

export function everyEntry(entry: Entry): Entry[] {
  return [entry, ...entry.children.flatMap(everyEntry)];
}

/** A list's items as drafts, to add to or to remove from. */
export function itemsOf(list: Entry): Draft[] {
  return list.children.map(({ draft }) => draft);
}

function build(field: Field, position: Position, context: Context): Entry {
  const { draft } = position;
  const root = context.call.tool.arguments;
  const { forms, nullable } = formsOf(field.schema, root);
  const given = draft.chosen ? draft.chosen.value : field.value;
  const fitting = (form: JsonObject) => given !== undefined && fits(given, form, root);
  const own = (forms.length > 1 ? forms.find(fitting) : undefined) ?? forms[0] ?? {};
  const schema = forms[draft.form ?? -1] ?? own;
  const start = schema === own || (isObject(given) && schema.properties) ? given : undefined;
  const kind = kindOf(schema, start, root);
  const entry: Entry = {
    ...field,
    ...position,
    kind,
    schema,
    forms,
    nullable,
    choices: kind === "choices" ? itemChoices(schema, root) : choicesOf(schema),
    wasSet: field.value !== undefined,
    cleared: draft.cleared ?? start === null,
    value: start ?? undefined,
    text: "",
    firstText: toText(kind, start),
    children: [],
  };
  if (entry.cleared) return { ...entry, value: nullable || start === null ? null : "" };
  return { ...entry, ...contentOf(entry, context) };
}

function contentOf(entry: Entry, context: Context): Partial<Entry> {
  switch (entry.kind) {
    case "group":
      return groupContent(entry, context);
    case "list":
      return listContent(entry, context);
    case "choice":
      // There is nothing to ask about a constant, such as the field that names an alternative.
      return entry.required && "const" in entry.schema ? { value: entry.schema.const } : {};
    case "boolean":
    case "choices":
      return {};
    default:
      return typedContent(entry, context);
  }
}

function typedContent(entry: Entry, { call }: Context): Partial<Entry> {
  const { kind, value, required } = entry;
  const text = entry.draft.text ?? entry.firstText;
  if (text === entry.firstText && value !== undefined) return { text };

  const reading = fromText(kind, text, value ?? call.preview?.before[entry.key]);
  const takesText = kind === "number" && entry.forms.some(({ type }) => type === "string");
  if (reading.unreadable && takesText) return { text, value: text.trim() };
  const isEmptied = required && reading.value === undefined && !reading.unreadable;
  if (isEmptied && kind === "text" && value !== undefined) return { text, value: "" };
  return isEmptied && entry.nullable ? { text, value: null } : { text, ...reading };
}

/** A group with no value has no children until it is asked for, since a schema may contain itself. */
function groupContent(group: Entry, context: Context): Partial<Entry> {
  const { draft, schema } = group;
  if (!isObject(group.value) && !draft.fields) return {};
  const root = context.call.tool.arguments;
  const known = isObject(schema.properties) ? schema.properties : {};
  const other = isObject(schema.additionalProperties) ? schema.additionalProperties : undefined;
  const added = [...(draft.fields?.keys() ?? [])].map((name) => [name, undefined]);
  const values = { ...Object.fromEntries(added), ...(isObject(group.value) ? group.value : {}) };
  const properties = Object.fromEntries(
    Object.entries(known).map(([name, own]) => [name, described(own, root)]),
  );
  // After a change of form, the fields that only the earlier form had are left behind.
  const fields = fieldsOf(values, { ...schema, properties }).filter(
    ({ name }) => draft.form === undefined || other || Object.hasOwn(known, name),
  );
  const children = fields.map((field) => {
    const { name } = field;
    const position = {
      place: `${group.place}/${encodePointer(name)}`,
      key: group.key ? `${group.key}.${name}` : name,
      isItem: false,
      draft: draft.fields?.get(name) ?? {},
      withDraft: (own: Draft) =>
        group.withDraft({ ...draft, fields: new Map(draft.fields).set(name, own) }),
    };
    const own = Object.hasOwn(known, name) ? field.schema : (other ?? {});
    return [name, build({ ...field, schema: own }, position, context)] as const;
  });
  const set = children.filter(([, { value }]) => value !== undefined);
  // As on the card, the arguments that only say which object is meant come last.
  const identifying = Object.values(context.call.tool.preview?.arguments ?? {});
  const rank = ({ key }: Entry) => Number(identifying.includes(key));
  return {
    children: children.map(([, child]) => child).sort((a, b) => rank(a) - rank(b)),
    value: Object.fromEntries(set.map(([name, { value }]) => [name, value as Json])),
  };
}

/** With the title and description of what it refers to. */
function described(schema: Json, root: JsonObject): JsonObject {
  return isObject(schema) ? flattened(schema, root) : {};
}

function listContent(list: Entry, context: Context): Partial<Entry> {
  const items = list.draft.items ?? listed(list.value).map((value) => ({ chosen: { value } }));
  const children = items.map((draft, index) => {
    const label = context.strings.item(list.label, index + 1);
    const schema = itemSchema(list.schema, index);
    const field = { name: "", label, hint: undefined, required: true, schema, value: undefined };
    const position = {
      place: `${list.place}/${index}`,
      key: list.key,
      isItem: true,
      draft,
      withDraft: (own: Draft) =>
        list.withDraft({ ...list.draft, items: items.map((it, i) => (i === index ? own : it)) }),
    };
    return build(field, position, context);
  });
  const isLeftOut = children.length === 0 && list.value === undefined && !list.required;
  // An item that is still empty keeps its index, so that a fault is found at the right one.
  return { children, value: isLeftOut ? undefined : children.map(({ value }) => value ?? null) };
}
