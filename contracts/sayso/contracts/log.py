"""What is stored. Each record carries the version of its format."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field, PlainSerializer, ValidateAs

from sayso.contracts.base import Id, Record, optional
from sayso.contracts.events import ConversationErased, Event, FeedbackGiven, UnknownEvent
from sayso.contracts.limits import LISTED_CONVERSATIONS


class OpenTurn(Record):
    number: int
    deadline: AwareDatetime
    """The earliest of its deadlines."""
    working: bool
    """False while it only waits for the user."""
    awaits_verdict: bool = False
    """Whether a call is with the validator. Browsers get no event until one has passed."""


class _WrappedFeedback(Record):
    """How feedback is stored, so that the first release can still read the conversation.

    That release cannot open a log with an event type that it does not know. It reads this as links
    for turn 0, which no conversation has, and so it changes nothing and counts one public event.
    """

    type: Literal["answer.decorated"] = "answer.decorated"
    turn: Literal[0] = 0
    step: Literal[0] = 0
    markdown: Literal[""] = ""
    feedback: FeedbackGiven


def _wrap_feedback(event: Record) -> Any:
    return _WrappedFeedback(feedback=event) if isinstance(event, FeedbackGiven) else event


_UnwrappedFeedback = Annotated[FeedbackGiven, ValidateAs(_WrappedFeedback, attrgetter("feedback"))]
_StoredEvent = Annotated[
    _UnwrappedFeedback | Event | UnknownEvent,
    Field(union_mode="left_to_right"),
    PlainSerializer(_wrap_feedback),
]


class Entry(Record):
    """All the events of one command. A conversation is a chain of entries, read from its head.

    `allowances`, `open_turn` and `title` say how things stand after this entry. So a timer or a
    gateway can learn that from the latest entry, without replaying the others.
    """

    version: Literal[1] = 1
    previous: int
    """The stream sequence of the entry before this one, or 0."""
    previous_mark: str | None = None
    """The `mark` of that entry."""
    command: str
    """`<sender>:<id>`, so that no sender can use up another's ids. The agent's own have none."""
    fingerprint: str | None = None
    """Of the command's content, if a user sent it."""
    time: AwareDatetime
    announced: int
    """How many public events came before this entry."""
    allowances: dict[str, str] = Field(default_factory=dict)
    """The fingerprint of each tool that has "always allow"."""
    open_turn: OpenTurn | None = None
    title: str | None = optional()
    """Set once the user has renamed the conversation."""
    events: tuple[_StoredEvent, ...]

    @property
    def mark(self) -> str:
        """A restored store uses sequences again. This tells two entries with one sequence apart."""
        return f"{self.time.timestamp():.6f}"

    @property
    def is_tombstone(self) -> bool:
        return any(isinstance(event, ConversationErased) for event in self.events)


class Listing(Record):
    id: Id
    title: str
    started_at: AwareDatetime
    active_at: AwareDatetime | None = optional()
    """When the user last wrote in it, unless that was only at its start."""
    waiting: bool = optional(False)
    """A card waits for the user. This is read from the log for each list, and is not stored."""

    @property
    def last_activity(self) -> datetime:
        return self.active_at or self.started_at


class Index(Record):
    """One user's latest conversations, the one last written in first."""

    version: Literal[1] = 1
    conversations: list[Listing] = Field(default_factory=list)
    started_turns: dict[Id, AwareDatetime] = Field(default_factory=dict)
    """The conversations that may have an open turn, and when it started."""
    has_older: bool = optional(False)
    """The list was full when one was taken out of it."""

    @property
    def may_lack_some(self) -> bool:
        return self.has_older or len(self.conversations) >= LISTED_CONVERSATIONS


class StoredFile(Record):
    """What a file is, and where its bytes are. It is stored after the last of them."""

    version: Literal[1] = 1
    name: str
    media_type: str
    size: int
    tokens: int
    digest: str
    """Of the bytes. It is part of the file's id, because a restored store uses sequences again."""
    pieces: list[int]
    """The stream sequences of the messages that hold the bytes, as they are."""


class DeadLetter(Record):
    """A message that a worker gave up on."""

    version: Literal[1] = 1
    consumer: str
    subject: str
    payload: str
    error: str
    """The exception's type. Its text could quote a user."""
    deliveries: int
    time: AwareDatetime
