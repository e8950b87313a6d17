"""`evolve`: the state after an event.

A replay may start at any turn that a summary kept. So an event can be about a turn that the state
never saw, and what a summary drops must be exactly what such a replay never meets.
"""

from datetime import datetime

from sayso.chat_agent.prompting import wording
from sayso.chat_agent.rules.state import Call, Conversation, Line, Turn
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

_CallMove = CallProposed | CallValidated | EditRejected | CallApproved | CallReleased


def evolve(state: Conversation, event: Event, at: datetime) -> Conversation:
    match event:
        case TurnStarted():
            return state._replace(
                turns=event.turn,
                turn=Turn(event.turn, event.message, event.user, event.context, at),
                transcript=(*state.transcript, Line(event.turn, "user", wording.opening(event))),
            )
        case TurnEnded():
            return state._replace(turn=None)
        case CallNoted():
            return state._replace(
                notes=(*state.notes, Line(state.turns, "user", (wording.late_result(event),))),
                unknown={call: card for call, card in state.unknown.items() if call != event.call},
            )
        case AllowanceChanged(tool=tool):
            others = {name: known for name, known in state.allowances.items() if name != tool}
            given = {tool: event.fingerprint} if event.allowed else {}
            return state._replace(allowances=others | given)
        case HistorySummarised(first_kept_turn=first):
            return state._replace(
                summary=event.summary,
                transcript=tuple(line for line in state.transcript if line.turn >= first),
                unknown={call: card for call, card in state.unknown.items() if card.turn >= first},
            )
        case ConversationErased():
            return Conversation(erased=True)
    return _within_turn(state, state.turn, event, at) if state.turn else state


def _within_turn(state: Conversation, turn: Turn, event: Event, at: datetime) -> Conversation:
    match event:
        case StepRequested():
            warning = [Line(turn.number, "user", (wording.LAST_STEP,))] if event.last else []
            turn = turn._replace(
                step=event.step,
                step_requested_at=at,
                attempt=1,
                last_step=event.last,
                awaits_model=True,
                calls={},
            )
            transcript = (*state.transcript, *state.notes, *warning)
            return state._replace(turn=turn, transcript=transcript, notes=())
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
    reply, transcript = event.reply, state.transcript
    uses = [part for part in reply.parts if isinstance(part, ToolUse)]
    calls = [
        Call(f"{turn.number}-{turn.step}-{n}", use.id, use.name, use.arguments, at, use.malformed)
        for n, use in enumerate(uses, 1)
    ]
    if reply.stop == "filtered":
        # Left in, the turn would trip the filter on every later turn too.
        withheld = wording.withheld(line for line in transcript if line.turn == turn.number)
        earlier = (line for line in transcript if line.turn != turn.number)
        transcript = (*earlier, Line(turn.number, "user", (withheld,)))
    elif uses or reply.text:
        transcript = (*transcript, Line(turn.number, "assistant", reply.parts, event.setup))
    turn = turn._replace(
        awaits_model=False,
        calls={call.id: call for call in calls},
        usage=turn.usage + reply.usage,
    )
    return state._replace(turn=turn, transcript=transcript)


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
            return call._replace(phase="approved")
        case CallReleased(idempotency_key=key, deadline=deadline):
            return call._replace(phase="released", idempotency_key=key, result_deadline=deadline)


def _closed(state: Conversation, turn: Turn, event: CallClosed) -> Conversation:
    call = turn.calls[event.call]
    turn = _with(turn, call._replace(phase="closed", result=wording.result(call, event)))
    unknown, transcript = state.unknown, state.transcript
    if event.status == "unknown" and call.card:
        unknown = {**unknown, call.id: call.card}
    if not turn.open_calls:
        results = tuple(call.result for call in turn.calls.values() if call.result)
        transcript = (*transcript, Line(turn.number, "user", results))
    return state._replace(turn=turn, transcript=transcript, unknown=unknown)


def _with(turn: Turn, call: Call) -> Turn:
    return turn._replace(calls={**turn.calls, call.id: call})
