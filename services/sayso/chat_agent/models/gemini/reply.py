"""Assemble a reply from Gemini's chunks."""

import base64
import json
from collections.abc import Callable

from google.genai import types

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.gemini.request import tool_name_of
from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.models.replies import finish, tool_use
from sayso.contracts.base import JsonObject
from sayso.contracts.history import ModelReply, Part, Stop, Text, Usage
from sayso.runtime.gemini import usage_of

_STOPS: dict[str, Stop] = {
    "STOP": "tool_use",
    "MAX_TOKENS": "too_long",
    **dict.fromkeys(
        ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"), "filtered"
    ),
}
_GARBLED = (
    "MALFORMED_FUNCTION_CALL",
    "MALFORMED_RESPONSE",
    "UNEXPECTED_TOOL_CALL",
    "TOO_MANY_TOOL_CALLS",
    "MISSING_THOUGHT_SIGNATURE",
)


class ReplyReader:
    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._parts: list[Part] = []
        self._reason: str | None = None
        self._usage = Usage()

    def take(self, chunk: types.GenerateContentResponse) -> None:
        if chunk.usage_metadata:
            self._usage = usage_of(chunk.usage_metadata)
        if chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
            self._reason = "PROHIBITED_CONTENT"
        for candidate in chunk.candidates or ():
            if candidate.finish_reason:
                self._reason = candidate.finish_reason.value
            for part in (candidate.content.parts if candidate.content else None) or ():
                self._add(part)

    def reply(self, prompt: Prompt) -> ModelReply:
        if self._reason is None:
            raise failures.cut_off()
        if self._reason in _GARBLED:
            raise failures.garbled()
        return finish(prompt, self._parts, _STOPS.get(self._reason, "finished"), self._usage)

    def _add(self, part: types.Part) -> None:
        opaque: JsonObject | None = None
        if part.thought_signature:
            opaque = {"thoughtSignature": base64.b64encode(part.thought_signature).decode()}
        if call := part.function_call:
            name, arguments = tool_name_of(call.name or ""), json.dumps(call.args or {})
            self._parts.append(tool_use(call.id or "", name, arguments, opaque))
        elif part.text is not None and not part.thought:
            text = part.text
            if text:
                self._on_text(text)
            if self._parts and isinstance(last := self._parts[-1], Text):
                self._parts.pop()
                text, opaque = last.text + text, opaque or last.opaque
            self._parts.append(Text(text=text, opaque=opaque))
