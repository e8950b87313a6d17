import { isObject } from "./json.js";
import { type Client, FRAME_BYTES, ID, type PageContext as WireContext } from "./protocol.js";
import {
  lookUp,
  type Previews,
  type Registry,
  type RequestFunction,
  type UntypedTools,
} from "./registry.js";
import type { Routes } from "./routes.js";

/** What the user is looking at. */
export interface PageContext {
  project?: string | number | null | undefined;
  file?: string | number | null | undefined;
  /** Counts from 1. */
  page?: number | null | undefined;
  /** Anything else that the model should know about the page. */
  details?: Record<string, string> | undefined;
}

export interface ClientOptions<Tools = UntypedTools> {
  /** The gateway's socket, such as `wss://chat.example.com/ws`, or a path on this origin. */
  url: string;
  /** Gets a fresh chat ticket from your backend. Never return the access token. */
  ticket: () => string | Promise<string>;
  tools: Registry<Tools>;
  /** Your own previews, in place of the manifest's. */
  previews?: Previews<Tools> | undefined;
  /** Asked for each message. */
  context?: (() => PageContext) | undefined;
  /** The conversation to open first. By default, the one that this browser had open. */
  conversation?: string | undefined;
}

/** With routes, one function serves every tool that has one. */
export interface RoutedClientOptions<Tools = UntypedTools>
  extends Omit<ClientOptions<Tools>, "tools"> {
  /** From `sayso manifest routes`. */
  routes: Routes;
  request: RequestFunction;
  /** For tools without a route, or in place of one. */
  tools?: Partial<Registry<Tools>> | undefined;
}

export type Options<Tools = UntypedTools> =
  | (ClientOptions<Tools> & { routes?: Routes | undefined; request?: undefined })
  | RoutedClientOptions<Tools>;

/** For callers without a type checker, who would otherwise see only a chat that never connects. */
export function checkOptions({ url, ticket, tools, routes, request, conversation }: Options): void {
  if (typeof url !== "string" || !url) throw new TypeError("Sayso: `url` must be a string.");
  if (typeof ticket !== "function") throw new TypeError("Sayso: `ticket` must be a function.");
  if (routes !== undefined || request !== undefined) {
    if (typeof request !== "function") throw new TypeError("Sayso: `request` must be a function.");
    if (!isObject(routes?.tools)) {
      throw new TypeError("Sayso: `routes` must be what `sayso manifest routes` writes.");
    }
  }
  if (tools === undefined ? !routes : typeof tools !== "object" || !tools) {
    throw new TypeError("Sayso: `tools` must be an object.");
  }
  if (conversation !== undefined) checkConversation(conversation);
}

export function checkConversation(id: string): void {
  if (ID.test(id)) return;
  throw new TypeError("Sayso: a conversation's id is 1 to 64 letters, digits, `_` or `-`.");
}

export function socketUrl(url: string): string {
  return new URL(url, globalThis.location?.href).href.replace(/^http/, "ws");
}

/** Goes with each message, so that the model knows the user's time and what this page can run. */
export function aboutPage(registry: Registry): Client {
  const tools = Object.getOwnPropertyNames(registry).filter(
    (name) => ID.test(name) && lookUp(registry, name),
  );
  return {
    // Thousands of names would leave the message no room in its frame. Then none is ruled out.
    tools: JSON.stringify(tools).length <= FRAME_BYTES / 2 ? tools : null,
    time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    locale: globalThis.navigator?.language,
  };
}

export function wireContext({ project, file, page, details }: PageContext = {}): WireContext {
  const name = (value: PageContext["file"]) => String(value ?? "") || null;
  return { project: name(project), file: name(file), page: page ?? null, details: details ?? {} };
}
