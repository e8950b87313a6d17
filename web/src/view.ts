/** How the frames of a socket change what the chat shows. Pure. */

import type { BrowserEvent, Events, ServerFrame } from "./protocol.js";
import { activityOf, type Call, type ChatState, INITIAL_STATE } from "./state.js";
import {
  EMPTY_TRANSCRIPT,
  type Transcript,
  withDelta,
  withEvents,
  withOlder,
} from "./transcript.js";

export interface View {
  readonly state: ChatState;
  readonly transcript: Transcript;
  readonly cursor: number;
  /** Says which history the cursor belongs to. */
  readonly mark: string | null;
  readonly olderCursor: number | null;
  /**
   * The frames of a replay, which are applied together on `ready`. That way a card that has since
   * closed never shows as waiting, and a replay that is cut short changes nothing.
   */
  readonly replay: readonly Events[] | null;
}

export function emptyView(conversation: string): View {
  const state = { ...INITIAL_STATE, conversation };
  const position = { cursor: 0, mark: null, olderCursor: null };
  return { state, transcript: EMPTY_TRANSCRIPT, ...position, replay: [] };
}

export function withFrame(view: View, frame: ServerFrame): View {
  switch (frame.type) {
    case "events":
      return view.replay ? { ...view, replay: [...view.replay, frame] } : advance(view, frame);
    case "reset": {
      const { conversation, user, takesFiles, sending, conversations } = view.state;
      const kept = { user, takesFiles, sending, conversations };
      return withState(emptyView(conversation), { ...kept, connection: "reconnecting" });
    }
    case "ready": {
      const olderCursor = view.cursor === 0 ? frame.older : view.olderCursor;
      return withState(
        (view.replay ?? []).reduce(advance, { ...view, replay: null, olderCursor }),
        {
          connection: "online",
          problem: null,
          queued: [],
          takesFiles: !!frame.takes_files,
          older: olderCursor === null ? "none" : "available",
          allowedTools: frame.allowed_tools,
        },
      );
    }
    case "delta":
      return withState({ ...view, transcript: withDelta(view.transcript, frame) }, {});
    case "older": {
      const transcript = withOlder(view.transcript, frame.events);
      const older = frame.older === null ? "none" : "available";
      return withState({ ...view, transcript, olderCursor: frame.older }, { older });
    }
    case "conversations":
      return withState(view, {
        conversations: frame.conversations,
        moreConversations: !!frame.more,
      });
    case "error":
      return view.state.older === "loading" ? withState(view, { older: "available" }) : view;
    default:
      return view;
  }
}

/** Changes the state, and brings its derived parts up to date. */
export function withState(view: View, change: Partial<ChatState>): View {
  const { turns, draft } = view.transcript;
  const changed = { ...view.state, ...change, turns, waitingForModel: !!draft?.waiting };
  const sending = changed.sending.filter(({ id }) => !turns.some((turn) => turn.id === id));
  const state = { ...changed, sending };
  return { ...view, state: { ...state, activity: activityOf(state) } };
}

/** Sets the fields of calls that no event holds. What does not change keeps its identity. */
export function withCallFields(view: View, fieldsOf: (call: Call) => Partial<Call>): View {
  const turns = mapOrKeep(view.transcript.turns, (turn) => {
    const calls = mapOrKeep(turn.calls, (call) => {
      const fields = fieldsOf(call);
      const isSame = Object.entries(fields).every(
        ([key, value]) => call[key as keyof Call] === value,
      );
      return isSame ? call : { ...call, ...fields };
    });
    return calls === turn.calls ? turn : { ...turn, calls };
  });
  if (turns === view.transcript.turns) return view;
  return withState({ ...view, transcript: { ...view.transcript, turns } }, {});
}

function mapOrKeep<T>(items: readonly T[], change: (item: T) => T): readonly T[] {
  const changed = items.map(change);
  return changed.every((item, place) => item === items[place]) ? items : changed;
}

function advance(view: View, { cursor, mark, events }: Events): View {
  const allowedTools = events.reduce(withAllowance, view.state.allowedTools);
  const transcript = withEvents(view.transcript, events);
  return withState({ ...view, cursor, mark, transcript }, { allowedTools });
}

function withAllowance(tools: readonly string[], event: BrowserEvent): readonly string[] {
  if (event.type !== "allowance.changed") return tools;
  const others = tools.filter((tool) => tool !== event.tool);
  return event.allowed ? [...others, event.tool] : others;
}
