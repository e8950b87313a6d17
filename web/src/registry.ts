import { type JsonObject, own } from "./json.js";
import type { Tool } from "./protocol.js";
import { QUERY_TOOL } from "./query.js";
import { type ApiRequest, type Route, type Routes, requestFor, routeFault } from "./routes.js";

/** What a tool gets beside its arguments. */
export interface ToolContext {
  /** The same for each retry that your SDK makes of this call. Send it to your API. */
  idempotencyKey: string;
  /** Aborts when the call is closed without its result: by Stop, a new message or its deadline. */
  signal: AbortSignal;
}

// biome-ignore lint/suspicious/noExplicitAny: without generated types, any arguments must fit.
export type UntypedTools = Record<string, any>;

/** For each tool of the manifest, the function that calls your SDK. */
export type Registry<Tools = UntypedTools> = {
  [Name in keyof Tools]-?: (args: Tools[Name], context: ToolContext) => unknown;
};

/** What an app knows of a call's object. The fields are those of a card's `Preview`. */
export interface AppPreview {
  name?: string | null | undefined;
  before?: Record<string, unknown> | undefined;
  details?: Record<string, unknown> | undefined;
  names?: Record<string, Record<string, string>> | undefined;
}

/** By tool name, a function that reads the call's object. Null means that there is no such object. */
export type Previews<Tools = UntypedTools> = {
  [Name in keyof Tools]?: (
    args: Tools[Name],
    context: { signal: AbortSignal },
  ) => AppPreview | null | Promise<AppPreview | null>;
};

/** Sends a call through your app's own client, and returns what that returns. */
export type RequestFunction = (request: ApiRequest, context: ToolContext) => unknown;

interface RegistryOptions {
  tools?: Partial<Registry> | undefined;
  routes?: Routes | undefined;
  request?: RequestFunction | undefined;
}

const ROUTE = Symbol("route");
type Entry = Registry[string] & { [ROUTE]?: Route };

/** All that the page can run: a function for each route, unless `tools` has one of that name. */
export function registryOf({ tools = {}, routes, request }: RegistryOptions): Registry {
  if (!routes || !request) return tools as Registry;
  const routed = Object.entries(routes.tools).map(([name, route]) => {
    const send: Entry = (args, context) =>
      request(requestFor(route, routes.base ?? "", args), context);
    send[ROUTE] = route;
    return [name, send];
  });
  const written = Object.entries(tools).filter(([, tool]) => typeof tool === "function");
  return Object.fromEntries([...routed, ...written]);
}

/** Why a function of the registry cannot make this call, or null. Only a route can tell. */
export function faultInRoute(tool: Entry, args: JsonObject, definition: Tool): string | null {
  const route = tool[ROUTE];
  return route ? routeFault(route, args, definition) : null;
}

export function lookUp(registry: Registry, name: string): Registry[string] | undefined {
  const tool = own(registry, name);
  return typeof tool === "function" ? tool : undefined;
}

/** Whether the tool is in the registry, or is the client's own. */
export function canRun(registry: Registry, name: string): boolean {
  return name === QUERY_TOOL || lookUp(registry, name) !== undefined;
}
