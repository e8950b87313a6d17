"""The history that a model is sent."""

from collections.abc import Mapping

from sayso.chat_agent.prompting import wording
from sayso.chat_agent.rules import attachments
from sayso.chat_agent.rules.finding import CALL
from sayso.chat_agent.rules.scopes import Offer
from sayso.chat_agent.rules.state import Conversation
from sayso.contracts.attachments import Attachment
from sayso.contracts.base import digest
from sayso.contracts.history import Message, Part, ToolResult, ToolUse


def binding(state: Conversation, setup: str) -> str:
    """A fingerprint of what comes before the history. Vendors sign reasoning over all of it."""
    first_turn = state.history[0].turn if state.summary and state.history else 0
    shown = attachments.to_show(state.files)
    left_out = (file.name for file in state.files if not (file.too_long or file in shown))
    return digest(setup, wording.VERSION, state.summary or "", str(first_turn), *left_out)


def messages(
    state: Conversation, offer: Offer, contents: Mapping[Attachment, bytes] = {}
) -> list[Message]:
    """Roles alternate, and reasoning that was signed under another binding is left out."""
    bound, listed = binding(state, offer.setup), {tool.name for tool in offer.listed}
    described: dict[str, str] = {}
    sent = [Message(role="user", parts=(wording.summary(state.summary),))] if state.summary else []
    for item in state.history:
        message = item.message if item.setup in (None, bound) else item.unbound_message
        if item.files:
            files = (p for file in item.files for p in wording.attachment(file, contents.get(file)))
            message = Message(role=item.role, parts=(*files, *message.parts))
        # Repeats are left out here and not when they are recorded, since a summary can remove the
        # turn that described a tool first.
        if item.matches:
            parts = wording.matches(item.matches, described), *message.parts
            message = Message(role=item.role, parts=parts)
            described |= {n: max(t, described.get(n, ""), key=len) for n, t in item.matches.items()}
        elif CALL.name in listed:
            message = Message(
                role=item.role, parts=tuple(_listed(p, listed) for p in message.parts)
            )
        if sent and sent[-1].role == item.role:
            message = Message(role=item.role, parts=sent.pop().parts + message.parts)
        sent.append(message)
    return sent


def _listed(part: Part, listed: set[str]) -> Part:
    """A call by name is shown as `sayso_call`, for vendors that know only the tools in the list."""
    if not isinstance(part, ToolUse | ToolResult) or part.name in listed:
        return part
    if isinstance(part, ToolResult):
        return part.model_copy(update={"name": CALL.name})
    arguments = {"tool": part.name, "arguments": part.arguments}
    return part.model_copy(update={"name": CALL.name, "arguments": arguments})
