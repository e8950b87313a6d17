"""Finds every name of a work in a passage, each taken by itself."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sayso.decorator.books import Catalog
from sayso.decorator.grammar.lists import LISTS
from sayso.decorator.grammar.phrases import literally
from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.words import Words
from sayso.decorator.references import editions, other_works
from sayso.decorator.references.wording import is_about_tax
from sayso.decorator.references.work import Work

_TAX_SECTION = re.compile(r"(?!19|20)\d{2,4}[A-Z]?(?!\w|\.\d)")

VETOES = Rules[Words, object]()
"""On a name that is spelled as one of the catalog's is."""


def find(text: Words, catalog: Catalog) -> list[Work]:
    """In order, and the longest first where two start together. No `book` is chosen yet."""
    works = list(_of_the_catalog(text, catalog))
    inside = {offset for work in works for offset in range(work.start, work.end)}
    for other in other_works.find(text):
        if inside.isdisjoint(range(other.start, other.end)):
            works.append(_as_short_title(other, catalog))
    works += _bare_editions(text)
    return sorted(works, key=lambda work: (work.start, -work.end))


def _of_the_catalog(text: Words, catalog: Catalog) -> Iterator[Work]:
    for title, abbreviations in catalog.names:
        for name in filter(_stands_alone, text.find(*_phrases(title, abbreviations))):
            if veto := VETOES.decide(name).rule:
                yield Work(name, "code", veto=veto)
            else:
                dated = editions.around(name)
                yield Work(dated.whole, "ours", title, dated.year, name=dated.name)


@lru_cache(maxsize=256)
def _phrases(title: str, abbreviations: tuple[str, ...]) -> tuple[str, ...]:
    """The title in its usual spellings, any alias, and each abbreviation with and without dots."""
    words = literally(title).split()
    spelled = [f"<spellings-of-{w}>" if f"spellings-of-{w}" in LISTS else w for w in words]
    dotted = [f"{literally('.'.join(short))} [.]" for short in abbreviations if short.isalpha()]
    aliases = LISTS.get(f"aliases-of-{'-'.join(words)}", [])
    return " ".join(spelled), *aliases, *map(literally, abbreviations), *dotted


def _stands_alone(name: Words) -> bool:
    """Only a year or a section may touch a name, so "cbc3f9" and "aes-256-cbc" hold none."""
    if name.character_after.isdigit() and not name.followed_by("<year>|<dotted>"):
        return False
    if name.character_before == ".":
        return not name.before(2).text[0].isalpha()
    return not (name.text[0].islower() and name.preceded_by("<word> -"))


def _as_short_title(work: Work, catalog: Catalog) -> Work:
    """A plain "building code" is one of ours, where "the Seattle Building Code" is not."""
    name = " ".join(work.words.text.lower().split())
    titles = (entry.book.title for entry in catalog.books)
    title = next((title for title in titles if title.lower().endswith(f" {name}")), None)
    dated = editions.around(work.words)
    if title and " " in name and not work.words.preceded_by("<someone-elses>"):
        return Work(dated.whole, "ours", title, dated.year)
    return Work(dated.name, work.family, year=dated.year)


def _bare_editions(text: Words) -> Iterator[Work]:
    """ "The 2025 edition", or a year that heads a column in a table that compares editions."""
    if text.reads("<year>"):
        yield Work(text, "ours", year=editions.year_in(text))
    for edition in text.find("<year> edition|version|code"):
        if not edition.followed_by("of"):
            yield Work(edition, "ours", year=editions.year_in(edition))


@VETOES.veto("foreign", "The exchange falls under IRC Section 1031.")
def internal_revenue_code(name: Words) -> bool:
    """Its sections have no letter and no dot."""
    if not name.reads("<tax-code>"):
        return False
    keyword = name.followed_by("section|sec.|§") or name
    return bool(keyword.match_next(_TAX_SECTION)) or is_about_tax(name)


@VETOES.veto("foreign", "Store the IBC totes outside.")
def another_sense_of_the_name(name: Words) -> Words | None:
    """The next word makes it a container, a broadcaster or a book about the code."""
    return name.followed_by("<after-another-thing>")


@VETOES.veto("foreign", "Use the IBC, New Jersey Edition.")
def local_or_former_edition(name: Words) -> bool:
    """A place's own edition, or an earlier one, may be numbered differently."""
    before = name.preceded_by("<unlisted-edition> [<four-digits>]")
    after = name.followed_by("[,] <title-case>|<capitals>{1,2} Edition")
    return any(
        edition and not edition.starts_with("[,] <not-a-place-name>") for edition in (before, after)
    )
