"""A prompt as the arguments of the SDK's `chat.completions.create`."""

import json
from base64 import b64encode
from collections.abc import Iterator, Set
from typing import Any
from urllib.parse import urlsplit

from sayso.chat_agent.models.openai.quirks import Quirk
from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.models.portable import (
    NOTHING_SAID,
    portable_messages,
    portable_schema,
    results_alone,
)
from sayso.chat_agent.models.settings import ModelChoice
from sayso.contracts.attachments import PDF
from sayso.contracts.base import digest
from sayso.contracts.history import File, Message, Reasoning, Text, ToolResult, ToolUse
from sayso.contracts.manifest import Tool

_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
"""Where compatible servers put reasoning. Some want it back, under the same name."""


def arguments(
    prompt: Prompt, settings: ModelChoice, quirks: Set[Quirk] = frozenset()
) -> dict[str, Any]:
    history = portable_messages(prompt)
    if Quirk.NO_USER_AFTER_RESULT in quirks:
        history = list(results_alone(history))
    messages: list[dict[str, Any]] = []
    if prompt.system.strip():
        messages.append({"role": "system", "content": prompt.system})
    for message in history:
        is_users = message.role == "user"
        messages.extend(_user(message, quirks) if is_users else [_assistant(message, quirks)])
    request: dict[str, Any] = {
        "model": settings.model_id,
        "messages": messages,
        "stream_options": {"include_usage": True},
        _limit_name(settings, quirks): settings.model_max_output_tokens,
        "extra_body": settings.model_extra_fields,
    }
    if prompt.tools:
        request["tools"] = [_tool(tool) for tool in prompt.tools]
        if Quirk.NO_REASONING_WITH_TOOLS in quirks:
            request["reasoning_effort"] = "none"
    return request


def _limit_name(settings: ModelChoice, quirks: Set[Quirk]) -> str:
    """OpenAI's recent models refuse the old name, and not every other server reads the new one."""
    host = urlsplit(settings.model_endpoint or "https://api.openai.com").hostname or ""
    is_openais = settings.model == "azure" or host.endswith((".openai.com", ".azure.com"))
    return "max_completion_tokens" if is_openais or Quirk.NEW_LIMIT_NAME in quirks else "max_tokens"


def _user(message: Message, quirks: Set[Quirk]) -> Iterator[dict[str, Any]]:
    results = [part for part in message.parts if isinstance(part, ToolResult)]
    for result in results:
        yield {"role": "tool", "tool_call_id": _id(result, quirks), "content": result.text}
    if any(isinstance(part, File) for part in message.parts):
        said = (part for part in message.parts if isinstance(part, Text | File))
        yield {"role": "user", "content": list(map(_content, said))}
        return
    # One string, because with some chat templates llama.cpp silently drops a list of parts.
    text = "\n\n".join(_texts(message))
    if text or not results:
        yield {"role": "user", "content": text or NOTHING_SAID}


def _content(part: Text | File) -> dict[str, Any]:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    url = f"data:{part.media_type};base64,{b64encode(part.content).decode()}"
    if part.media_type == PDF:
        return {"type": "file", "file": {"filename": "attachment.pdf", "file_data": url}}
    return {"type": "image_url", "image_url": {"url": url}}


def _assistant(message: Message, quirks: Set[Quirk]) -> dict[str, Any]:
    said: dict[str, Any] = {"role": "assistant", "content": "".join(_texts(message))}
    if calls := [_call(part, quirks) for part in message.parts if isinstance(part, ToolUse)]:
        said["tool_calls"] = calls
    elif not said["content"]:
        said["content"] = NOTHING_SAID
    if Quirk.REASONING_IN_EVERY_REPLY in quirks:
        # There is none if another model wrote this, or if the tools have changed since.
        said["reasoning_content"] = ""
    for part in message.parts:
        if isinstance(part, Reasoning):
            said |= {name: part.opaque[name] for name in _REASONING_FIELDS if name in part.opaque}
    return said


def _texts(message: Message) -> list[str]:
    return [part.text for part in message.parts if isinstance(part, Text) and part.text.strip()]


def _id(part: ToolUse | ToolResult, quirks: Set[Quirk]) -> str:
    fits = len(part.id) == 9 and part.id.isalnum()
    return digest(part.id)[:9] if Quirk.NINE_CHARACTER_IDS in quirks and not fits else part.id


def _call(call: ToolUse, quirks: Set[Quirk]) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    extra = call.opaque if call.opaque and "extra_content" in call.opaque else {}
    return {"id": _id(call, quirks), "type": "function", "function": function, **extra}


def _tool(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description}
    return {"type": "function", "function": {**function, "parameters": portable_schema(tool)}}
