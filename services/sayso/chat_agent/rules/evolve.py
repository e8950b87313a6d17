"""`evolve`: the state after an event.

To save reading, a replay may start at the first turn that the latest summary kept, and it must
reach the same state as a replay from the very start. So a summary drops all that the state knows
of earlier turns, and an event about a turn that the state never saw must do no harm.
"""

from collections.abc import Iterable
from datetime import datetime

from sayso.chat_agent.prompting import wording
from sayso.chat_agent.rules.finding import unwrapped
from sayso.chat_agent.rules.state import Call, Conversation, HistoryItem, ShortenedResult, Turn
from sayso.contracts.events import (
    AllowanceChanged,
    CallApproved,
    CallClosed,
    CallNoted,
    CallProposed,
    CallRejected,
    CallReleased,
    CallValidated,
    ConversationErased,
    EditRejected,
    Event,
    HistorySummarised,
    StepRecorded,
    StepRequested,
    StepStarted,
    TurnEnded,
    TurnStarted,
)
from sayso.contracts.history import ToolUse
from sayso.contracts.query import QUERY

_CallMove = CallProposed | CallValidated | EditRejected | CallApproved | CallReleased


def evolve_all(state: Conversation, events: Iterable[Event], at: datetime) -> Conversation:
    for event in events:
        state = evolve(state, event, at)
    return state


def evolve(state: Conversation, event: Event, at: datetime) -> Conversation:
    match event:
        case TurnStarted():
            message = HistoryItem(event.turn, "user", wording.opening(event), matches=event.matches)
            return state._replace(
                turns=event.turn,
                turn=Turn(event.turn, event.message, event.user, event.context, event.scope, at),
                history=(*state.history, message),
            )
        case TurnEnded():
            return state._replace(turn=None)
        case CallNoted():
            return state._replace(
                notes=(
                    *state.notes,
                    HistoryItem(state.turns, "user", (wording.late_result(event),)),
                ),
                unknown={id: call for id, call in state.unknown.items() if id != event.call},
            )
        case AllowanceChanged(tool=tool):
            others = {name: known for name, known in state.allowances.items() if name != tool}
            given = {tool: event.fingerprint} if event.allowed else {}
            return state._replace(allowances=others | given)
        case HistorySummarised(first_kept_turn=first):
            latest = state.shortened
            return state._replace(
                summary=event.summary,
                history=tuple(item for item in state.history if item.turn >= first),
                unknown={id: call for id, call in state.unknown.items() if call.turn >= first},
                shortened=latest if latest and latest.turn >= first else None,
            )
        case ConversationErased():
            return Conversation(erased=True)
    return _within_turn(state, state.turn, event, at) if state.turn else state


def _within_turn(state: Conversation, turn: Turn, event: Event, at: datetime) -> Conversation:
    match event:
        case StepRequested():
            warning = [HistoryItem(turn.number, "user", (wording.LAST_STEP,))] if event.last else []
            turn = turn._replace(
                step=event.step,
                step_requested_at=at,
                attempt=1,
                last_step=event.last,
                awaits_model=True,
                calls={},
            )
            history = (*state.history, *state.notes, *warning)
            return state._replace(turn=turn, history=history, notes=())
        case StepStarted():
            return state._replace(turn=turn._replace(attempt=event.attempt))
        case StepRecorded():
            return _recorded(state, turn, event, at)
        case CallRejected():
            turn = turn._replace(rejected_steps=turn.rejected_steps | {turn.step})
            return state._replace(turn=turn)
        case CallClosed():
            return _closed(state, turn, event)
    if isinstance(event, _CallMove):
        return state._replace(turn=_with(turn, _moved(turn.calls[event.call], event, at)))
    return state


def _recorded(state: Conversation, turn: Turn, event: StepRecorded, at: datetime) -> Conversation:
    reply, history = event.reply, state.history
    uses = [part for part in reply.parts if isinstance(part, ToolUse)]
    calls = [
        Call(f"{turn.number}-{turn.step}-{n}", turn.number, meant, use.name, meant.arguments, at)
        for n, (use, meant) in enumerate(zip(uses, map(unwrapped, uses), strict=True), 1)
    ]
    if reply.stop == "filtered":
        # Left in, the turn would trip the filter on every later turn too.
        withheld = wording.withheld(item for item in history if item.turn == turn.number)
        earlier = (item for item in history if item.turn != turn.number)
        history = (*earlier, HistoryItem(turn.number, "user", (withheld,)))
    elif uses or reply.text:
        history = (*history, HistoryItem(turn.number, "assistant", reply.parts, event.setup))
    turn = turn._replace(
        awaits_model=False,
        calls={call.id: call for call in calls},
        usage=turn.usage + reply.usage,
    )
    return state._replace(turn=turn, history=history)


def _moved(call: Call, event: _CallMove, at: datetime) -> Call:
    match event:
        case CallProposed(revision=revision, arguments=arguments):
            return call._replace(
                phase="proposed", revision=revision, arguments=arguments, proposed_at=at
            )
        case CallValidated():
            return call._replace(phase="waiting", card=event)
        case EditRejected():
            return call._replace(phase="waiting")
        case CallApproved():
            return call._replace(phase="approved", approved_by=event.by)
        case CallReleased():
            return call._replace(phase="released", release=event)


def _closed(state: Conversation, turn: Turn, event: CallClosed) -> Conversation:
    call = turn.calls[event.call]
    result = wording.result(call, event)
    turn = _with(turn, call._replace(phase="closed", status=event.status, result=result))
    if event.shortened and event.tool != QUERY.name:
        state = state._replace(shortened=ShortenedResult(turn.number, event.shortened.name))
    unknown, history = state.unknown, state.history
    if event.status == "unknown":
        unknown = {**unknown, call.id: call}
    if not turn.open_calls:
        results = tuple(call.result for call in turn.calls.values() if call.result)
        history = (*history, HistoryItem(turn.number, "user", results))
    return state._replace(turn=turn, history=history, unknown=unknown)


def _with(turn: Turn, call: Call) -> Turn:
    return turn._replace(calls={**turn.calls, call.id: call})
