"""Commands that the agent gives itself. They never travel on the bus."""

from dataclasses import dataclass
from datetime import datetime

from sayso.contracts.events import HistorySummarised, Problem
from sayso.contracts.history import ModelReply


@dataclass(frozen=True, slots=True)
class BeginAttempt:
    turn: int
    step: int


@dataclass(frozen=True, slots=True)
class Attempt:
    turn: int
    step: int
    number: int
    message: str
    """The id of the turn's message. After a restore, another turn can have the same number."""


@dataclass(frozen=True, slots=True)
class Summarise:
    attempt: Attempt
    summary: HistorySummarised


@dataclass(frozen=True, slots=True)
class FinishStep:
    attempt: Attempt
    reply: ModelReply
    setup: str
    model: str | None = None
    prompt: str | None = None
    unread: tuple[str, ...] = ()
    first_word_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class FailStep:
    attempt: Attempt
    problem: Problem
    cause: str | None = None
    """In the operator's words, for `sayso eval`. It is never stored."""


@dataclass(frozen=True, slots=True)
class Retire:
    """Erase the conversation for being idle, unless an entry has come after `head`."""

    head: int


InternalCommand = BeginAttempt | Summarise | FinishStep | FailStep | Retire
