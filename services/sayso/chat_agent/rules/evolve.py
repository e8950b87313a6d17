"""`evolve`: the state after an event.

To save reading, a replay may start at the first turn that the latest summary kept, and it must
reach the same state as a replay from the very start. So a summary drops all that the state knows
of earlier turns, and an event about a turn that the state never saw must do no harm.
"""

from collections.abc import Iterable
from datetime import datetime

from sayso.chat_agent.prompting import wording
from sayso.chat_agent.rules import objects
from sayso.chat_agent.rules.finding import unwrapped
from sayso.chat_agent.rules.state import (
    Call,
    ClosedWrite,
    Conversation,
    HistoryItem,
    ShortenedResult,
    Turn,
    call_id,
)
from sayso.contracts.events import (
    AllowanceChanged,
    CallApproved,
    CallClosed,
    CallNoted,
    CallProposed,
    CallRejected,
    CallReleased,
    CallStatus,
    CallValidated,
    ConversationErased,
    ConversationRenamed,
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
from sayso.contracts.objects import Found
from sayso.contracts.query import QUERY

_CallMove = CallProposed | CallValidated | EditRejected | CallApproved | CallReleased


def evolve_all(state: Conversation, events: Iterable[Event], at: datetime) -> Conversation:
    for event in events:
        state = evolve(state, event, at)
    return state


def evolve(state: Conversation, event: Event, at: datetime) -> Conversation:
    match event:
        case TurnStarted():
            message = HistoryItem(
                event.turn, "user", wording.opening(event), matches=event.matches, files=event.files
            )
            turn = Turn(
                event.turn,
                event.message,
                event.user,
                event.context,
                event.scope,
                started_at=at,
                step_requested_at=at,
                action=event.action,
            )
            return state._replace(turns=event.turn, turn=turn, history=(*state.history, message))
        case TurnEnded():
            return state._replace(turn=None)
        case CallNoted():
            if call := state.unknown.get(event.call):
                state = _remembering(state, call, event.status)
            return _with_objects(state, event)._replace(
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
                closed_writes={id: w for id, w in state.closed_writes.items() if w.turn >= first},
                shortened=latest if latest and latest.turn >= first else None,
                objects=objects.after_summary(state.objects, first, event.objects),
            )
        case ConversationRenamed():
            return state._replace(title=event.title)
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
        case CallProposed(revision=1) if turn.action:
            return state._replace(turn=_with(turn, _own_call(event, at)))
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
        Call(call_id(turn.number, turn.step, n), turn.number, meant, use.name, meant.arguments, at)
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
        unread=event.unread,
        model=event.model,
        first_word_at=turn.first_word_at or event.first_word_at,
    )
    return state._replace(turn=turn, history=history)


def _own_call(event: CallProposed, at: datetime) -> Call:
    use = ToolUse(id=event.call, name=event.tool, arguments=event.arguments)
    call = Call(event.call, event.turn, use, use.name, use.arguments, at)
    return call._replace(undoes=event.undoes, retries=event.retries)


def _moved(call: Call, event: _CallMove, at: datetime) -> Call:
    match event:
        case CallProposed(revision=revision, arguments=arguments):
            return call._replace(
                phase="proposed", revision=revision, arguments=arguments, proposed_at=at
            )
        case CallValidated():
            edits = call.accepted_edits + (call.card is not None)
            return call._replace(phase="waiting", card=event, accepted_edits=edits)
        case EditRejected():
            return call._replace(phase="waiting")
        case CallApproved():
            return call._replace(phase="approved", approved_by=event.by)
        case CallReleased():
            return call._replace(phase="released", release=event)


def _closed(state: Conversation, turn: Turn, event: CallClosed) -> Conversation:
    call = turn.calls[event.call]
    result = wording.result(call, event)
    closed = call._replace(phase="closed", status=event.status, error=event.error, result=result)
    turn = _with(turn, closed)
    if event.shortened and event.tool != QUERY.name and not call.undoes:
        state = state._replace(shortened=ShortenedResult(turn.number, event.shortened.name))
    unknown, history = state.unknown, state.history
    if event.status == "unknown":
        unknown = {**unknown, call.id: call}
    if not turn.open_calls:
        history = (*history, HistoryItem(turn.number, "user", wording.results(turn)))
    state = _with_objects(_remembering(state, call, event.status), event)
    if call.card and event.status in ("ok", "unknown"):
        left = objects.after_write(state.objects, call.card.definition, call.card.arguments)
        state = state._replace(objects=left)
    return state._replace(turn=turn, history=history, unknown=unknown)


def _with_objects(state: Conversation, event: CallClosed | CallNoted) -> Conversation:
    found = Found(event.objects, event.omitted_names)
    return state._replace(objects=objects.with_result(state.objects, state.turns, found))


def _remembering(state: Conversation, call: Call, status: CallStatus) -> Conversation:
    """Note how a write closed, and forget the earlier ones that it has dealt with."""
    if call.card is None or call.card.definition.risk == "read":
        return state
    writes = dict(state.closed_writes)
    earlier = writes.get(call.retries or call.id)
    first_try = earlier.first_try if earlier else call.id
    if status in ("ok", "unknown"):
        writes = {id: write for id, write in writes.items() if write.first_try != first_try}
    if status == "ok" and call.undoes:
        writes.pop(call.undoes, None)
    undone_by = None if call.undoes else call.card.definition.undone_by
    writes[call.id] = ClosedWrite(
        call.turn, call.tool, call.card.arguments, status, undone_by, call.undoes, first_try
    )
    return state._replace(closed_writes=writes)


def _with(turn: Turn, call: Call) -> Turn:
    return turn._replace(calls={**turn.calls, call.id: call})
