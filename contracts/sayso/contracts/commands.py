"""Commands to the chat-agent, which alone writes conversations, and its replies."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, StringConstraints

from sayso.contracts.attachments import FILES_PER_MESSAGE, Attachment
from sayso.contracts.base import Id, Json, JsonObject, Record, digest, optional
from sayso.contracts.events import Action, Problem, Rating
from sayso.contracts.limits import (
    MESSAGE_CHARACTERS,
    NOTE_CHARACTERS,
    REASON_CHARACTERS,
    RESULT_BYTES,
    TITLE_CHARACTERS,
)
from sayso.contracts.links import AppObject, Decoration
from sayso.contracts.manifest import Tool
from sayso.contracts.names import NameFilter
from sayso.contracts.people import PageContext, User
from sayso.contracts.results import CallError, Shortened
from sayso.contracts.scope import Access, Client

Nonce = Annotated[str, StringConstraints(min_length=16, max_length=128)]
"""Random, and kept only in the memory of the page that made it."""

STORE_FULL = Problem(code="store_full", message="The assistant's storage is full. Try again later.")


class Send(Record):
    """Start a turn. A turn that is still open is superseded."""

    type: Literal["send"] = "send"
    text: Annotated[str, StringConstraints(max_length=MESSAGE_CHARACTERS, pattern=r"\S")]
    context: PageContext = PageContext()
    client: Client | None = optional()
    files: tuple[Attachment, ...] = optional((), max_length=FILES_PER_MESSAGE)
    """Each as its last `transferred` frame gave it."""


class Stop(Record):
    """End the turn if it is still open."""

    type: Literal["stop"] = "stop"
    turn: int


class Shown(Record):
    """What a card showed."""

    tool: str
    arguments: JsonObject


class Approval(Record):
    """The revision of a call that its card showed."""

    call: Id
    revision: int
    shown: Shown | None = None
    """If the call is not this, the approval is refused. After a restore, ids are used again."""


class Approve(Approval):
    """Approve the revision that the card showed, and claim the call."""

    type: Literal["approve"] = "approve"
    nonce: Nonce
    always: bool = False
    queue: bool = False
    """A write cannot run while an earlier write of its step is open. With `queue` it is approved
    all the same, gets no grant yet, and must be claimed later. Without it, it is refused."""


class Claim(Record):
    """Ask for a call that is approved and has not been granted. The first claim wins."""

    type: Literal["claim"] = "claim"
    call: Id
    nonce: Nonce


class Decline(Record):
    type: Literal["decline"] = "decline"
    call: Id
    reason: Annotated[str, StringConstraints(max_length=REASON_CHARACTERS)] | None = None


class Decide(Record):
    """Decide several calls at once, or none if one is refused. Each must then be claimed.

    A call to decline that has started or closed meanwhile is passed over.
    """

    type: Literal["decide"] = "decide"
    approve: tuple[Approval, ...] = ()
    decline: tuple[Id, ...] = ()


class OwnCall(Record):
    """A closed write, and the arguments of the call that undoes it or tries it again."""

    call: Id
    arguments: JsonObject


class Propose(Record):
    """Start a turn whose calls are the user's own. Each gets a card, and no model is asked."""

    type: Literal["propose"] = "propose"
    action: Action
    calls: Annotated[list[OwnCall], Field(min_length=1)]
    """In the order in which they are to run."""
    client: Client | None = optional()


class Edit(Record):
    """Replace the arguments. They are validated again, and then need approval."""

    type: Literal["edit"] = "edit"
    call: Id
    revision: int
    arguments: JsonObject


class Report(Record):
    """The result of a call that this browser ran."""

    type: Literal["report"] = "report"
    call: Id
    status: Literal["ok", "error", "unknown"]
    """`unknown` if the request died without a response, so that it may have run."""
    body: Json = None
    error: CallError | None = None
    idempotency_key: Id | None = None
    """The grant's. If the call has another, the result is refused."""
    shortened: Shortened | None = optional()
    """Set if `body` is only a part of the response."""
    headers: dict[str, str] = optional({})
    """The response headers that the tool lists."""
    objects: tuple[AppObject, ...] = optional(())
    """What the tool's `links` find in the whole response. Their URLs are absolute."""
    omitted_names: tuple[NameFilter, ...] = optional(())
    """The names of the objects that were left out. A name that one may have is not linked."""


class Revoke(Record):
    """Take back "always allow"."""

    type: Literal["revoke"] = "revoke"
    tool: Id


class Rename(Record):
    """Give the conversation a title, in place of the start of its first message."""

    type: Literal["rename"] = "rename"
    title: Annotated[str, StringConstraints(max_length=TITLE_CHARACTERS, pattern=r"\S")]


class Feedback(Record):
    """Rate the answer of an ended turn. It replaces the turn's earlier rating and note."""

    type: Literal["feedback"] = "feedback"
    turn: Annotated[int, Field(ge=1)]
    rating: Rating | None
    """None takes the rating back, and can have no note."""
    note: Annotated[str, StringConstraints(max_length=NOTE_CHARACTERS)] | None = optional()


class Erase(Record):
    type: Literal["erase"] = "erase"


class Accept(Record):
    """The validator's verdict on a call that fits this definition."""

    type: Literal["accept"] = "accept"
    call: Id
    revision: int
    definition: Tool


class Reject(Record):
    """The validator's verdict on a call that does not fit. The reason names the field."""

    type: Literal["reject"] = "reject"
    call: Id
    revision: int
    reason: str


class Decorate(Record):
    type: Literal["decorate"] = "decorate"
    turn: int
    step: int
    decoration: Decoration


class Abandon(Record):
    """Work that this turn needs was dead-lettered."""

    type: Literal["abandon"] = "abandon"
    turn: int


class Expire(Record):
    """Close whatever is past its deadline."""

    type: Literal["expire"] = "expire"


_FromUser = (
    Send
    | Propose
    | Stop
    | Approve
    | Claim
    | Decline
    | Decide
    | Edit
    | Report
    | Revoke
    | Rename
    | Feedback
    | Erase
)

UserCommand = Annotated[_FromUser, Field(discriminator="type")]
Command = Annotated[
    _FromUser | Accept | Reject | Decorate | Abandon | Expire, Field(discriminator="type")
]

Sender = Literal["user", "validator", "decorator", "agent", "operator"]

_PERMITTED = {
    "user": _FromUser,
    "validator": Accept | Reject | Abandon,
    "decorator": Decorate,
    "agent": Expire | Abandon,
    "operator": Erase,
}


def fingerprint(command: Record) -> str:
    """Tells a command that is sent again from another one that is sent under the same id."""
    return digest(type(command).__name__, command.model_dump_json(exclude_defaults=True))


def may_send(sender: str, command: Command) -> bool:
    """The sender is a token of the subject, so NATS permissions decide who can be which."""
    return sender in _PERMITTED and isinstance(command, _PERMITTED[sender])  # type: ignore[arg-type]


class QueuedCommand(Record):
    """A command as it travels on the work queue."""

    version: Literal[1] = 1
    id: Id
    command: Command
    user: User | None = None
    access: Access = optional(Access())
    """From the ticket that the user held when they sent the command."""
    reply_token: Annotated[str, StringConstraints(pattern=r"^[\w-]+\.[\w-]+$")] | None = None
    refusal: Problem | None = None
    """The gateway's refusal. It holds unless an earlier copy of the command was carried out."""


class Grant(Record):
    """Permission to run a call, once. It goes only to the page whose nonce won the claim."""

    call: Id
    definition: Tool
    arguments: JsonObject
    idempotency_key: Id
    deadline: AwareDatetime
    seconds_left: float | None = None
    """Until the deadline, when the grant was sent. It holds even if two clocks disagree."""
    result_bytes: int = optional(RESULT_BYTES)
    """A larger result must be shortened."""


class Reply(Record):
    """Sent once the command is stored or refused. Until then, the browser resends it."""

    type: Literal["reply"] = "reply"
    id: Id
    refusal: Problem | None = None
    grant: Grant | None = None
