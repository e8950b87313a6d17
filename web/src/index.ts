export { type Client, createClient } from "./client.js";
export type { ClientOptions, PageContext, RoutedClientOptions } from "./options.js";
export type { Attachment, Problem } from "./protocol.js";
export type { AppPreview, Previews, Registry, RequestFunction, ToolContext } from "./registry.js";
export type { ApiRequest, Routes } from "./routes.js";
export type { Answer, Call, ChatState, Preview, Turn } from "./state.js";
