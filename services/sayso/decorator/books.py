"""A code book's table of contents, and the catalog of books that a project may cite."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field

from sayso.contracts.base import Record
from sayso.decorator.plans import Name, Title, title_key


class _Entry(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


def _not_a_float(number: object) -> object:
    if isinstance(number, float):
        raise ValueError("Put it in quotes, since 1013.10 and 1013.1 are the same number")
    return number


class Section(_Entry):
    number: Annotated[Name, BeforeValidator(_not_a_float)]
    title: Title | None = None
    id: str | None = None


class Chapter(_Entry):
    number: Name
    title: Title | None = None
    slug: Name
    sections: tuple[Section, ...] = ()


class Book(_Entry):
    id: Name
    title: Annotated[Title, Field(min_length=1)]
    abbreviations: tuple[Name, ...] = ()
    year: int | None = None
    document_slug: Name
    chapters: tuple[Chapter, ...]

    @property
    def label(self) -> str:
        return f"{self.year} {self.title}" if self.year else self.title


_SERIES = re.compile(r"\d+[A-Z]-|[A-Z]*")
_TOP_LEVEL = re.compile(
    r"""
    (?P<series> \d+[A-Z]- | [A-Z]* )   # 11B-404, R302
    (?P<hundreds> \d{1,2} )            # The chapter, or a division of a prefixed one
    (?P<position> \d\d )
    (?P<suffix> [A-Z]? ) \b            # 701A is in chapter 7A
    """,
    re.VERBOSE,
)


def series(number: str) -> str:
    """What marks a number as one book's: `R` in `R302.1`, `11B-` in `11B-404`, else nothing."""
    return match[0] if (match := _SERIES.match(number)) else ""


class _Run(NamedTuple):
    """Sections that are numbered in a row from 1, such as R301 to R327."""

    series: str
    suffix: str
    hundreds: int

    @property
    def chapter(self) -> str:
        return self.series[:-1] if "-" in self.series else f"{self.hundreds}{self.suffix}"


def _place(number: str) -> tuple[_Run, int] | None:
    if match := _TOP_LEVEL.match(number):
        run = _Run(match["series"], match["suffix"], int(match["hundreds"]))
        return run, int(match["position"])
    return None


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:5] for word in title_key(text)}


_IN_ANY_TITLE = _stems(
    "a an and or of for on in to the where general building construction requirements use"
)


class BookIndex:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.chapters = {chapter.number.upper(): chapter for chapter in book.chapters}
        self.sections = {
            section.number.upper(): (chapter, section)
            for chapter in book.chapters
            for section in chapter.sections
        }
        self.series = set(map(series, self.sections))
        self.main_series = {
            series(number)
            for number, (chapter, _) in self.sections.items()
            if chapter.number[0].isdigit()
        }
        """Without those of appendices, whose `A101` is as likely to be a sheet."""
        self._last_of_run = dict(sorted(filter(None, map(_place, self.sections))))
        titles = [chapter.title for chapter in book.chapters]
        titles += [section.title for _, section in self.sections.values()]
        self.title_words = set(title_key(" ".join(filter(None, titles))))

    def nearest(self, number: str) -> tuple[Chapter, Section] | None:
        """The deepest listed entry that is this number or an ancestor of it."""
        while number and number not in self.sections:
            number = number.rpartition(".")[0]
        return self.sections.get(number)

    def is_about(self, number: str, words: str) -> bool:
        """Whether one of these words is in the title of this entry, or of an entry above it."""
        titles = [self.chapters[number].title] if number in self.chapters else []
        while listed := self.nearest(number):
            chapter, section = listed
            titles += [chapter.title, section.title]
            number = section.number.upper().rpartition(".")[0]
        subject = _stems(" ".join(filter(None, titles))) - _IN_ANY_TITLE
        return not subject.isdisjoint(_stems(words))

    def may_omit_chapter(self, number: str) -> bool:
        """Whether an unlisted chapter would stand in a hole, as 13 does between 12 and 14."""
        last = max((int(listed) for listed in self.chapters if listed.isdecimal()), default=0)
        return number.isdecimal() and 0 < int(number) < last

    def may_omit_section(self, number: str) -> bool:
        """Whether an unlisted section would stand in a hole, as 1010 does between 1009 and 1011."""
        run, position = _place(number) or (None, 0)
        mark = series(number)
        chapter = self.chapters.get(mark) or self.chapters.get(run.chapter if run else "")
        if mark not in self.series or (chapter and not chapter.sections):
            return True
        if run is None or position == 0:
            return False
        if run in self._last_of_run:
            return position < self._last_of_run[run]
        is_passed_over = any(other[:2] == run[:2] and other > run for other in self._last_of_run)
        return is_passed_over or (chapter is None and self.may_omit_chapter(run.chapter))


@dataclass(frozen=True)
class Catalog:
    entries: tuple[BookIndex | None, ...] = ()
    """The default book first. None holds the place of a book that could not be fetched."""

    @property
    def books(self) -> list[BookIndex]:
        return [entry for entry in self.entries if entry]

    @cached_property
    def names(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        """Each title, with the abbreviations of the edition that is listed first."""
        books = {entry.book.title: entry.book.abbreviations for entry in reversed(self.books)}
        return tuple(books.items())

    @property
    def default(self) -> BookIndex | None:
        return self.entries[0] if self.entries else None

    @property
    def default_title(self) -> str | None:
        return self.default.book.title if self.default else None

    def titles_of(self, number: str) -> list[str]:
        """What each book that lists this section calls it."""
        listed = (entry.sections[number][1] for entry in self.books if number in entry.sections)
        return [section.title for section in listed if section.title]

    def with_series(self, mark: str) -> BookIndex | None:
        """The first book that numbers its sections so, as a residential code does with `R`."""
        return next((entry for entry in self.books if mark in entry.main_series), None)

    def by_id(self, book_id: str) -> BookIndex | None:
        return next((entry for entry in self.books if entry.book.id == book_id), None)

    def edition(self, title: str, year: int | None) -> BookIndex | None:
        for entry in self.entries:
            if entry is None and year is None:
                return None  # The missing book may be the first edition of this one.
            if entry and entry.book.title == title and year in (None, entry.book.year):
                return entry
        return None
