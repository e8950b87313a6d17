"""Assemble a reply from the chunks of a chat completion. Any field may be absent or null."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.models.replies import finish, tool_use
from sayso.contracts.base import JsonObject
from sayso.contracts.history import ModelReply, Part, Reasoning, Stop, Text, Usage

DONE = "[DONE]"

# Many servers end with `stop` rather than `tool_calls`, even when the reply holds a call.
_STOPS: dict[str, Stop] = {
    "stop": "tool_use",
    "tool_calls": "tool_use",
    "length": "too_long",
    "model_length": "too_long",
    "content_filter": "filtered",
}


class StreamedError(Exception):
    """The server sent an error in place of a chunk."""

    def __init__(self, fault: object) -> None:
        self.fault = fault


@dataclass
class _Call:
    id: str
    name: str = ""
    arguments: str = ""
    opaque: JsonObject | None = None


class ReplyReader:
    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._text: list[str] = []
        self._reasoning: defaultdict[str, str] = defaultdict(str)
        self._details: list[dict[str, Any]] = []
        self._calls: list[_Call] = []
        self._call_at: dict[int | None, _Call] = {}
        self._reason: str | None = None
        self._usage = Usage()

    def take(self, data: str) -> None:
        """`data` is that of one server-sent event."""
        if data.startswith(DONE):
            # Some servers, such as Snowflake's, give no other sign that the reply is whole.
            self._reason = self._reason or "stop"
            return
        chunk = json.loads(data)
        if fault := chunk.get("error"):
            raise StreamedError(fault)
        if counts := chunk.get("usage"):
            self._usage = _usage(counts)
        for choice in chunk.get("choices") or ():
            self._reason = choice.get("finish_reason") or self._reason
            self._add(choice.get("delta") or {})

    def reply(self, prompt: Prompt) -> ModelReply:
        if self._reason in (None, "error"):
            raise failures.cut_off()
        opaque: dict[str, Any] = {**self._reasoning}
        if self._details:
            opaque["reasoning_details"] = self._details
        parts: list[Part] = [Reasoning(opaque=opaque)] if opaque else []
        parts.append(Text(text="".join(self._text)))
        parts += [tool_use(call.id, call.name, call.arguments, call.opaque) for call in self._calls]
        return finish(prompt, parts, _STOPS.get(self._reason, "finished"), self._usage)

    def _add(self, delta: dict[str, Any]) -> None:
        # Magistral's content is a list of parts, some of which are reasoning.
        for part in _as_parts(delta.get("content") or delta.get("refusal")):
            if thinking := part.get("thinking"):
                self._reasoning["thinking"] += "".join(
                    p.get("text", "") for p in _as_parts(thinking)
                )
            elif text := part.get("text"):
                self._on_text(text)
                self._text.append(text)
        for name in ("reasoning_content", "reasoning"):
            if piece := delta.get(name):
                self._reasoning[name] += piece
        for piece in delta.get("reasoning_details") or ():
            self._add_to_details(piece)
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)

    def _add_to_details(self, piece: dict[str, Any]) -> None:
        """OpenRouter streams a block of reasoning in pieces, and its signature covers the whole."""
        last = self._details[-1] if self._details else {}
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece["type"])
        if field and all(last.get(key) == piece.get(key) for key in ("type", "index")):
            whole = (last.get(field) or "") + (piece.get(field) or "")
            last |= {key: value for key, value in piece.items() if value} | {field: whole}
        else:
            self._details.append(piece)

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        index, call_id, function = piece.get("index"), piece.get("id"), piece.get("function") or {}
        call, name = self._call_at.get(index), function.get("name")
        # Some servers give every parallel call the same index.
        if call is None or (name and call_id and call_id != call.id):
            call = self._call_at[index] = _Call(call_id or "")
            self._calls.append(call)
        call.name = name or call.name
        call.arguments += function.get("arguments") or ""
        if extra := piece.get("extra_content"):
            call.opaque = {"extra_content": extra}


def _as_parts(content: str | list[dict[str, Any]] | None) -> list[dict[str, Any]]:
    return [{"text": content}] if isinstance(content, str) else content or []


def _usage(counts: dict[str, Any]) -> Usage:
    read = counts.get("prompt_tokens") or 0
    cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    # xAI leaves reasoning out of `completion_tokens`, but not out of the total.
    written = max(counts.get("completion_tokens") or 0, (counts.get("total_tokens") or 0) - read)
    return Usage(input_tokens=read - cached, output_tokens=written, cache_read_tokens=cached)
