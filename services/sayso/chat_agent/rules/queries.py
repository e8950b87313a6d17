"""Which result a `sayso_query` call reads. In all else it is a call like any other."""

from itertools import takewhile

from sayso.chat_agent.rules.state import Call, Conversation, Turn
from sayso.contracts.base import JsonObject
from sayso.contracts.query import QUERY

TOO_EARLY = (
    "A query cannot read the result of a call in the same step. Wait for that result, or name an "
    "earlier one in `result`."
)


def is_too_early(turn: Turn, call: Call) -> bool:
    """Run now, it would answer from an older result than the one that the model has in mind."""
    earlier = takewhile(lambda other: other.id != call.id, turn.calls.values())
    return _names_no_result(call) and any(other.tool != QUERY.name for other in earlier)


def with_default_result(state: Conversation, call: Call) -> JsonObject:
    """The log says which is the latest. A browser may hold results that a restore has undone."""
    if _names_no_result(call) and state.shortened and state.shortened.name:
        return call.arguments | {"result": state.shortened.name}
    return call.arguments


def _names_no_result(call: Call) -> bool:
    return call.tool == QUERY.name and "result" not in call.arguments
