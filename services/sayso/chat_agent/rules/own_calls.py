"""The calls that a user proposes: to undo a write, or to try again one that did not happen."""

from sayso.chat_agent.rules.state import ClosedWrite, Conversation, Refused, Turn
from sayso.contracts.base import JsonObject
from sayso.contracts.commands import OwnCall, Propose
from sayso.contracts.events import CallProposed, Problem

TEXTS = {"undo": "Undo", "retry": "Try again"}
_DID_NOT_HAPPEN = ("error", "cancelled", "expired", "declined")


def proposals(state: Conversation, command: Propose) -> list[CallProposed]:
    """The page chooses only the arguments. The earlier call says which tool they are for."""
    number, is_undo = state.turns + 1, command.action == "undo"
    earlier = [_to_undo(state, c) if is_undo else _to_retry(state, c) for c in command.calls]
    if len({write.undoes or write.first_try for write in earlier}) < len(earlier):
        raise Refused("not_allowed", "The same request is named twice.")
    return [
        CallProposed(
            turn=number,
            call=f"{number}-1-{place}",
            revision=1,
            tool=(is_undo and write.undone_by) or write.tool,
            arguments=call.arguments,
            undoes=call.call if is_undo else write.undoes,
            retries=None if is_undo else call.call,
        )
        for place, (call, write) in enumerate(zip(command.calls, earlier, strict=True), 1)
    ]


def _to_undo(state: Conversation, call: OwnCall) -> ClosedWrite:
    write = state.closed_writes.get(call.call)
    if not (write and write.status == "ok" and write.undone_by):
        raise Refused("not_open", "This can no longer be undone.")
    return write


def _to_retry(state: Conversation, call: OwnCall) -> ClosedWrite:
    write = state.closed_writes.get(call.call)
    is_still_wanted = write and write.undoes in (None, *state.closed_writes)
    if not (write and write.status in _DID_NOT_HAPPEN and is_still_wanted):
        raise Refused("not_open", "This can no longer be tried again.")
    return write


def facts(state: Conversation, proposed: list[CallProposed]) -> JsonObject:
    """What the model is told. Of an undo, that is only the call which it takes back."""

    def told(call: CallProposed) -> JsonObject:
        named = state.closed_writes[call.undoes] if call.undoes else call
        return {"undo" if call.undoes else "retry": named.tool, "arguments": named.arguments}

    return {"calls": [told(call) for call in proposed]}


def problem(turn: Turn) -> Problem | None:
    """A call that got no card has no row either, so the turn's end must tell the user of it."""
    reasons = (call.error.message for call in turn.calls.values() if call.error and not call.card)
    reason = next(reasons, None)
    return Problem(code="invalid_calls", message=f"This was not run. {reason}") if reason else None
