"use client";

import type React from "react";
import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import { type Client, createClient } from "./client.js";
import type { SaysoChat } from "./element/chat.js";
import type { Options } from "./options.js";
import type { UntypedTools } from "./registry.js";
import { type Call, type ChatState, INITIAL_STATE } from "./state.js";

/**
 * A client that lives as long as the component, and its state. `url` and `conversation` are read
 * once. The other options are always those of the latest render.
 */
export function useSayso<Tools = UntypedTools>(
  options: Options<NoInfer<Tools>>,
): { client: Client; state: ChatState } {
  const latest = useRef(options);
  useEffect(() => {
    latest.current = options;
  });
  const [client] = useState(() =>
    createClient<Tools>({
      url: options.url,
      conversation: options.conversation,
      ticket: () => latest.current.ticket(),
      context: () => latest.current.context?.() ?? {},
      get tools() {
        return latest.current.tools;
      },
      get previews() {
        return latest.current.previews;
      },
      get routes() {
        return latest.current.routes;
      },
      get request() {
        return latest.current.request;
      },
    } as Options<Tools>),
  );
  const state = useSyncExternalStore(
    client.subscribe,
    () => client.state,
    () => INITIAL_STATE,
  );
  return { client, state };
}

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "sayso-chat": React.DetailedHTMLProps<React.HTMLAttributes<SaysoChat>, SaysoChat> &
        Partial<
          Pick<SaysoChat, "client" | "suggestions" | "strings" | "cards" | "launcher" | "open">
        > & {
          "onsayso-navigate"?: (event: HTMLElementEventMap["sayso-navigate"]) => void;
          "onsayso-data-change"?: (event: CustomEvent<{ call: Call }>) => void;
        };
    }
  }
}
