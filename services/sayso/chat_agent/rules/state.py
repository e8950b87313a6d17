"""What the rules know: the conversation so far, the policy, and the context of a command."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple, Self

from pydantic_core import to_json

from sayso.chat_agent.rules.objects import KnownObjects
from sayso.contracts.attachments import Attachment
from sayso.contracts.base import JsonObject
from sayso.contracts.events import (
    Action,
    Approver,
    CallReleased,
    CallStatus,
    CallValidated,
    Event,
    Problem,
)
from sayso.contracts.history import Message, Part, Text, ToolResult, ToolUse, Usage
from sayso.contracts.limits import BYTES_PER_TOKEN
from sayso.contracts.manifest import Manifest, Tool
from sayso.contracts.people import PageContext, User
from sayso.contracts.results import CallError
from sayso.contracts.scope import Access, Scope
from sayso.contracts.subjects import Address
from sayso.manifest.search import ToolSearch

Phase = Literal["proposed", "waiting", "approved", "released", "closed"]


def call_id(turn: int, step: int, place: int) -> str:
    return f"{turn}-{step}-{place}"


def step_of(call: str) -> int:
    return int(call.split("-")[1])


class Call(NamedTuple):
    id: str
    turn: int
    use: ToolUse
    """The call as it was first proposed. A `sayso_call` is already unwrapped."""
    called_as: str
    """The name that the model used, which vendors want on the result too."""
    arguments: JsonObject
    """As last proposed, by the model or in an edit. Only those on the card can run."""
    proposed_at: datetime
    phase: Phase = "proposed"
    revision: int = 1
    accepted_edits: int = 0
    card: CallValidated | None = None
    """The latest revision that passed the validator."""
    approved_by: Approver | None = None
    release: CallReleased | None = None
    status: CallStatus | None = None
    error: CallError | None = None
    result: ToolResult | None = None
    """How it closed, in the words that the model gets."""
    undoes: str | None = None
    retries: str | None = None

    @property
    def tool(self) -> str:
        return self.use.name

    @property
    def edited_arguments(self) -> JsonObject | None:
        return self.card.arguments if self.card and self.card.revision > 1 else None


class Turn(NamedTuple):
    """An open turn. It waits either for the model, or for the calls of its current step."""

    number: int
    message: str
    """The id of the command that started it."""
    user: User
    context: PageContext
    scope: Scope
    started_at: datetime
    step_requested_at: datetime
    action: Action | None = None
    """Set if the calls are the user's own. Such a turn has one step, and asks no model."""
    step: int = 1
    attempt: int = 0
    last_step: bool = False
    awaits_model: bool = False
    calls: Mapping[str, Call] = {}
    rejected_steps: frozenset[int] = frozenset()
    usage: Usage = Usage()
    unread: tuple[str, ...] = ()
    """The names of its files that the model of its latest step could not read."""
    model: str | None = None
    """The one that replied last."""
    first_word_at: datetime | None = None

    @property
    def open_calls(self) -> list[Call]:
        return [call for call in self.calls.values() if call.phase != "closed"]


@dataclass(frozen=True)
class HistoryItem:
    """Something that the model said or is told."""

    turn: int
    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]
    setup: str | None = None
    """For what the model said, a fingerprint of the prompt that it said it under."""
    matches: Mapping[str, str] = field(default_factory=dict)
    """For a user's message, the tools that were found for it."""
    files: tuple[Attachment, ...] = ()

    @cached_property
    def message(self) -> Message:
        return Message(role=self.role, parts=self.parts)

    @cached_property
    def unbound_message(self) -> Message:
        """Without signatures and reasoning, which a vendor refuses under another prompt."""
        parts = (part for part in self.parts if isinstance(part, Text | ToolUse))
        bare = tuple(part.model_copy(update={"opaque": None}) for part in parts)
        return Message(role=self.role, parts=bare)

    @cached_property
    def tokens(self) -> int:
        """An estimate that errs high. No tokenizer fits every model."""
        matches = len(to_json(self.matches)) if self.matches else 0
        files = sum(file.tokens for file in self.files if not file.too_long)
        return (len(to_json(self.parts, exclude_none=True)) + matches) // BYTES_PER_TOKEN + files


class ShortenedResult(NamedTuple):
    turn: int
    name: str | None
    """None if no page has kept the whole."""


class ClosedWrite(NamedTuple):
    """A write that had a card, and that the user may still undo or try again."""

    turn: int
    tool: str
    arguments: JsonObject
    status: CallStatus
    undone_by: str | None
    """The tool that an undo calls."""
    undoes: str | None
    first_try: str
    """The id of the call that this one repeats, or else its own."""


class Conversation(NamedTuple):
    turns: int = 0
    turn: Turn | None = None
    history: tuple[HistoryItem, ...] = ()
    summary: str | None = None
    notes: tuple[HistoryItem, ...] = ()
    """Held for the next step, because a running step's reply is signed over the history."""
    unknown: Mapping[str, Call] = {}
    """The calls that closed as `unknown`, which a tab may still report on."""
    closed_writes: Mapping[str, ClosedWrite] = {}
    allowances: Mapping[str, str] = {}
    """The fingerprint of each tool that has "always allow"."""
    shortened: ShortenedResult | None = None
    """The latest, which a query reads unless it names another."""
    objects: KnownObjects = KnownObjects()
    title: str | None = None
    """Set once the user has renamed it."""
    erased: bool = False

    @property
    def files(self) -> list[Attachment]:
        """Oldest first. They go with their turn, when a summary replaces that."""
        return [file for item in self.history for file in item.files]


@dataclass(frozen=True, eq=False)
class Policy:
    """What the operator chose."""

    manifest: Manifest
    system_prompt: str
    links_prompt: str
    """What ends the system prompt in a turn whose answers will get links."""
    has_link_source: bool
    """Whether the decorator has plans and books."""
    setup: str
    """A fingerprint of the model, the system prompt and the manifest."""
    open_turns_per_user: int
    user_daily_tokens: int | None
    max_steps: int
    max_calls_per_step: int
    max_rejected_steps: int
    step_timeout: timedelta
    verdict_timeout: timedelta
    approval_timeout: timedelta
    result_timeout: timedelta
    result_bytes: int
    context_budget: int
    auto_approve_reads: bool
    always_allow: bool

    @cached_property
    def tools(self) -> Mapping[str, Tool]:
        """The whole manifest. What one turn may use of it is `scopes.offer`."""
        return {tool.name: tool for tool in self.manifest.tools}

    @cached_property
    def search(self) -> ToolSearch:
        return ToolSearch(self.manifest.tools)


class CommandContext(NamedTuple):
    policy: Policy
    address: Address
    command_id: str
    """As its sender knows it."""
    now: datetime
    """New deadlines count from this."""
    queued_at: datetime
    """When NATS stored the command. Deadlines are checked against this, so that an agent whose
    clock is ahead cannot end anything early."""
    head: int = 0
    """The sequence of the log's latest entry."""
    user: User | None = None
    store_full: bool = False
    access: Access = Access()
    tokens_today: int = 0
    """Only for `Send` by a user who has a budget: what they have used, in every conversation."""
    since_rated_turn: Sequence[Event] = ()
    """Only for `Feedback`: every event from the start of its turn."""


class Refused(Exception):
    """The command is not legal now, and changes nothing.

    `message` is for the user. If the operator has something to mend, `cause` tells the log what.
    """

    def __init__(
        self, code: str, message: str, *, until: datetime | None = None, cause: str | None = None
    ) -> None:
        super().__init__(cause or message)
        self.cause = cause
        self.code, self.problem = code, Problem(code=code, message=message, until=until)

    @classmethod
    def because(cls, problem: Problem) -> Self:
        return cls(problem.code, problem.message, until=problem.until)
