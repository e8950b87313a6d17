"""Make a prompt acceptable to any vendor, whichever model wrote its history."""

import json
import re
from collections.abc import Iterator, Sequence

from sayso.chat_agent.models.port import Prompt
from sayso.contracts.base import JsonObject
from sayso.contracts.history import File, Message, Part, Text, ToolResult, ToolUse
from sayso.contracts.manifest import Tool

# What all vendors allow: Claude refuses dots, and OpenAI more than 40 characters.
is_legal_id = re.compile(r"[a-zA-Z0-9_-]{1,40}").fullmatch
_is_legal_name = re.compile(r"[a-zA-Z0-9_-]{1,64}").fullmatch
_REFUSED_AT_ROOT = ("oneOf", "anyOf", "allOf", "not")
_ACKNOWLEDGEMENT = Message(role="assistant", parts=(Text(text="Noted."),))

NOTHING_SAID = "(empty)"
"""Stands in for a message of which nothing can be sent, since vendors refuse an empty one."""


def portable_schema(tool: Tool) -> JsonObject:
    """The schema without what vendors refuse at its root. The validator still enforces that."""
    schema = {key: value for key, value in tool.arguments.items() if key not in _REFUSED_AT_ROOT}
    return {"properties": {}, **schema, "type": "object"}


def portable_messages(prompt: Prompt) -> Sequence[Message]:
    """The prompt's messages, with calls in a form that every vendor accepts."""
    if prompt.tools:
        return list(_with_legal_calls(prompt.messages))
    # Vendors refuse calls in a request that declares no tool, and Bedrock cannot forbid their use.
    return [_as_prose(message) for message in prompt.messages]


def results_alone(messages: Sequence[Message]) -> Iterator[Message]:
    """Llama and Mistral refuse the user's words straight after results."""
    for message in messages:
        count = sum(part.type == "tool_result" for part in message.parts)
        if 0 < count < len(message.parts):
            yield Message(role="user", parts=message.parts[:count])
            yield _ACKNOWLEDGEMENT
            yield Message(role="user", parts=message.parts[count:])
        else:
            yield message


def _with_legal_calls(messages: Sequence[Message]) -> Iterator[Message]:
    """If one of a message's calls would be refused, rename them all, and their results too."""
    seen: set[str] = set()
    renamed: list[tuple[str, ToolUse]] = []
    for position, message in enumerate(messages):
        calls = [part for part in message.parts if part.type == "tool_use"]
        new_ids = {call.id for call in calls} - seen
        seen |= new_ids
        if not renamed and len(new_ids) == len(calls) and all(map(_is_legal, calls)):
            yield message
            continue
        parts = list(message.parts)
        for index, part in enumerate(parts):
            if isinstance(part, ToolUse):
                parts[index] = call = _renamed(part, f"sayso_{position}_{index}")
                renamed.append((part.id, call))
            elif isinstance(part, ToolResult):
                _, call = renamed.pop([old_id for old_id, _ in renamed].index(part.id))
                parts[index] = part.model_copy(update={"id": call.id, "name": call.name})
        yield Message(role=message.role, parts=tuple(parts))


def _is_legal(call: ToolUse) -> bool:
    return bool(is_legal_id(call.id) and _is_legal_name(call.name))


def _renamed(call: ToolUse, new_id: str) -> ToolUse:
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", call.name)[:64] or "unnamed"
    return call.model_copy(update={"id": new_id, "name": name})


def _as_prose(message: Message) -> Message:
    if all(part.type == "text" for part in message.parts):
        return message
    parts: list[Part] = []
    for part in message.parts:
        match part:
            case Text():
                parts.append(Text(text=part.text))
            case File():
                parts.append(part)
            case ToolUse():
                arguments = json.dumps(part.arguments, ensure_ascii=False)
                parts.append(_quoted("past_call", f"{part.name} {arguments}"))
            case ToolResult():
                parts.append(_quoted("past_result", f"{part.name} {part.text}"))
    return Message(role=message.role, parts=tuple(parts))


def _quoted(tag: str, content: str) -> Text:
    # An API's data must not be able to close the tag and pass for the user's words.
    escaped = content.replace("<", "\\u003c")
    return Text(text=f"<{tag}>{escaped}</{tag}>")
