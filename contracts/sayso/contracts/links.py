"""What the decorator found in an answer."""

from typing import Literal

from sayso.contracts.base import Record
from sayso.contracts.history import Usage


class Span(Record):
    """A part of the undecorated answer, counted in Unicode code points."""

    start: int
    end: int
    text: str


class AppObject(Record):
    """Something that a result held, and that has a page in the app."""

    names: tuple[str, ...]
    """How people name it, such as `#12` and its title."""
    url: str
    title: str | None = None


class Link(Record):
    span: Span
    kind: str
    """`page`, `sheet`, `book`, `chapter`, `section`, `table`, `figure` or `object`.

    More may be added.
    """
    target: str
    """The URL."""
    title: str | None = None
    exact: bool = True
    """False if the target is the nearest listed ancestor of what was cited."""
    by: Literal["rule", "model"] = "rule"


class Unresolved(Record):
    span: Span
    kind: str
    reason: Literal["not_found", "unavailable"]
    """`not_found`: it cites our own plan or books, which lack it. `unavailable`: not checked."""


class Decoration(Record):
    markdown: str
    links: tuple[Link, ...] = ()
    unresolved: tuple[Unresolved, ...] = ()
    skipped: str | None = None
    """Why the answer was left undecorated, if it was."""
    duration_ms: float = 0
    usage: Usage | None = None
    """None if no model was asked."""
