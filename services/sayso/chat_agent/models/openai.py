"""OpenAI, and any server with its chat completions API, through the openai SDK."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai
from openai.types import CompletionUsage
from openai.types.chat.chat_completion_chunk import (
    ChatCompletionChunk,
    ChoiceDelta,
    ChoiceDeltaToolCall,
)

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.port import ModelError, Prompt
from sayso.chat_agent.models.portable import NOTHING_SAID, portable_messages, portable_schema
from sayso.chat_agent.models.replies import consume, finish, tool_use
from sayso.chat_agent.models.settings import ModelSettings
from sayso.contracts.base import JsonObject, SaysoError
from sayso.contracts.history import (
    Message,
    ModelReply,
    Part,
    Reasoning,
    Stop,
    Text,
    ToolResult,
    ToolUse,
    Usage,
)
from sayso.contracts.manifest import Tool

_REASONING_FIELDS = ("reasoning_content", "reasoning")
"""Where compatible servers put reasoning. Some want it back, under the same name."""

# Many servers end with `stop` rather than `tool_calls`, even when the reply holds a call.
_STOPS: dict[str, Stop] = {
    "stop": "tool_use",
    "tool_calls": "tool_use",
    "length": "too_long",
    "content_filter": "filtered",
}


class OpenAIModel:
    def __init__(self, settings: ModelSettings) -> None:
        if not settings.model_id:
            raise SaysoError("Set SAYSO_MODEL_ID to the name that the server has for the model.")
        if not (settings.model_endpoint or settings.model_api_key):
            raise SaysoError(
                "Set SAYSO_MODEL_ENDPOINT to your server, such as http://127.0.0.1:11434/v1 for "
                "Ollama, or SAYSO_MODEL_API_KEY to use OpenAI itself."
            )
        self.name = f"openai:{settings.model_id}"
        self._settings = settings
        key = settings.model_api_key
        self._client = openai.AsyncOpenAI(
            base_url=settings.model_endpoint,
            # With no key the SDK would send OPENAI_API_KEY, which this server should not see.
            api_key=key.get_secret_value() if key else "none",
            max_retries=0,
            timeout=None,
        )

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> ModelReply:
        reader = _ReplyReader(on_text)
        request = arguments(prompt, self._settings)
        stream = self._client.chat.completions.create(stream=True, **request)
        try:
            await consume(stream, reader.take, self._settings.model_stall_timeout)
        except (openai.APIError, httpx2.HTTPError) as error:
            raise _sdk_error(error) from error
        except json.JSONDecodeError as error:
            raise failures.garbled() from error
        return reader.reply(prompt)

    async def aclose(self) -> None:
        await self._client.close()


def _sdk_error(error: Exception) -> ModelError:
    match error:
        case openai.APIError(code="insufficient_quota"):
            return ModelError("fatal", "The account of SAYSO_MODEL_API_KEY has no credit left.")
        case openai.APIStatusError():
            return failures.from_status("The model's server", error.status_code, error.message)
        case openai.APIConnectionError() if isinstance(error.__cause__, httpx2.ConnectError):
            return failures.unreachable()
        case openai.APIConnectionError() | httpx2.HTTPError():
            return failures.cut_off()
        case _:
            return failures.from_status("The model's server", 500, str(error))


def arguments(prompt: Prompt, settings: ModelSettings) -> dict[str, Any]:
    messages: list[dict[str, Any]] = []
    if prompt.system.strip():
        messages.append({"role": "system", "content": prompt.system})
    for message in portable_messages(prompt):
        messages.extend(_user(message) if message.role == "user" else [_assistant(message)])
    return {
        "model": settings.model_id,
        "messages": messages,
        "stream_options": {"include_usage": True},
        _limit_name(settings.model_endpoint): settings.model_max_output_tokens,
    } | ({"tools": [_tool(tool) for tool in prompt.tools]} if prompt.tools else {})


def _limit_name(endpoint: str | None) -> str:
    """OpenAI's recent models refuse the old name, and not every other server reads the new one."""
    host = urlsplit(endpoint or "https://api.openai.com").hostname or ""
    return "max_completion_tokens" if host.endswith((".openai.com", ".azure.com")) else "max_tokens"


def _user(message: Message) -> Iterator[dict[str, Any]]:
    results = [part for part in message.parts if isinstance(part, ToolResult)]
    for result in results:
        yield {"role": "tool", "tool_call_id": result.id, "content": result.text}
    # One string, because with some chat templates llama.cpp silently drops a list of parts.
    text = "\n\n".join(_texts(message))
    if text or not results:
        yield {"role": "user", "content": text or NOTHING_SAID}


def _assistant(message: Message) -> dict[str, Any]:
    said: dict[str, Any] = {"role": "assistant", "content": "".join(_texts(message))}
    if calls := [_call(part) for part in message.parts if isinstance(part, ToolUse)]:
        said["tool_calls"] = calls
    elif not said["content"]:
        said["content"] = NOTHING_SAID
    for part in message.parts:
        if isinstance(part, Reasoning):
            said |= {name: part.opaque[name] for name in _REASONING_FIELDS if name in part.opaque}
    return said


def _texts(message: Message) -> list[str]:
    return [part.text for part in message.parts if isinstance(part, Text) and part.text.strip()]


def _call(call: ToolUse) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    extra = call.opaque if call.opaque and "extra_content" in call.opaque else {}
    return {"id": call.id, "type": "function", "function": function, **extra}


def _tool(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description}
    return {"type": "function", "function": {**function, "parameters": portable_schema(tool)}}


@dataclass
class _Call:
    id: str
    name: str = ""
    arguments: str = ""
    opaque: JsonObject | None = None


class _ReplyReader:
    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._text: list[str] = []
        self._reasoning: defaultdict[str, str] = defaultdict(str)
        self._calls: list[_Call] = []
        self._call_at: dict[int, _Call] = {}
        self._reason: str | None = None
        self._usage = Usage()

    def take(self, chunk: ChatCompletionChunk) -> None:
        if chunk.usage:
            self._usage = _usage(chunk.usage)
        for choice in chunk.choices or ():
            self._reason = choice.finish_reason or self._reason
            if choice.delta:
                self._add(choice.delta)

    def reply(self, prompt: Prompt) -> ModelReply:
        if self._reason in (None, "error"):
            raise failures.cut_off()
        parts: list[Part] = [Reasoning(opaque={**self._reasoning})] if self._reasoning else []
        parts.append(Text(text="".join(self._text)))
        parts += [tool_use(call.id, call.name, call.arguments, call.opaque) for call in self._calls]
        return finish(prompt, parts, _STOPS.get(self._reason, "finished"), self._usage)

    def _add(self, delta: ChoiceDelta) -> None:
        if text := delta.content or delta.refusal:
            self._text.append(text)
            self._on_text(text)
        for name in _REASONING_FIELDS:
            if piece := getattr(delta, name, None):
                self._reasoning[name] += piece
        for piece in delta.tool_calls or ():
            self._add_to_call(piece)

    def _add_to_call(self, piece: ChoiceDeltaToolCall) -> None:
        call = self._call_at.get(piece.index)
        name = piece.function.name if piece.function else None
        # Some servers give every parallel call the same index.
        if call is None or (name and piece.id and piece.id != call.id):
            call = self._call_at[piece.index] = _Call(piece.id or "")
            self._calls.append(call)
        call.name = name or call.name
        if piece.function:
            call.arguments += piece.function.arguments or ""
        if extra := getattr(piece, "extra_content", None):
            call.opaque = {"extra_content": extra}


def _usage(counts: CompletionUsage) -> Usage:
    details = counts.prompt_tokens_details
    cached = (details.cached_tokens if details else None) or 0
    return Usage(
        input_tokens=(counts.prompt_tokens or 0) - cached,
        output_tokens=counts.completion_tokens or 0,
        cache_read_tokens=cached,
    )
