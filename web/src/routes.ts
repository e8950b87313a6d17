/** Turns a call into an HTTP request, by routes that the app's own bundle holds. */

import { isObject, type Json, type JsonObject, own } from "./json.js";
import type { Tool } from "./protocol.js";

/** What `sayso manifest routes` writes. */
export interface Routes {
  /** What comes before each path, such as `/api/v1`. */
  base?: string;
  tools: Record<string, Route>;
}

/** Each list names the arguments that go to one part of the request. */
export interface Route {
  /** Such as `GET /books/{id}`. */
  operation: string;
  base?: string;
  path?: readonly string[];
  query?: readonly string[];
  headers?: readonly string[];
  /** The fields of the body. */
  fields?: readonly string[];
  /** The argument that is the whole body. */
  body?: string;
  /** The body's media type, if it is not `application/json`. */
  type?: string;
  /** The API's name for each argument that has another. */
  names?: Record<string, string>;
  /** For path arguments that a call may leave out. */
  defaults?: Record<string, unknown>;
  /** By part of the request and then by the API's name, how a list or an object is written. */
  styles?: Record<string, Record<string, string>>;
}

/** A call as HTTP. It can be given to `fetch` as its options. */
export interface ApiRequest {
  method: string;
  /** The base, the path and the query. */
  url: string;
  /** Encoded, and without the base. */
  path: string;
  query: URLSearchParams;
  /** The body's `Content-Type`, and any header arguments. */
  headers: Record<string, string>;
  /** Ready to send. */
  body: string | FormData | File | null;
  /** A JSON body as a value, for a client that serialises it itself. */
  json: Json | undefined;
}

type Pair = [name: string, text: string];

const SEPARATORS: Record<string, string> = { comma: ",", space: " ", pipe: "|", tab: "\t" };
/** An object's keys can become parameters, and these would change who calls, or which method. */
const RESERVED =
  /^(_method|sudo|impersonate.*|authorization|(api|access|auth|private)?[-_]?token|api[-_]?key)$/i;

const OUTDATED = "The page's routes do not match the manifest. Reloading the page may help.";

/**
 * Why this route cannot make the call that the card showed, or null. The manifest may be newer
 * than the bundle. The server's definition can stop a request, but never shapes one.
 */
export function routeFault(route: Route, args: JsonObject, definition: Tool): string | null {
  const { properties } = definition.arguments;
  const { path, query, headers, fields, body } = route;
  const places = { path, query, header: headers, body: [body] };
  const isMisplaced = (name: string) => {
    const field = own(properties, name);
    const { "x-in": place, "x-name": sentAs = name } = isObject(field) ? field : {};
    // An argument without a mark is a field of the body, unless the tool is written by hand.
    const unmarked = [fields, path, /^(GET|HEAD) /.test(route.operation) ? query : []].flat();
    const listed = place ? own(places, String(place)) : unmarked;
    return !listed?.includes(name) || sentAs !== (own(route.names, name) ?? name);
  };
  if (definition.operation !== route.operation || Object.keys(args).some(isMisplaced)) {
    return OUTDATED;
  }
  try {
    new Headers(requestFor(route, "", args).headers);
    return null;
  } catch (error) {
    return `The arguments cannot be sent. ${(error as Error).message}`;
  }
}

/** Throws for values that cannot be sent. */
export function requestFor(route: Route, base: string, args: JsonObject): ApiRequest {
  const { path = [], query = [], headers = [], fields } = route;
  const values = { ...route.defaults, ...args } as JsonObject;
  const pick = (names: readonly string[]): JsonObject =>
    Object.fromEntries(
      names
        .filter((name) => Object.hasOwn(values, name))
        .map((name) => [own(route.names, name) ?? name, values[name] as Json]),
    );

  const [, method = "", template = ""] = /^(\S+) ([^#]*)/.exec(route.operation) ?? [];
  const [filled = "", fixedQuery] = fill(template, pick(path), route.styles?.path).split("?");
  const search = new URLSearchParams(fixedQuery);
  for (const pair of pairs(pick(query), route.styles?.query)) search.append(...pair);
  const prefix = (route.base ?? base).replace(/\/+$/, "");

  const content = route.body ? own(args, route.body) : fields && pick(fields);
  const { type, body, json } = encodeBody(content, route);
  const given = Object.entries(pick(headers)).filter(([, value]) => value !== null);
  return {
    method,
    url: `${prefix}${filled}${String(search) && `?${search}`}`,
    path: filled,
    query: search,
    headers: Object.fromEntries([
      ...given.map(([name, value]) => [name, items(value).join(",")]),
      ...(type ? [["Content-Type", type]] : []),
    ]),
    body,
    json,
  };
}

function fill(template: string, values: JsonObject, styles?: Record<string, string>): string {
  return template.replace(/\{([^{}]*)\}/g, (_, name) => {
    const style = own(styles, name) ?? "comma";
    const separator = style === "comma" ? "," : encodeURIComponent(SEPARATORS[style] ?? ",");
    const text = items(own(values, name) ?? "")
      .map(encodeURIComponent)
      .join(separator);
    const encoded = style === "slashes" ? text.replaceAll("%2F", "/") : text;
    // No encoding protects an empty segment or one of dots. The page has checked for them by the
    // server's definition of the tool, and this check holds even if that definition is wrong.
    if (/(^|\/)\.*(\/|$)/.test(encoded)) throw new Error(`"${name}" is empty or only dots.`);
    return encoded;
  });
}

function encodeBody(content: Json | undefined, { type = "application/json", styles }: Route) {
  if (content === undefined) return { body: null };
  if (content instanceof File)
    return { type: type.includes("*") ? content.type : type, body: content };
  if (/json/i.test(type)) return { type, body: JSON.stringify(content), json: content };
  if (/^text\//i.test(type)) return { type, body: asText(content) };
  if (!isObject(content)) throw new Error("A form must be an object.");
  if (!/^multipart\//i.test(type)) {
    return { type, body: String(new URLSearchParams(pairs(content, styles?.body))) };
  }
  const form = new FormData();
  for (const [name, value] of Object.entries(content)) {
    const files = ([value].flat() as unknown[]).filter((item) => item instanceof File);
    for (const file of files) form.append(name, file);
    if (files.length > 0) continue;
    for (const pair of pairs({ [name]: value }, styles?.body, "json")) form.append(...pair);
  }
  // The browser sets the type itself, because it holds the boundary between the parts.
  return { body: form };
}

/** The parameters of a query or a form, in the styles of OpenAPI. `null` is left out. */
function pairs(values: JsonObject, styles?: Record<string, string>, objectStyle?: string): Pair[] {
  return Object.entries(values).flatMap(([name, value]): Pair[] => {
    const style = own(styles, name) ?? (isObject(value) ? objectStyle : undefined);
    if (value === null) return [];
    if (style === "json") return [[name, JSON.stringify(value)]];
    if (style === "deep") return bracketed(name, value);
    const texts = items(value);
    if (style) return texts.length > 0 ? [[name, texts.join(SEPARATORS[style])]] : [];
    if (!isObject(value)) return texts.map((text) => [name, text]);
    const reserved = Object.keys(value).find((key) => RESERVED.test(key));
    if (reserved) throw new Error(`"${name}" must not set "${reserved}".`);
    return pairs(value as JsonObject);
  });
}

/** As in `filter[author][name]=Le+Guin`, `tags[]=new` and `lines[0][price]=5`. */
function bracketed(name: string, value: Json): Pair[] {
  if (value === null) return [];
  if (typeof value !== "object") return [[name, String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => {
    const isPlainItem = Array.isArray(value) && typeof inner !== "object";
    return bracketed(`${name}[${isPlainItem ? "" : key}]`, inner as Json);
  });
}

/** A list's items, an object's keys and values by turns, or the one value. */
function items(value: Json): string[] {
  const all = isObject(value) ? Object.entries(value).flat() : [value].flat();
  return (all as Json[]).filter((item) => item !== null).map(asText);
}

function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
