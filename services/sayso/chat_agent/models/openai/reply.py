"""Assemble a reply from a chat completion's chunks."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from openai.types import CompletionUsage
from openai.types.chat.chat_completion_chunk import (
    ChatCompletionChunk,
    ChoiceDelta,
    ChoiceDeltaToolCall,
)

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.openai.request import REASONING_FIELDS
from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.models.replies import finish, tool_use
from sayso.contracts.base import JsonObject
from sayso.contracts.history import ModelReply, Part, Reasoning, Stop, Text, Usage

# Many servers end with `stop` rather than `tool_calls`, even when the reply holds a call.
_STOPS: dict[str, Stop] = {
    "stop": "tool_use",
    "tool_calls": "tool_use",
    "length": "too_long",
    "content_filter": "filtered",
}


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
        for name in REASONING_FIELDS:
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
