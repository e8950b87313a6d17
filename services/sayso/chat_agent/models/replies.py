"""Turn what a vendor streamed into a reply that can be stored and sent back later."""

import json
import uuid
from collections.abc import Iterable

from pydantic_core import from_json

from sayso.chat_agent.models.port import ModelError, Prompt
from sayso.chat_agent.models.portable import call_ids, is_legal_id
from sayso.contracts.base import JsonObject
from sayso.contracts.history import ModelReply, Part, Stop, Text, ToolUse, Usage
from sayso.contracts.limits import is_too_deep


def tool_use(call_id: str, name: str, arguments: str, opaque: JsonObject | None = None) -> ToolUse:
    """A call whose arguments came as JSON text. A tool without arguments gets no text at all."""
    try:
        parsed = from_json(arguments.strip() or "{}")
        # NaN and 1e999 can be read but not written, so they would spoil every later request.
        json.dumps(parsed, allow_nan=False)
    except ValueError:
        parsed = None
    # Arguments that nest too deeply could be stored in the log, but not read back from it.
    if isinstance(parsed, dict) and not is_too_deep(parsed):
        return ToolUse(id=call_id, name=name, arguments=parsed, opaque=opaque)
    return ToolUse(id=call_id, name=name, arguments={}, malformed=True, opaque=opaque)


def finish(prompt: Prompt, parts: Iterable[Part], stop: Stop, usage: Usage) -> ModelReply:
    """Pass the stop `tool_use` for any normal end. It becomes `finished` if there is no call."""
    kept = [part for part in parts if not isinstance(part, Text) or part.text.strip()]
    if stop != "tool_use":
        # A call that was cut short may be valid JSON and still not be what the model meant.
        kept = [part for part in kept if not isinstance(part, ToolUse)]
    if any(isinstance(part, ToolUse) for part in kept):
        kept = _with_unique_ids(kept, call_ids(prompt.messages))
    elif stop in ("tool_use", "finished"):
        if not any(isinstance(part, Text) for part in kept):
            raise ModelError("transient", "The model sent an empty reply.")
        stop = "finished"
    return ModelReply(parts=tuple(kept), stop=stop, usage=usage)


def _with_unique_ids(parts: list[Part], taken: set[str]) -> list[Part]:
    unique = []
    for part in parts:
        if isinstance(part, ToolUse):
            if part.id in taken or not is_legal_id(part.id):
                part = part.model_copy(update={"id": f"call_{uuid.uuid4().hex}"})
            taken.add(part.id)
        unique.append(part)
    return unique
