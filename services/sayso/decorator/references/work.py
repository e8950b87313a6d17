"""A code, a standard, a law or another document, where a passage names it."""

from typing import Literal, NamedTuple

from sayso.decorator.books import BookIndex
from sayso.decorator.grammar.words import Words, tokenised


class Work(NamedTuple):
    words: Words
    """Its name, with any year and subtitle."""
    family: Literal["ours", "code", "other"]
    """`ours` is in the catalog. Another `code` may number its sections just as ours do."""
    title: str | None = None
    """Of the catalog's book, even if the catalog lacks the edition."""
    year: int | None = None
    book: BookIndex | None = None
    name: Words | None = None
    """The words to link. None for a vague name, such as "the building code"."""
    veto: str = ""
    """The veto that found a name of the catalog's to mean something else."""

    @property
    def start(self) -> int:
        return self.words.start

    @property
    def end(self) -> int:
        return self.words.end


UNNAMED = tokenised("")
"""The words of a work that the passage only implies."""

UNKNOWN = Work(UNNAMED, "other")
"""Something is named, such as "the lease" or "Denver", and it is not one of ours."""
