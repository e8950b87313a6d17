/** Importing this module defines `<sayso-chat>`. */

import type { Call } from "../state.js";
import { SaysoBatch } from "./batch.js";
import { SaysoLine } from "./batch-line.js";
import { SaysoCard } from "./card.js";
import { SaysoChat } from "./chat.js";
import { SaysoComposer } from "./composer.js";
import { SaysoConversations } from "./conversations.js";
import { SaysoCopy } from "./copy.js";
import { SaysoEditor } from "./editor/editor.js";
import { SaysoFeedback } from "./feedback.js";
import { SaysoThumbnail } from "./files.js";
import { SaysoFollowUp } from "./follow-up.js";

export type { Strings } from "./strings.js";
export { SaysoChat };

if (!customElements.get("sayso-chat")) {
  customElements.define("sayso-chat-batch", SaysoBatch);
  customElements.define("sayso-chat-card", SaysoCard);
  customElements.define("sayso-chat-composer", SaysoComposer);
  customElements.define("sayso-chat-conversations", SaysoConversations);
  customElements.define("sayso-chat-copy", SaysoCopy);
  customElements.define("sayso-chat-editor", SaysoEditor);
  customElements.define("sayso-chat-feedback", SaysoFeedback);
  customElements.define("sayso-chat-follow-up", SaysoFollowUp);
  customElements.define("sayso-chat-line", SaysoLine);
  customElements.define("sayso-chat-thumbnail", SaysoThumbnail);
  customElements.define("sayso-chat", SaysoChat);
}

declare global {
  interface HTMLElementTagNameMap {
    "sayso-chat": SaysoChat;
  }
  interface HTMLElementEventMap {
    "sayso-navigate": CustomEvent<{ url: string }>;
    "sayso-data-change": CustomEvent<{ call: Call }>;
  }
}
