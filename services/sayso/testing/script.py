"""What a stand-in is told to reply."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from pydantic_core import from_json

from sayso.testing.request import Request

Fault = Literal[
    "throttle",
    "unavailable",
    "overflow",
    "stream_error",
    "stream_refusal",
    "stall",
    "cut",
    "early_end",
]
"""The first three replace the reply. The others happen half-way through it."""


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Mapping[str, Any] | str = field(default_factory=dict)
    """A string is sent as it is, so it can be broken JSON."""
    id: str | None = None

    @property
    def json(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)

    @property
    def is_broken(self) -> bool:
        try:
            return not isinstance(from_json(self.json, allow_inf_nan=False), dict)
        except ValueError:
            return True


@dataclass(frozen=True)
class Reasoning:
    text: str
    redacted: bool = False


class Gate:
    """Holds a reply half-way until the test calls `release`."""

    def __init__(self) -> None:
        self.reached = threading.Event()
        self.released = threading.Event()

    def release(self) -> None:
        self.released.set()


class Reply:
    """Text, calls and reasoning, in the order in which they are streamed.

    `stop` is `too_long`, `filtered` or any stop reason in the vendor's own spelling. Each text is
    cut into `chunks` pieces, by default of about a word. The reply starts after `latency` seconds,
    and `delay` seconds pass between its pieces. A `throttle` asks for a wait of `retry_after`.
    """

    def __init__(
        self,
        *parts: str | Call | Reasoning,
        stop: str | None = None,
        fault: Fault | None = None,
        gate: Gate | None = None,
        chunks: int | None = None,
        latency: float = 0,
        delay: float = 0,
        retry_after: int | None = None,
    ) -> None:
        if fault is not None and fault not in get_args(Fault):
            raise ValueError(f"{fault!r} is not one of the faults {get_args(Fault)}")
        self.parts = parts
        self.stop = stop
        self.fault = fault
        self.gate = gate
        self.chunks = chunks
        self.latency = latency
        self.delay = delay
        self.retry_after = retry_after

    @property
    def has_calls(self) -> bool:
        return any(isinstance(part, Call) for part in self.parts)

    @property
    def tokens(self) -> int:
        texts = (
            p if isinstance(p, str) else p.name + p.json if isinstance(p, Call) else p.text
            for p in self.parts
        )
        return tokens_in(sum(map(len, texts)))

    def pieces(self, text: str) -> list[str]:
        size = len(text)
        count = max(1, min(self.chunks or size // 6, size))
        return [text[size * i // count : size * (i + 1) // count] for i in range(count)]


def tokens_in(characters: int) -> int:
    """The vendors' rule of thumb: four characters to a token."""
    return -(-characters // 4)


def reasoning_tokens(reply: Reply) -> int:
    return tokens_in(sum(len(part.text) for part in reply.parts if isinstance(part, Reasoning)))


ScriptEntry = Reply | Call | str
Script = Sequence[ScriptEntry] | Callable[[Request], ScriptEntry]
"""Replies to give in order, or a function that makes one. A text or a call alone is a reply."""
