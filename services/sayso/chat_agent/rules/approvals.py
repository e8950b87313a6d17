"""Which calls need no click: a policy approves them, or the user's "always allow" does."""

from sayso.chat_agent.rules import write_order
from sayso.chat_agent.rules.state import Call, Conversation, Policy, Turn
from sayso.contracts.events import Approver, CallApproved, CallValidated, Event
from sayso.contracts.query import QUERY


def without_click(state: Conversation, turn: Turn, call: Call, policy: Policy) -> list[Event]:
    card = call.card
    # What the user wrote themselves, as an edit or an undo, is always shown to them first.
    if card is None or call.revision > 1 or turn.action:
        return []
    # "Always allow" was given for a tool, and not for whichever file the model picks.
    if card.files:
        return []
    tool = card.definition
    if tool.name == QUERY.name:
        # It reads only what an approved call has fetched, and reaches no API.
        return [approval(turn, card, by="policy")]
    if policy.auto_approve_reads and tool.risk == "read":
        return [approval(turn, card, by="policy")]
    is_allowed = card.can_always_allow and state.allowances.get(tool.name) == tool.fingerprint
    # After an unknown outcome, the same tool again could be a silent retry.
    in_doubt = any((c.turn, c.tool) == (turn.number, tool.name) for c in state.unknown.values())
    # A page claims a call as soon as it is approved, so a write is approved in its turn.
    is_due = all(c.status == "ok" for c in write_order.earlier_writes(turn, call, policy))
    if tool.moves_page and tool.risk != "destructive" and is_due:
        return [approval(turn, card, by="policy")]
    if is_allowed and is_due and not in_doubt:
        return [approval(turn, card, by="always_allow")]
    return []


def of_waiting_cards(state: Conversation, turn: Turn, policy: Policy) -> list[Event]:
    """A card can stop needing a click: its tool was just allowed, or its turn has come."""
    waiting = (call for call in turn.open_calls if call.phase == "waiting")
    return [event for call in waiting for event in without_click(state, turn, call, policy)]


def approval(turn: Turn, card: CallValidated, by: Approver) -> Event:
    return CallApproved(
        turn=turn.number,
        call=card.call,
        tool=card.definition.name,
        arguments=card.arguments,
        user=turn.user,
        by=by,
    )
