"""Everything that can happen in a conversation. Turns and steps count from 1."""

from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from pydantic import AwareDatetime, Field, SerializeAsAny, field_validator

from sayso.contracts.attachments import Attachment
from sayso.contracts.base import Id, Json, JsonObject, Record, optional
from sayso.contracts.history import ModelReply, Usage
from sayso.contracts.limits import RESULT_BYTES
from sayso.contracts.links import AppObject, Decoration
from sayso.contracts.manifest import Tool
from sayso.contracts.names import NameFilter
from sayso.contracts.people import PageContext, User
from sayso.contracts.results import CallError, Shortened
from sayso.contracts.scope import Scope

CallStatus = Literal[
    "ok", "error", "unknown", "declined", "rejected", "expired", "superseded", "cancelled"
]
TurnOutcome = Literal["completed", "failed", "stopped", "superseded"]
Action = Literal["undo", "retry"]
Rating = Literal["up", "down"]


class Problem(Record):
    code: str
    """For programs. More codes may be added."""
    message: str
    """For the user."""
    until: AwareDatetime | None = optional()
    """With `budget_spent`, when the user can send messages again."""


class TurnStarted(Record):
    """The user sent a message, or proposed calls of their own."""

    type: Literal["turn.started"] = "turn.started"
    turn: int
    message: Id
    """The id of the command that sent it."""
    user: User
    text: str
    context: PageContext
    setup: str
    """A fingerprint of the model, the system prompt and the manifest."""
    action: Action | None = optional()
    """Set if the calls are the user's own. `text` then only names the action."""
    files: tuple[Attachment, ...] = optional(())
    scope: Scope = optional(Scope())
    """The tools that the turn may use. Browsers get neither this nor the fields below."""
    facts: JsonObject = optional({})
    """What the model is told with the message: the time, the user's locale, its limits."""
    matches: dict[str, str] = optional({})
    """With `search`, the tools that fit the message best, as they are described to the model."""


class TurnEnded(Record):
    """The turn is over, and each of its calls is closed."""

    type: Literal["turn.ended"] = "turn.ended"
    turn: int
    outcome: TurnOutcome
    problem: Problem | None = None
    usage: Usage
    unread: tuple[str, ...] = optional(())
    """The names of this turn's files that its model could not read. It was told so."""
    user: User | None = optional()
    """Browsers get neither this nor the fields below."""
    assistant: str | None = optional()
    """The manifest's assistant, if the turn had one."""
    model: str | None = optional()
    """The one that gave the turn's last reply, as `vendor:id`."""
    first_word_seconds: float | None = optional()
    """From the user's message to the first word of the turn's first answer, if it had one. Cards
    that came before that answer count too, with the time that the user took to decide."""


class StepRequested(Record):
    """It is the model's move."""

    type: Literal["step.requested"] = "step.requested"
    turn: int
    step: int
    last: bool = False
    """The step limit is reached, so the model is told to answer without a call."""


class StepStarted(Record):
    """Another attempt. The step's request opened the first, and only the latest may finish."""

    type: Literal["step.started"] = "step.started"
    turn: int
    step: int
    attempt: int


class StepRecorded(Record):
    """The model's reply as it came, kept to be sent back to the model."""

    type: Literal["step.recorded"] = "step.recorded"
    turn: int
    step: int
    reply: ModelReply
    setup: str
    """A fingerprint of all that the reply's opaque parts are bound to."""
    model: str | None = optional()
    """The one that replied, as `vendor:id`."""
    prompt: str | None = optional()
    """A fingerprint of the instructions and tools that it had, whatever the model and history."""
    unread: tuple[str, ...] = optional(())
    """The names of this turn's files that the model could not read."""
    first_word_at: AwareDatetime | None = optional()
    """When the reply's text began to arrive."""


class AnswerCompleted(Record):
    """The text of one step, as Markdown."""

    type: Literal["answer.completed"] = "answer.completed"
    turn: int
    step: int
    text: str
    context: PageContext
    objects: tuple[AppObject, ...] = optional(())
    """Those of the conversation's results that the text may mention. Browsers do not get them."""


class AnswerDecorated(Decoration):
    """The same text with links. It usually follows the end of its turn."""

    type: Literal["answer.decorated"] = "answer.decorated"
    turn: int
    step: int


class CallProposed(Record):
    """The model or the user proposed a call, or the user edited one. It is not checked yet."""

    type: Literal["call.proposed"] = "call.proposed"
    turn: int
    call: Id
    revision: int
    """1 at first. Each edit adds one."""
    tool: str
    arguments: JsonObject
    undoes: Id | None = optional()
    """The earlier call that the user wants to take back with this one."""
    retries: Id | None = optional()
    """The earlier call that did not succeed, and that the user tries again with this one."""


class CallValidated(Record):
    """The call fits the manifest, and waits for a decision."""

    type: Literal["call.validated"] = "call.validated"
    turn: int
    step: int
    call: Id
    revision: int
    definition: Tool
    arguments: JsonObject
    expires_at: AwareDatetime
    can_always_allow: bool
    result_bytes: int = optional(RESULT_BYTES)
    """A larger result will be shortened."""
    related: dict[str, Tool] = optional({})
    """The tools that the preview, the lookups and the undo name, if this user may call them."""
    files: tuple[Attachment, ...] = optional(())
    """Those that the arguments name."""
    undoes: Id | None = optional()
    """The earlier call that the user wants to take back with this one."""
    retries: Id | None = optional()
    """The earlier call that did not succeed, and that the user tries again with this one."""


class CallRejected(Record):
    """The model's call does not fit the manifest. The model is told why, and no browser sees it."""

    type: Literal["call.rejected"] = "call.rejected"
    turn: int
    call: Id
    tool: str
    reason: str


class EditRejected(Record):
    """The user's edit does not fit the manifest. The call waits again, as it was before."""

    type: Literal["edit.rejected"] = "edit.rejected"
    turn: int
    call: Id
    reason: str


Approver = Literal["user", "always_allow", "policy"]


class CallApproved(Record):
    """These arguments may run, once."""

    type: Literal["call.approved"] = "call.approved"
    turn: int
    call: Id
    tool: str
    arguments: JsonObject
    user: User
    by: Approver


class CallDeclined(Record):
    """The user said no."""

    type: Literal["call.declined"] = "call.declined"
    turn: int
    call: Id
    tool: str
    user: User
    reason: str | None = None


class CallReleased(Record):
    """One tab was granted the call."""

    type: Literal["call.released"] = "call.released"
    turn: int
    call: Id
    idempotency_key: Id
    """The same each time that this call is released, as it can be again after a restore."""
    deadline: AwareDatetime
    claimant: Id | None = None
    """A hash of the winning tab's nonce. Where it is missing, the key is that hash."""


class CallClosed(Record):
    """The call's one result. Only `ok`, `error` and `unknown` can have run."""

    type: Literal["call.closed"] = "call.closed"
    turn: int
    call: Id
    tool: str
    status: CallStatus
    body: Json = None
    error: CallError | None = None
    shown: bool
    """Whether the user ever had a card for it."""
    shortened: Shortened | None = optional()
    """Set if `body` is only a part of the response."""
    headers: dict[str, str] = optional({})
    """The response headers that the tool lists."""
    objects: tuple[AppObject, ...] = optional(())
    """What the tool's `links` found. No model or browser gets this, or `omitted_names`."""
    omitted_names: tuple[NameFilter, ...] = optional(())


class CallNoted(Record):
    """A tab reported on a call that had already closed as `unknown`."""

    type: Literal["call.noted"] = "call.noted"
    turn: int
    call: Id
    tool: str
    status: Literal["ok", "error"]
    body: Json = None
    error: CallError | None = None
    shortened: Shortened | None = optional()
    """Set if `body` is only a part of the response."""
    headers: dict[str, str] = optional({})
    """The response headers that the tool lists."""
    objects: tuple[AppObject, ...] = optional(())
    """What the tool's `links` found. No model or browser gets this, or `omitted_names`."""
    omitted_names: tuple[NameFilter, ...] = optional(())


class AllowanceChanged(Record):
    """The user gave or revoked "always allow" for a tool in this conversation."""

    type: Literal["allowance.changed"] = "allowance.changed"
    user: User
    tool: str
    allowed: bool
    fingerprint: str
    """Of the tool's definition. The allowance lapses when the definition changes."""


class HistorySummarised(Record):
    """From here on the model gets this summary in place of the turns before `first_kept_turn`."""

    type: Literal["history.summarised"] = "history.summarised"
    summary: str
    first_kept_turn: int
    usage: Usage
    objects: tuple[AppObject, ...] = optional(())
    """Those of the summarised turns that later answers can still link to."""


class FeedbackGiven(Record):
    """The user rated the answer of an ended turn. The latest for a turn counts."""

    type: Literal["feedback.given"] = "feedback.given"
    turn: int
    user: User
    rating: Rating | None
    """None takes the rating and its note back."""
    note: str | None = optional()
    """The user's own words. No model gets them."""


class ConversationRenamed(Record):
    type: Literal["conversation.renamed"] = "conversation.renamed"
    title: str


class ConversationErased(Record):
    """The conversation is gone, and its id cannot be used again."""

    type: Literal["conversation.erased"] = "conversation.erased"


_ForBrowsers = (
    TurnStarted
    | TurnEnded
    | AnswerCompleted
    | AnswerDecorated
    | CallValidated
    | EditRejected
    | CallApproved
    | CallDeclined
    | CallReleased
    | CallClosed
    | CallNoted
    | AllowanceChanged
    | FeedbackGiven
    | ConversationErased
)
_ForSubscribers = _ForBrowsers | StepRequested | CallProposed | CallRejected | HistorySummarised

# With `SerializeAsAny`, pydantic writes an event by its own class and does not search the union.
BrowserEvent = Annotated[_ForBrowsers, Field(discriminator="type"), SerializeAsAny()]
PublicEvent = Annotated[_ForSubscribers, Field(discriminator="type")]
Event = Annotated[
    _ForSubscribers | StepStarted | StepRecorded | ConversationRenamed,
    Field(discriminator="type"),
    SerializeAsAny(),
]

PUBLIC_TYPES: dict[str, type[Record]] = {
    kind.model_fields["type"].default: kind for kind in get_args(_ForSubscribers)
}
_KNOWN_TYPES = {kind.model_fields["type"].default for kind in get_args(get_args(Event)[0])}


class UnknownEvent(Record):
    """An event of a type that a later release added. Readers skip it."""

    type: str

    @field_validator("type")
    @classmethod
    def _is_not_a_damaged_known_event(cls, name: str) -> str:
        if name in _KNOWN_TYPES:
            raise ValueError("is a known type")
        return name


def for_subscribers(events: Iterable[Record]) -> list[PublicEvent]:
    return [event for event in events if isinstance(event, _ForSubscribers)]


_NOT_FOR_BROWSERS: dict[type[Record], dict[str, object]] = {
    TurnStarted: {"scope": Scope(), "facts": {}, "matches": {}},
    TurnEnded: {"user": None, "assistant": None, "model": None, "first_word_seconds": None},
    AnswerCompleted: {"objects": ()},
    CallClosed: {"objects": (), "omitted_names": ()},
    CallNoted: {"objects": (), "omitted_names": ()},
}


def for_browsers(events: Iterable[Record]) -> list[BrowserEvent]:
    """An allowlist, so that a call which failed the manifest leaves no trace in any frame."""
    return [
        event.model_copy(update=hidden) if (hidden := _NOT_FOR_BROWSERS.get(type(event))) else event
        for event in events
        if isinstance(event, _ForBrowsers) and (not isinstance(event, CallClosed) or event.shown)
    ]
