"""Assemble a reply from ConverseStream's events."""

import base64
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.models.replies import finish, tool_use
from sayso.contracts.base import JsonObject
from sayso.contracts.history import ModelReply, Part, Reasoning, Stop, Text, Usage
from sayso.runtime.json_tree import descend

_STOPS: dict[str, Stop] = {
    "tool_use": "tool_use",
    "end_turn": "tool_use",
    "max_tokens": "too_long",
    "guardrail_intervened": "filtered",
    "content_filtered": "filtered",
    "refusal": "filtered",
}


@dataclass
class _Block:
    pieces: list[str] = field(default_factory=list)
    call: dict[str, str] | None = None
    is_reasoning: bool = False
    signature: str = ""
    redacted: bytes = b""

    def part(self) -> Part:
        text = "".join(self.pieces)
        if self.call is not None:
            return tool_use(self.call["toolUseId"], self.call["name"], text)
        if not self.is_reasoning:
            return Text(text=text)
        content: JsonObject = {"reasoningText": {"text": text, "signature": self.signature}}
        if self.redacted:
            content = {"redactedContent": base64.b64encode(self.redacted).decode()}
        return Reasoning(opaque={"reasoningContent": content})

    @property
    def is_unsigned(self) -> bool:
        return self.is_reasoning and not (self.signature or self.redacted)


def read_reply(
    prompt: Prompt, events: Iterable[dict[str, Any]], on_text: Callable[[str], object]
) -> ModelReply:
    blocks: defaultdict[int, _Block] = defaultdict(_Block)
    reason, usage = None, Usage()
    guardrail_actions: set[str] = set()
    for event in events:
        if (delta := event.get("contentBlockDelta")) is not None:
            _extend(blocks[delta["contentBlockIndex"]], delta["delta"], on_text)
        elif (start := event.get("contentBlockStart")) is not None:
            blocks[start["contentBlockIndex"]].call = start["start"].get("toolUse")
        elif stop := event.get("messageStop"):
            reason = stop["stopReason"]
        elif metadata := event.get("metadata"):
            usage = _usage(metadata.get("usage", {}))
            guardrail_actions |= _guardrail_actions(metadata)
    # boto3 raises nothing when a stream ends early, even in the middle of an event.
    if reason is None:
        raise failures.cut_off()
    if reason == "model_context_window_exceeded":
        raise failures.overflow()
    if reason.startswith("malformed_"):
        raise failures.garbled()
    if reason == "guardrail_intervened" and guardrail_actions - {"NONE"} == {"ANONYMIZED"}:
        reason = "end_turn"  # The guardrail only masked some words, and the reply is whole.
    # Claude refuses reasoning that comes back without a signature, so that is not kept.
    parts = [block.part() for block in blocks.values() if not block.is_unsigned]
    return finish(prompt, parts, _STOPS.get(reason, "finished"), usage)


def _extend(block: _Block, delta: dict[str, Any], on_text: Callable[[str], object]) -> None:
    if text := delta.get("text"):
        block.pieces.append(text)
        on_text(text)
    elif "toolUse" in delta:
        block.pieces.append(delta["toolUse"].get("input", ""))
    elif "reasoningContent" in delta:
        reasoning = delta["reasoningContent"]
        block.is_reasoning = True
        block.pieces.append(reasoning.get("text", ""))
        block.signature += reasoning.get("signature", "")
        block.redacted += reasoning.get("redactedContent", b"")


def _guardrail_actions(metadata: dict[str, Any]) -> set[str]:
    """The trace quotes what was masked, so nothing else is taken from it."""
    trace = descend(metadata.get("trace", {}).get("guardrail"))
    return {value for place, value in trace if place[-1:] == ("action",)}


def _usage(counts: dict[str, int]) -> Usage:
    return Usage(
        input_tokens=counts.get("inputTokens", 0),
        output_tokens=counts.get("outputTokens", 0),
        cache_read_tokens=counts.get("cacheReadInputTokens", 0),
        cache_write_tokens=counts.get("cacheWriteInputTokens", 0),
    )
