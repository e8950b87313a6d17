"""The writes of one step run in the order proposed, and stop at the first that fails."""

from collections.abc import Collection, Iterator
from itertools import takewhile

from sayso.chat_agent.rules import scopes
from sayso.chat_agent.rules.state import Call, Policy, Turn

_HOW_IT_ENDED = {
    "error": "failed",
    "unknown": "has an unknown outcome",
    "declined": "was declined",
    "rejected": "was invalid",
    "expired": "expired",
}


def writes(turn: Turn, policy: Policy) -> list[Call]:
    """In the order proposed. A tool that the turn lacks may have been meant as a write."""
    tools = scopes.offer(policy, turn.scope).tools

    def is_write(call: Call) -> bool:
        tool = call.card.definition if call.card else tools.get(call.tool)
        return tool is None or tool.risk != "read"

    return list(filter(is_write, turn.calls.values()))


def earlier_writes(turn: Turn, call: Call, policy: Policy) -> list[Call]:
    """The writes that must run before this call. A read has none."""
    ordered = writes(turn, policy)
    earlier = list(takewhile(lambda write: write.id != call.id, ordered))
    return earlier if len(earlier) < len(ordered) else []


def writes_to_cancel(
    turn: Turn, just_closed: Collection[str], policy: Policy
) -> Iterator[tuple[Call, str]]:
    """The open writes behind one that has just closed without success, each with the reason.

    Someone who declines a write knows that it did not run, and may still want a later one. So a
    decline takes back the approvals that later writes already had, and leaves the other cards.
    """
    failed: Call | None = None
    for call in writes(turn, policy):
        if call.id in just_closed and call.status != "ok":
            failed = failed or call
        elif failed and call.phase in _cancelled_phases(failed):
            # A name that never passed the validator is the model's text, which no card may show.
            name = f", {failed.tool}," if failed.card else ""
            how = _HOW_IT_ENDED.get(failed.status or "", "was cancelled")
            yield call, f"An earlier request{name} {how}, and this one was to run after it."


def _cancelled_phases(failed: Call) -> tuple[str, ...]:
    return ("approved",) if failed.status == "declined" else ("proposed", "waiting", "approved")
