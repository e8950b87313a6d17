"""Reads lists of sheet ids as they are written, before anyone asks whether they are sheets."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sayso.decorator.grammar.words import Words
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import Page, sheet_key
from sayso.decorator.references.reference import Scope

# Real sets follow no standard (CS, AIA.1, A-0.5a), so an id is read by its characters.
_POSSIBLE_ID = re.compile(
    r"""
    (?<![\w$]) (?=\w)
    (?: (?<!\w\.) | (?<=(?i:sht|dwg)\.) )       # After a dot only in "Sht.A2.0"
    (?! (?i:sht|dwg)\. )
    (?! [A-Z]?[a-z]{3,}+ (?![.-]?\d|\w) )       # Not a word of prose
    [A-Za-z0-9]++ (?:[._-][A-Za-z0-9]++){0,6}+ (?!\w)
    """,
    re.VERBOSE,
)
USUAL_ID = re.compile(
    r"""
    [A-Za-z]{1,4} [.-]?              # The discipline
    \d{1,4} (?:[.-]\d{1,3}){0,2}     # The number
    [A-Za-z]?                        # The part of a split sheet
    """,
    re.VERBOSE,
)
_DETAIL_MARK = re.compile(r"[A-Z]?\d\d?[A-Z]?|[A-Z]", re.IGNORECASE)


class Id(NamedTuple):
    words: Words
    is_listed: bool
    """In the plan's index."""


@dataclass
class IdList:
    """What stands before or after a list speaks for all of it: "Groups S-1 and S-2"."""

    passage: Passage
    scope: Scope
    ids: list[Id]

    @cached_property
    def words(self) -> Words:
        return self.ids[0].words.through(self.ids[-1].words)

    @cached_property
    def listed(self) -> list[str]:
        return [found.words.text for found in self.ids if found.is_listed]

    @cached_property
    def keyword(self) -> Words | None:
        return self.words.preceded_by("<sheet-keyword>")

    @cached_property
    def detail(self) -> Words | None:
        """The "5/" of "5/A-501", with any word such as "Detail" before it."""
        mark = self.words.preceded_by("<word> /")
        if mark is None or mark.character_before in (".", "/", "-"):
            return None
        if not _DETAIL_MARK.fullmatch(mark.text[:-1].strip()):
            return None
        return (mark.preceded_by("<view>") or mark).through(mark)

    @cached_property
    def is_cited(self) -> bool:
        """Whether a word says that these are sheets, so that one the plan lacks is reported."""
        return bool(self.keyword or (self.detail and self.detail.starts_with("<view>")))

    def page(self, found: Id) -> Page | None:
        plan = self.scope.plan
        return plan.sheet(found.words.text, self.scope.context.file) if plan else None


def lists_in(passage: Passage, scope: Scope) -> Iterator[IdList]:
    ids: list[Id] = []
    for found in _ids(passage.words, scope.plan.sheets if scope.plan else {}):
        if ids and not ids[-1].words.gap_to(found.words).reads("<between-ids>"):
            yield IdList(passage, scope, ids)
            ids = []
        ids.append(found)
    if ids:
        yield IdList(passage, scope, ids)


def _ids(text: Words, index: Container[str]) -> Iterator[Id]:
    """Whatever is in the index, or is shaped like a sheet id."""
    taken = 0
    for match in _POSSIBLE_ID.finditer(text.text):
        name, (start, end) = match[0], match.span()
        if start < taken:
            continue
        if name.isalpha() and name.isupper() and (spaced := _spaced(text.at(start, end), index)):
            taken = spaced.end
            yield Id(spaced, True)
        elif sheet_key(name) in index:
            if not (name.islower() and text.at(start, end).reads("<function-word>|it")):
                yield Id(text.at(start, end), True)
        elif ends := _range(name, index):
            yield Id(text.at(start, start + len(ends[0])), sheet_key(ends[0]) in index)
            yield Id(text.at(end - len(ends[1]), end), sheet_key(ends[1]) in index)
        elif USUAL_ID.fullmatch(name):
            yield Id(text.at(start, end), False)


def _spaced(letters: Words, index: Container[str]) -> Words | None:
    """After a keyword, "A 2.0" and "A - 501" are ids too."""
    number = letters.followed_by("[<dash>] <number>")
    if number and letters.preceded_by("<sheet-keyword>"):
        whole = letters.through(number)
        return whole if sheet_key(whole.text) in index else None
    return None


def _range(name: str, index: Container[str]) -> tuple[str, str] | None:
    """`A2.1-A2.3` is two ids, though an id can hold hyphens too."""
    parts = name.split("-")
    for cut in range(1, len(parts)):
        ends = "-".join(parts[:cut]), "-".join(parts[cut:])
        if all(USUAL_ID.fullmatch(end) or sheet_key(end) in index for end in ends):
            return ends
    return None
