"""The history that a model is sent."""

from sayso.chat_agent.prompting import wording
from sayso.chat_agent.rules.state import Conversation
from sayso.contracts.base import digest
from sayso.contracts.history import Message


def binding(state: Conversation, setup: str) -> str:
    """A fingerprint of what comes before the transcript. Vendors sign reasoning over all of it."""
    first_turn = state.transcript[0].turn if state.summary and state.transcript else 0
    return digest(setup, wording.VERSION, state.summary or "", str(first_turn))


def messages(state: Conversation, setup: str) -> list[Message]:
    """Roles alternate, and opaque parts made under another binding are left out."""
    bound = binding(state, setup)
    history = (
        [Message(role="user", parts=(wording.summary(state.summary),))] if state.summary else []
    )
    for line in state.transcript:
        message = line.message if line.setup in (None, bound) else line.unbound_message
        if history and history[-1].role == line.role:
            message = Message(role=line.role, parts=history.pop().parts + message.parts)
        history.append(message)
    return history
