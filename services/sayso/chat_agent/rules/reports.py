"""The last move of a call: the tab that ran it reports the result."""

from typing import Any

from sayso.chat_agent.rules.state import Conversation, Refused
from sayso.contracts.commands import Report
from sayso.contracts.events import CallClosed, CallNoted, CallValidated, Event
from sayso.contracts.headers import listed_headers
from sayso.contracts.objects import Found, within_limits
from sayso.contracts.results import CallError
from sayso.contracts.shortening import enforce, truncate_text


def report(state: Conversation, command: Report) -> list[Event]:
    call = state.turn.calls.get(command.call) if state.turn else None
    if not (call and call.phase == "released"):
        call = state.unknown.get(command.call)
    card, release = (call.card, call.release) if call else (None, None)
    # After a restore, a tab can hold the result of another call that had the same id.
    if not (card and release) or command.idempotency_key not in (None, release.idempotency_key):
        raise Refused("not_released", "This call is not waiting for a result.")
    can_query = state.turn is not None and state.turn.scope.can_query
    fields = _reported(card, command, can_query)
    if card.call not in state.unknown:
        return [CallClosed(**fields, shown=True)]
    return [] if command.status == "unknown" else [CallNoted(**fields)]


def _reported(card: CallValidated, report: Report, can_query: bool) -> dict[str, Any]:
    """The result, within what the card allows, whatever the page sent."""
    tool = card.definition
    fields = {
        "turn": card.turn,
        "call": card.call,
        "tool": tool.name,
        "status": report.status,
        "headers": listed_headers(report.headers, tool.headers),
    }
    if report.status != "ok":
        default = "The call failed." if report.status == "error" else "No response came."
        error = report.error or CallError(message=default)
        message = truncate_text(error.message)
        return fields | {"error": CallError(status=error.status, message=message)}
    body, shortened = enforce(report.body, report.shortened, tool.projection, card.result_bytes)
    if shortened and not can_query:
        # Another tab may have run the call, and the model of this turn has no `sayso_query`.
        shortened = shortened.model_copy(update={"name": None})
    found = within_limits(Found(report.objects, report.omitted_names)) if tool.links else Found()
    return fields | {"body": body, "shortened": shortened} | found._asdict()
