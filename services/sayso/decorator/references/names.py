"""Finds every name of a work in a passage, each taken by itself."""

import re
from functools import lru_cache
from typing import NamedTuple

from sayso.decorator.books import Catalog
from sayso.decorator.references import editions, other_works
from sayso.decorator.references.reference import Work
from sayso.decorator.references.scanning import at_words, before, ending, folded, mentions, words
from sayso.decorator.references.wording import is_about_tax

_SPELLINGS = {
    "california": r"(?:California(?:'s)?|Calif\.?|Cal\.?|CA)(?:\sState)?",
    "international": r"(?:International|Int'?l\.?)",
    "building": r"(?:Building|Bldg\.?)",
}
# Only a year or a section may touch a name, so that "9f3cbc" and "aes-256-cbc" hold none.
_NAME_STARTS = r"(?:\b(?<![a-z]\.)(?<!\w-(?=(?-i:[a-z])))|(?<=\b20\d\d))"
_NAME_ENDS = r"(?=(?!\w)|20\d\d\b|\d{3,4}\.\d)"
_ALIASES = {"California Building Code": r"(?:CCR,?\s)?Title\s24,?\sPart\s2(?!\.?\d)"}
_BARE_EDITION = words(
    rf"\b(?P<year>{editions.YEAR})(?:\s(?:edition|version|code)\b(?!\sof\s)|(?<=\A\d{{4}})\Z)"
)
"""A year that is the whole passage heads a column, in a table that compares editions."""
_UNLISTED_EDITION = re.compile(
    r"(?:\b(?=\w)(?:(?!The|This|Current|Latest)[A-Z][a-z]+(?:'s)?|city's|local|previous|prior|earlier|"
    r"older|old|next|future)\s(?:amended\s)?(?:edition|version)s?\sof\sthe"
    r"|\b(?:City|County)(?:\sof(?:\s[A-Z][a-z]+){1,3})?(?:'s)?|[a-z]-amended"
    r"|\b(?:previous|prior|old|older|former))\s(?:\d{4}\s)?\Z"
)
_ANOTHER_THING = words(
    r"\s(?:commentary|handbook|totes?|containers?|tanks?|news|radio|channel|server|test)\b"
    r"|,?\s(?!current|latest|\w+(?:st|nd|rd|th)\s)(?-i:(?:[A-Z][A-Za-z]+\s){1,2}Edition)"
)
_TAX_SECTION = words(r"\s(?:section\s|sec\.\s|§\s?)?(?!19|20)\d{2,4}[A-Z]?(?!\.?\d)")
_SOMEONE_ELSES = ending(r"\b(?:their|its|another|old|older|previous|prior|\w+'s)\s")


def find(text: str, catalog: Catalog) -> list[Work]:
    """In order, and the longest first where two start together. No `book` is chosen yet."""
    names = _compiled(catalog.names)
    works = []
    if mentions(_undotted(text), names.hints):
        for match in names.pattern.finditer(text):
            works.append(_ours(match, names.titles[(match.lastindex or 1) - 1]))
    if others := list(other_works.find(text)):
        inside = {offset for work in works for offset in range(work.start, work.end)}
        works += [
            _other(text, w, catalog) for w in others if inside.isdisjoint(range(w.start, w.end))
        ]
    for match in at_words(text, ("19", "20"), _BARE_EDITION):
        works.append(Work(*match.span(), "ours", year=int(match["year"])))
    works.sort(key=lambda work: (work.start, -work.end))
    return works


class _Names(NamedTuple):
    titles: list[str]
    hints: set[str]
    """Every name holds one of these, once it is `_undotted`."""
    pattern: re.Pattern[str]
    """One group for each title."""


@lru_cache(maxsize=64)
def _compiled(books: tuple[tuple[str, tuple[str, ...]], ...]) -> _Names:
    groups, hints = [], ["Title"]  # As in the alias "Title 24, Part 2".
    for title, abbreviations in books:
        names = [r"\s".join(_SPELLINGS.get(w.lower(), re.escape(w)) for w in title.split())]
        names += [r"\.?".join(map(re.escape, a)) + r"(?:(?<=\.\w)\.)?" for a in abbreviations]
        names += [_ALIASES[title]] if title in _ALIASES else []
        groups.append(f"({'|'.join(names)})")
        fixed = [word for word in title.split() if word.lower() not in _SPELLINGS]
        hints += [fixed[-1] if fixed else "", *abbreviations]
    initials = "T" + "".join(name[0] for title, others in books for name in (title, *others))
    any_name = "|".join(groups) or "(?!)"
    return _Names(
        [title for title, _ in books],
        set(map(_undotted, hints)),
        words(rf"(?=[{re.escape(initials)}]){_NAME_STARTS}(?:{any_name}){_NAME_ENDS}"),
    )


def _undotted(text: str) -> str:
    return folded(text).replace(".", "").casefold()


def _ours(match: re.Match[str], title: str) -> Work:
    text, (start, end) = match.string, match.span()
    is_tax_code = match[0].replace(".", "").upper() == "IRC" and (
        _TAX_SECTION.match(text, end) or is_about_tax(text, start)
    )
    if is_tax_code or _ANOTHER_THING.match(text, end) or before(_UNLISTED_EDITION, text, start):
        return Work(start, end, "code")
    dated = editions.around(text, start, end)
    name = (dated.start, dated.name_end)
    return Work(dated.start, dated.end, "ours", title, dated.year, name=name)


def _other(text: str, work: Work, catalog: Catalog) -> Work:
    """A plain "building code" is one of ours, where "the Seattle Building Code" is not."""
    name = " ".join(text[work.start : work.end].lower().split())
    title = next(
        (e.book.title for e in catalog.books if e.book.title.lower().endswith(f" {name}")), None
    )
    dated = editions.around(text, work.start, work.end)
    if title and " " in name and not before(_SOMEONE_ELSES, text, work.start):
        return Work(dated.start, dated.end, "ours", title, dated.year)
    return Work(dated.start, dated.name_end, work.family, year=dated.year)
