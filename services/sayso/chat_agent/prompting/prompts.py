"""The history that a model is sent."""

from sayso.chat_agent.prompting import wording
from sayso.chat_agent.rules.state import Conversation
from sayso.contracts.base import digest
from sayso.contracts.history import Message


def binding(state: Conversation, setup: str) -> str:
    """A fingerprint of what comes before the history. Vendors sign reasoning over all of it."""
    first_turn = state.history[0].turn if state.summary and state.history else 0
    return digest(setup, wording.VERSION, state.summary or "", str(first_turn))


def messages(state: Conversation, setup: str) -> list[Message]:
    """Roles alternate, and reasoning that was signed under another binding is left out."""
    bound = binding(state, setup)
    sent = [Message(role="user", parts=(wording.summary(state.summary),))] if state.summary else []
    for item in state.history:
        message = item.message if item.setup in (None, bound) else item.unbound_message
        if sent and sent[-1].role == item.role:
            message = Message(role=item.role, parts=sent.pop().parts + message.parts)
        sent.append(message)
    return sent
