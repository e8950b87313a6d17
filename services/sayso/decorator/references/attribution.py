"""Decides which work each citation is from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayso.decorator.books import Catalog, series
from sayso.decorator.references.citations import Citation, is_long
from sayso.decorator.references.owners import UNKNOWN, named_after, named_before
from sayso.decorator.references.reference import Work
from sayso.decorator.references.scanning import before, ending, words
from sayso.decorator.references.wording import AND, CONTRAST, RANGE, SET_OFF_TITLE

_CHAINED = words(
    rf"{AND}|{RANGE}|\s?[,/]?\s?|,?\s(?:of|in)\s(?:(?:division|part)\s\w+\sof\s)?"
    rf"|{SET_OFF_TITLE},\s(?:and\s)?"
)
_ENUMERATION = words(
    rf"\)?(?:,|\sand)\s(?:(?!{CONTRAST}|\b(?:or|now|is|was|bec[ao]mes?|moved?)\b)[^.;]|\.\d){{1,200}}"
)
_ALL_OF = ending(r",\s(?:all|both)\s(?:of|in|from|per)\s(?:the\s)?")
_THE_CODE = words(r"\sof\s(?:this|the)\scode\b")
_BRACKETED_YEAR = re.compile(r"\((19[5-9]\d|20[0-5]\d)(?:\s[Ee]d(?:ition|\.))?\)")
_WORKS_REMEMBERED = 8


class Attribution(NamedTuple):
    citation: Citation
    work: Work | None
    """None if no work is named, which leaves the default book."""
    is_explicit: bool
    """The work is named with the citation, not just earlier in the paragraph."""


def attribute(
    text: str,
    citations: Sequence[Citation],
    works: Sequence[Work],
    earlier: Work | None,
    catalog: Catalog,
) -> Iterator[Attribution]:
    """After a citation of an unknown work, numbers of the same shape are taken to be its too.

    That lasts until another work is named.
    """
    unknown: dict[tuple[str, bool, str], int] = {}
    for found in reversed(list(_each_alone(text, citations, works, earlier, catalog))):
        citation, number = found.citation, found.citation.items[0].number
        shape = (citation.kind, is_long(number), series(number))
        if found.work == UNKNOWN and citation.has_keyword:
            unknown[shape] = citation.start
        elif shape in unknown and not found.is_explicit and _may_own(UNKNOWN, citation):
            passed = bisect_right(works, citation.start, key=lambda work: work.start)
            if not passed or works[passed - 1].start < unknown[shape]:
                found = found._replace(work=UNKNOWN)
        yield found


def _each_alone(
    text: str,
    citations: Sequence[Citation],
    works: Sequence[Work],
    earlier: Work | None,
    catalog: Catalog,
) -> Iterator[Attribution]:
    """Last first, since in "Section 1004 and Table 1004.5 of the IBC" the name reaches back."""
    starts, ends = [work.start for work in works], [work.end for work in works]
    following: Citation | None = None
    reaching: Work | None = None
    for citation in reversed(citations):
        passed = bisect_right(ends, citation.start)
        coming = bisect_left(starts, citation.items[-1].end)
        recent = works[max(0, passed - _WORKS_REMEMBERED) : passed]
        next_work = works[coming] if coming < len(works) else None
        ahead = named_before(text, citation, recent[-1] if recent else None, catalog)
        behind = named_after(text, citation, next_work, following, has_one=ahead is not None)
        if reaching and following and not ahead and not behind:
            is_alone = not recent and not earlier
            is_shared = _is_chained(text, citation, following) or (
                is_alone and _speaks_for_the_sentence(text, citation, reaching, catalog)
            )
            behind = reaching if is_shared else None
        following, reaching = citation, behind
        owner = behind or ahead
        work = owner if owner and _may_own(owner, citation) else None
        work = work or _last_named(text, citation, [earlier, *recent])
        yield Attribution(citation, _in_edition(text, citation, work, catalog), owner is not None)


def _is_chained(text: str, citation: Citation, following: Citation) -> bool:
    """Not in "Section 903.3 or Section R313 of the IRC": one book would not number both ways."""
    first, second = citation.items[0].number, following.items[0].number
    if is_long(first) and is_long(second) and first[0].isalpha() != second[0].isalpha():
        return False
    return bool(_CHAINED.fullmatch(text, citation.end, following.start))


def _speaks_for_the_sentence(text: str, citation: Citation, work: Work, catalog: Catalog) -> bool:
    """Whether a work that ends a list of citations owns them all.

    An edition of the default book does, and so does a name after "all of the".
    """
    is_collective = work.title == catalog.default_title or before(_ALL_OF, text, work.start)
    return bool(is_collective and _ENUMERATION.fullmatch(text, citation.end, work.start))


def _last_named(text: str, citation: Citation, named: Sequence[Work | None]) -> Work | None:
    """The latest work that could have this number: neither the IBC nor the ADA has `R302`."""
    mark = series(citation.items[0].number) if citation.kind not in ("chapter", "appendix") else ""
    is_of_a_code = _THE_CODE.match(text, citation.end)
    works = [
        work
        for work in named
        if work and _may_own(work, citation) and not (is_of_a_code and work.family == "other")
    ]
    for work in reversed(works):
        if not mark or work.family == "code" or (work.family == "ours" and not work.book):
            return work
        if work.book and mark in work.book.series:
            return work
    return works[-1] if works and works[-1].book else None


def _may_own(work: Work, citation: Citation) -> bool:
    """Only a building code has a chapter 7A or 11B, whatever else is named beside it."""
    return work.family != "other" or not citation.items[0].number.startswith(("7A", "11A", "11B"))


def _in_edition(text: str, citation: Citation, work: Work | None, catalog: Catalog) -> Work | None:
    """A year can follow the number: "Section 705.8 (2025)"."""
    stated = _BRACKETED_YEAR.search(text, citation.items[-1].end, citation.end)
    title = work.title if work else catalog.default_title
    if not stated or not title:
        return work
    year = int(stated[1])
    return (work or Work(0, 0, "ours", title))._replace(
        year=year, book=catalog.edition(title, year)
    )
