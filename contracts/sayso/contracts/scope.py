"""Who may use what: what a ticket permits, what a page can do, and what a turn makes of both."""

from typing import Annotated

from pydantic import Field, StringConstraints

from sayso.contracts.base import Id, Record, optional
from sayso.contracts.manifest import ToolPattern

_Label = Annotated[str, StringConstraints(max_length=200)]


class Access(Record):
    """The claims of a verified ticket. Only the gateway writes this, never a client."""

    tools: tuple[ToolPattern, ...] | None = optional()
    """None permits every tool."""
    assistant: Id | None = optional()
    name: str | None = optional()
    """What the model may call the user."""
    daily_tokens: Annotated[int, Field(ge=0, strict=True)] | None = optional()
    """The user's budget, in place of `SAYSO_USER_DAILY_TOKENS`."""


class Client(Record):
    """What a page says about itself. It can narrow what the ticket permits, and never widen it."""

    tools: list[str] | None = optional()
    """The names in its registry. None means that it can run every tool."""
    time_zone: _Label | None = optional()
    """An IANA name, such as `Europe/Paris`."""
    locale: _Label | None = optional()
    """A language tag, such as `fr-FR`."""
    can_query: bool = optional(False)
    """It keeps whole results, and can run `sayso_query` on them."""


class Scope(Record):
    """Which of the manifest's tools a turn may use: those that pass every field."""

    assistant: str | None = optional()
    permitted: tuple[str, ...] | None = optional()
    """The ticket's names and patterns."""
    page_has: tuple[str, ...] | None = optional()
    page_lacks: tuple[str, ...] = optional(())
    """Only the shorter of `page_has` and `page_lacks` is recorded."""
    can_query: bool = optional(False)
