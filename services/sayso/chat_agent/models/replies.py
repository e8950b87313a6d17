"""Read what a vendor streams, and make it a reply that can be stored and sent back later."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pydantic_core import from_json, to_json

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.port import Prompt
from sayso.chat_agent.models.portable import is_legal_id
from sayso.chat_agent.models.thinking import split_thinking
from sayso.contracts.base import JsonObject
from sayso.contracts.history import ModelReply, Part, Reasoning, Stop, Text, ToolUse, Usage
from sayso.contracts.limits import is_too_deep

Chunk = TypeVar("Chunk")


@contextmanager
def unreadable_as_error() -> Iterator[None]:
    """SDKs check little of a reply's shape, so a strange one fails in any of these ways."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise failures.garbled() from error


async def consume(
    stream: Awaitable[AsyncIterable[Chunk]], take: Callable[[Chunk], None], stall_timeout: float
) -> None:
    """The timeout bounds the silence between two chunks, not the length of the whole stream."""
    loop = asyncio.get_running_loop()
    try:
        async with asyncio.timeout(stall_timeout) as silence:
            async for chunk in await stream:
                take(chunk)
                silence.reschedule(loop.time() + stall_timeout)
    except TimeoutError:
        raise failures.stalled() from None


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
    kept = list(_tidied(parts))
    if stop != "tool_use":
        # A call that was cut short may be valid JSON and still not be what the model meant.
        kept = [part for part in kept if not isinstance(part, ToolUse)]
    if any(isinstance(part, ToolUse) for part in kept):
        kept = _with_unique_ids(kept, prompt)
    elif stop in ("tool_use", "finished"):
        if not any(isinstance(part, Text) for part in kept):
            raise failures.empty(usage)
        stop = "finished"
    reply = ModelReply(parts=tuple(kept), stop=stop, usage=usage)
    # What the log could not store, or could not read back, must fail here as the model's fault.
    to_json(reply)
    if any(is_too_deep(getattr(part, "opaque", None)) for part in kept):
        raise failures.garbled()
    return reply


def _tidied(parts: Iterable[Part]) -> Iterator[Part]:
    """Tagged thinking becomes reasoning, and a part of white space joins the next text.

    Vendors refuse a blank part, but without it two sentences would run together.
    """
    has_text, space = False, ""
    for part in parts:
        if not isinstance(part, Text):
            yield part
            continue
        thinking, text = split_thinking(part.text)
        if thinking:
            yield Reasoning(opaque={"thinking": thinking})
        if text.strip():
            yield Text(text=space + text, opaque=part.opaque)
            has_text, space = True, ""
        elif has_text:
            space += text


def _with_unique_ids(parts: list[Part], prompt: Prompt) -> list[Part]:
    taken = {p.id for message in prompt.messages for p in message.parts if p.type == "tool_use"}
    unique = []
    for part in parts:
        if isinstance(part, ToolUse):
            if part.id in taken or not is_legal_id(part.id):
                part = part.model_copy(update={"id": f"call_{uuid.uuid4().hex}"})
            taken.add(part.id)
        unique.append(part)
    return unique
