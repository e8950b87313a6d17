"""A project's plan: its pages, and the sheets that they show."""

import re
from collections import defaultdict
from typing import Annotated
from unicodedata import normalize

from pydantic import AfterValidator, ConfigDict, Field

from sayso.contracts.base import Record
from sayso.decorator.grammar.tokens import TOKEN
from sayso.decorator.grammar.words import Words

Name = Annotated[str, Field(min_length=1)]
Title = Annotated[str, AfterValidator(lambda title: normalize("NFC", title))]
"""macOS can save `é` as two characters, which would match no title in an answer."""


class Page(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    file_id: Name
    page_number: int = Field(ge=1)
    sheet_id: str | None = None
    title: Title | None = None

    @property
    def label(self) -> str:
        sheet = " ".join(filter(None, (self.sheet_id, self.title)))
        return sheet or f"File {self.file_id}, page {self.page_number}"


class Plan(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Name
    pages: tuple[Page, ...]
    books: tuple[Name, ...] = ()
    """The ids of this plan's books, which replace those in SAYSO_BOOKS."""


_LONGEST_TITLE = 120
_IGNORED_IN_IDS = re.compile("[-‐‑– \n]")


def sheet_key(sheet_id: str) -> str:
    """One set writes both `S1.1` and `S-1.1`, but `E10` is not `E1.0`."""
    return _IGNORED_IN_IDS.sub("", sheet_id).upper()


def title_key(title: str) -> tuple[str, ...]:
    return tuple(word for word in TOKEN.findall(title.lower()) if word[0].isalnum() or word == "&")


def is_followed_by_title(words: Words, title: str | None) -> bool:
    key = title_key(title or "")
    return bool(key) and title_key(words.after(_LONGEST_TITLE).text)[: len(key)] == key


def is_preceded_by_title(words: Words, title: str | None) -> bool:
    key = title_key(title or "")
    return bool(key) and title_key(words.before(_LONGEST_TITLE).text)[-len(key) :] == key


class PlanIndex:
    def __init__(self, plan: Plan) -> None:
        self.id = plan.id
        self.books = plan.books
        self.pages = {(page.file_id, page.page_number): page for page in plan.pages}
        self.files = {page.file_id.lower(): page.file_id for page in plan.pages}
        sheets, titles = defaultdict(list), defaultdict(list)
        for page in self.pages.values():
            if page.sheet_id:
                sheets[sheet_key(page.sheet_id)].append(page)
            if words := title_key(page.title or ""):
                titles[words].append(page)
        self.sheets = dict(sheets)
        self.titles = dict(titles)
        self.title_openings = {words[:n] for words in titles for n in range(1, len(words) + 1)}
        self.title_first_words = frozenset(words[0] for words in titles)
        self.title_words = {word for words in titles for word in words}

    def sheet(self, sheet_id: str, current_file: str | None) -> Page | None:
        """If several pages match, prefer the exact spelling, and then the current file."""
        pages = self.sheets.get(sheet_key(sheet_id), [])
        if len(pages) > 1:
            pages = [page for page in pages if page.sheet_id == sheet_id.upper()] or pages
        if len(pages) > 1:
            pages = [page for page in pages if page.file_id == current_file]
        return pages[0] if len(pages) == 1 else None
