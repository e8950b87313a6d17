"""The WebSocket protocol at `/ws`. Every frame is one JSON object in a text message."""

from enum import IntEnum
from typing import Annotated, Literal

from pydantic import AwareDatetime, Base64Bytes, Field

from sayso.contracts.attachments import Attachment, FileName
from sayso.contracts.base import Id, Record, optional
from sayso.contracts.commands import Reply, UserCommand
from sayso.contracts.events import BrowserEvent, Problem
from sayso.contracts.limits import LISTED_CONVERSATIONS, MOST_LISTED_CONVERSATIONS, TITLE_CHARACTERS
from sayso.contracts.log import Listing

Cursor = Annotated[int, Field(ge=0, lt=2**53)]
"""A place in a conversation. Later places are larger, but not consecutive. 0 is the start."""

Mark = Annotated[str, Field(max_length=64)]
"""Tells one history from another, because a store that was restored uses its cursors again."""


class Hello(Record):
    """The first frame. The conversation need not exist yet: the client chooses its id."""

    type: Literal["hello"] = "hello"
    ticket: str
    conversation: Id
    cursor: Cursor = 0
    """From the last `events` frame that the client applied. 0 asks for the latest turns."""
    mark: Mark | None = None
    """From the same frame as the cursor."""


class Renew(Record):
    """A fresh ticket for the same user, sent before the last one expires."""

    type: Literal["renew"] = "renew"
    ticket: str


class Submit(Record):
    """Answered by a `reply` with the same id. Sending it again is safe."""

    type: Literal["command"] = "command"
    id: Id
    command: UserCommand
    conversation: Id | None = None
    """Only for `erase` and `rename`: another of the user's conversations."""


class LoadOlder(Record):
    """Answered by `older`."""

    type: Literal["load_older"] = "load_older"
    before: Cursor


class ListConversations(Record):
    """Answered by `conversations`."""

    type: Literal["list"] = "list"
    search: str = optional("", max_length=TITLE_CHARACTERS)
    """Words that a title must all hold, in any case and with or without accents."""
    limit: int = optional(LISTED_CONVERSATIONS, ge=1, le=MOST_LISTED_CONVERSATIONS)


class Upload(Record):
    """A piece of a file, answered by `transferred`. A socket takes one file at a time, in order."""

    type: Literal["upload"] = "upload"
    id: Id
    name: FileName
    size: Annotated[int, Field(ge=0)]
    """Of the whole file."""
    offset: Annotated[int, Field(ge=0)]
    data: Base64Bytes


class Download(Record):
    """Answered by `transferred`, with a piece of one of this conversation's files."""

    type: Literal["download"] = "download"
    id: Id
    file: Id
    piece: Annotated[int, Field(ge=0)]


class Ping(Record):
    """Answered by `pong`. A page cannot see WebSocket pings, so it finds a dead link this way."""

    type: Literal["ping"] = "ping"


ClientFrame = Annotated[
    Hello | Renew | Submit | LoadOlder | ListConversations | Upload | Download | Ping,
    Field(discriminator="type"),
]


class Events(Record):
    """The next events, in order, with none left out and none twice."""

    type: Literal["events"] = "events"
    cursor: Cursor
    mark: Mark | None = None
    events: list[BrowserEvent]


class Reset(Record):
    """The client's cursor is not of this history, so it must forget the turns that it has.

    The latest turns and `ready` follow, as they do after a `hello` with cursor 0.
    """

    type: Literal["reset"] = "reset"


class Ready(Record):
    """Follows the replay: the client is up to date, and may send commands."""

    type: Literal["ready"] = "ready"
    renew_in: float
    """Seconds until the ticket should be renewed."""
    older: Cursor | None
    """After a replay from cursor 0, what `load_older` takes if there are earlier turns."""
    allowed_tools: list[str]
    """The tools that have "always allow" now."""
    time: AwareDatetime
    """The server's clock, which deadlines refer to."""
    takes_files: bool = optional(False)


class Renewed(Record):
    type: Literal["renewed"] = "renewed"
    renew_in: float


class Delta(Record):
    """Text that is still being written. It is never stored, and may be lost or repeated.

    A higher attempt replaces the step's text. So does `answer.completed`.
    """

    type: Literal["delta"] = "delta"
    turn: int
    step: int
    attempt: int
    offset: int
    """Where `text` starts in this attempt, in Unicode code points."""
    text: str
    waiting: bool = optional(False)
    """The model is busy or failing, and this attempt starts after a pause. `text` is empty."""


class Older(Record):
    """Whole earlier turns. Later events about them, such as links, were sent before."""

    type: Literal["older"] = "older"
    events: list[BrowserEvent]
    older: Cursor | None


class Conversations(Record):
    """The one that the user last wrote in comes first."""

    type: Literal["conversations"] = "conversations"
    conversations: list[Listing]
    more: bool = optional(False)
    """A higher limit would give more."""


class Transferred(Record):
    """Answers the `upload` or `download` with the same id."""

    type: Literal["transferred"] = "transferred"
    id: Id
    refusal: Problem | None = optional()
    file: Attachment | None = optional()
    """After the last piece of an upload, what to put in `send`."""
    data: str | None = optional()
    """The piece that was asked for, in base64."""


class Pong(Record):
    type: Literal["pong"] = "pong"


class Error(Record):
    """A frame was not understood, or the socket is about to close for this reason."""

    type: Literal["error"] = "error"
    problem: Problem


ServerFrame = Annotated[
    Events
    | Reset
    | Ready
    | Renewed
    | Delta
    | Reply
    | Older
    | Conversations
    | Transferred
    | Pong
    | Error,
    Field(discriminator="type"),
]


class Close(IntEnum):
    BAD_FRAME = 4400
    BAD_TICKET = 4401
    """Invalid or expired. Reconnect with a fresh one."""
    BAD_ORIGIN = 4403
    NO_HELLO = 4408
    TOO_SLOW = 4409
    """The client did not keep up. Reconnect from the cursor."""
    TOO_MANY = 4429
    """Too many sockets for this user, or too many frames."""
    UNAVAILABLE = 4503
