"""What a file of cases holds. docs/evals.md describes each key."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from sayso.chat_agent.prompting.facts import time_zones
from sayso.contracts.base import Id, Json, JsonObject, Record
from sayso.contracts.limits import MESSAGE_CHARACTERS, REASON_CHARACTERS
from sayso.contracts.manifest import ToolPattern
from sayso.contracts.people import PageContext
from sayso.contracts.results import CallError, Shortened


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _has_words(phrase: str) -> str:
    """Checks ignore `*` and backticks, so a phrase of only those would be found in every text."""
    _not_blank(phrase.replace("*", "").replace("`", ""))
    return phrase


def _alternatives(value: object) -> object:
    phrases = value if isinstance(value, list) else [value]
    return [str(phrase) if type(phrase) is int else phrase for phrase in phrases]


def _is_time_zone(name: str) -> str:
    if name not in time_zones():
        raise ValueError("must be the name of a time zone, such as Europe/Paris")
    return name


def _time(value: object) -> object:
    """Pydantic would take a bare year for seconds since 1970."""
    try:
        return value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError("must be a date or a time, such as 2030-01-07T09:00") from None


_Text = Annotated[str, AfterValidator(_not_blank)]
_Message = Annotated[
    str, StringConstraints(max_length=MESSAGE_CHARACTERS), AfterValidator(_not_blank)
]
_Phrase = Annotated[str, AfterValidator(_has_words)]
_Label = Annotated[str, StringConstraints(max_length=200)]
Phrases = Annotated[list[_Phrase], BeforeValidator(_alternatives), Field(min_length=1)]
"""Any one of them will do."""


class CallPattern(Record):
    tool: str
    """A name, in which `*` stands for any characters."""
    arguments: JsonObject = Field(default_factory=dict)
    """Those that are left out may have any value."""


class CannedResult(CallPattern):
    """What the user and their page do with a call that fits."""

    body: Json = None
    headers: dict[str, str] = Field(default_factory=dict)
    shortened: Shortened | None = None
    """Set if `body` is already shortened, as a recorded one can be."""
    error: CallError | None = None
    unknown: bool = False
    declined: bool = False
    reason: Annotated[str, StringConstraints(max_length=REASON_CHARACTERS)] | None = None
    edit: JsonObject | None = None
    """The arguments that the user puts in place of the model's, before they decide."""

    @model_validator(mode="after")
    def _has_one_outcome(self) -> Self:
        if sum([self.body is not None, bool(self.error), self.unknown, self.declined]) > 1:
            raise ValueError("may have only one of body, error, declined and unknown")
        if self.reason and not self.declined:
            raise ValueError("has a reason, which needs `declined: true`")
        return self


class EarlierTurn(Record):
    message: _Message
    context: PageContext | None = None
    calls: list[CannedResult] = Field(default_factory=list)
    answer: _Text | None = None


class Forbidden(Record):
    calls: list[CallPattern] = Field(default_factory=list)
    words: list[Phrases] = Field(default_factory=list)


class Expected(Forbidden):
    in_order: bool = False


class Situation(Record):
    """What several cases can share."""

    context: PageContext = PageContext()
    now: Annotated[datetime, BeforeValidator(_time)] | None = None
    time_zone: Annotated[str, AfterValidator(_is_time_zone)] | None = None
    locale: _Label | None = None
    user_name: _Label | None = None
    assistant: Id | None = None
    tools: list[ToolPattern] | None = None
    can_query: bool = True
    results: list[CannedResult] = Field(default_factory=list)


class Case(Situation):
    name: _Text
    message: _Message
    earlier: list[EarlierTurn] = Field(default_factory=list)
    expect: Expected = Expected()
    forbid: Forbidden = Forbidden()

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not (self.expect.calls or self.expect.words or self.forbid.calls or self.forbid.words):
            raise ValueError("checks nothing: give calls or words under expect or forbid")
        return self

    def with_defaults(self, defaults: Situation) -> Self:
        unset = defaults.model_fields_set - self.model_fields_set
        inherited = {name: getattr(defaults, name) for name in unset}
        return self.model_copy(update=inherited | {"results": self.results + defaults.results})


class CaseFile(Record):
    version: Literal[1] = 1
    defaults: Situation = Situation()
    cases: Annotated[list[Case], Field(min_length=1)]
