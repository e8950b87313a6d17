"""Decides which work each citation is from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayso.decorator.books import Catalog, series
from sayso.decorator.grammar.rules import Rules, Verdict
from sayso.decorator.references import editions, owners
from sayso.decorator.references.citations import Citation, is_long
from sayso.decorator.references.work import UNKNOWN, UNNAMED, Work

_WORKS_REMEMBERED = 8
_LONGEST_ENUMERATION = 200


class Attribution(NamedTuple):
    citation: Citation
    work: Work | None
    """None if no work is named, which leaves the default book."""
    is_explicit: bool
    """The work is named with the citation, not just earlier in the paragraph."""
    rule: str


class Neighbours(NamedTuple):
    """A citation that names no work, and the next one, which has a name after it."""

    citation: Citation
    following: Citation
    work: Work
    is_only_work: bool
    """No other is named earlier."""
    catalog: Catalog


class Unowned(NamedTuple):
    citation: Citation
    named: list[Work]
    """The works named before it that could have its number, the latest last."""
    catalog: Catalog

    @property
    def mark(self) -> str:
        is_a_chapter = self.citation.kind in ("chapter", "appendix")
        return "" if is_a_chapter else series(self.citation.items[0].number)


SHARED = Rules[Neighbours, Work]()
IMPLIED = Rules[Unowned, Work | bool]()


def attribute(
    citations: Sequence[Citation], works: Sequence[Work], earlier: Work | None, catalog: Catalog
) -> Iterator[Attribution]:
    """After a citation of an unknown work, numbers of the same shape are taken to be its too.

    That lasts until another work is named.
    """
    unknown: dict[tuple[str, bool, str], int] = {}
    for found in reversed(list(_each_alone(citations, works, earlier, catalog))):
        citation, number = found.citation, found.citation.items[0].number
        shape = (citation.kind, is_long(number), series(number))
        if found.work is UNKNOWN and citation.has_keyword:
            unknown[shape] = citation.words.start
        elif shape in unknown and not found.is_explicit and _may_own(UNKNOWN, citation):
            passed = bisect_right(works, citation.words.start, key=lambda work: work.start)
            if not passed or works[passed - 1].start < unknown[shape]:
                found = found._replace(work=UNKNOWN, rule="same_unknown_work")
        yield found


def _each_alone(
    citations: Sequence[Citation], works: Sequence[Work], earlier: Work | None, catalog: Catalog
) -> Iterator[Attribution]:
    """Last first, since in "Section 1004 and Table 1004.5 of the IBC" the name reaches back."""
    following: Citation | None = None
    reaching: Work | None = None
    for citation in reversed(citations):
        passed = bisect_right(works, citation.words.start, key=lambda work: work.end)
        coming = bisect_left(works, citation.items[-1].words.end, key=lambda work: work.start)
        recent = works[max(0, passed - _WORKS_REMEMBERED) : passed]
        last_work = recent[-1] if recent else None
        next_work = works[coming] if coming < len(works) else None

        ahead = owners.BEFORE.decide(owners.Before(citation, last_work, catalog))
        behind = owners.AFTER.decide(owners.After(citation, next_work, following, bool(ahead.rule)))
        if reaching and following and not ahead.rule and not behind.rule:
            is_only_work = not recent and not earlier
            behind = SHARED.decide(Neighbours(citation, following, reaching, is_only_work, catalog))
        following, reaching = citation, behind.finding

        owner: Verdict[Work] = behind if behind.rule else ahead
        rule, work = owner.rule, owner.finding
        if work is None or not _may_own(work, citation):
            named = _possible_owners(citation, [earlier, *recent])
            implied = IMPLIED.decide(Unowned(citation, named, catalog))
            rule = implied.rule
            work = implied.finding if isinstance(implied.finding, Work) else None
        yield Attribution(citation, _in_edition(citation, work, catalog), bool(owner.rule), rule)


def _may_own(work: Work, citation: Citation) -> bool:
    """Only a building code has a chapter 7A or 11B, whatever else is named beside it."""
    is_building_code = citation.items[0].words.starts_with("<building-code-chapter>")
    return work.family != "other" or not is_building_code


def _possible_owners(citation: Citation, named: Sequence[Work | None]) -> list[Work]:
    is_of_a_code = citation.words.followed_by("of this|the code")
    return [
        work
        for work in named
        if work and _may_own(work, citation) and not (is_of_a_code and work.family == "other")
    ]


def _in_edition(citation: Citation, work: Work | None, catalog: Catalog) -> Work | None:
    """A year can follow the number: "Section 705.8 (2025)"."""
    tail = citation.words.at(citation.items[-1].words.end, citation.words.end)
    stated = tail.holds("( <year> [ed.|edition] )")
    title = work.title if work else catalog.default_title
    if not stated or not title:
        return work
    year = editions.year_in(stated)
    dated = work or Work(UNNAMED, "ours", title)
    return dated._replace(year=year, book=catalog.edition(title, year))


@SHARED.rule("See Section 1004 and Table 1004.5 of the IBC.")
def chained_to_the_next(pair: Neighbours) -> Work | None:
    """Not in "Section 903.3 or Section R313 of the IRC": one book would not number both ways."""
    first, second = pair.citation.items[0].number, pair.following.items[0].number
    if is_long(first) and is_long(second) and first[0].isalpha() != second[0].isalpha():
        return None
    is_chained = pair.citation.words.gap_to(pair.following.words).reads("<chained>")
    return pair.work if is_chained else None


@SHARED.rule("See Section 1004, the loads in Table 1004.5, all of the IBC.")
def work_ends_the_enumeration(pair: Neighbours) -> Work | None:
    """An edition of the default book owns all that is listed, and so does a name after "all of"."""
    work, rest = pair.work, pair.citation.words.gap_to(pair.work.words)
    if not pair.is_only_work or not 0 < rest.end - rest.start <= _LONGEST_ENUMERATION:
        return None
    is_collective = work.title == pair.catalog.default_title or work.words.preceded_by(
        ", all|both of|in|from|per [the]"
    )
    is_one_list = rest.starts_with("[)] ,|and") and not rest.holds("<ends-enumeration>")
    return work if is_collective and is_one_list else None


@IMPLIED.rule("The IBC applies. See Section 1004.5.")
def last_work_named(unowned: Unowned) -> Work | None:
    """The latest that could have this number: neither the IBC nor the ADA has `R302`."""
    mark = unowned.mark
    for work in reversed(unowned.named):
        has_the_series = mark in work.book.series if work.book else work.family != "other"
        if not mark or has_the_series:
            return work
    return None


@IMPLIED.rule("The guard is too low under R312.1.")
def book_of_its_series(unowned: Unowned) -> Work | None:
    """The default book has no such numbers, and another book of the catalog lists this one."""
    default, index = unowned.catalog.default, unowned.catalog.with_series(unowned.mark)
    if not unowned.mark or default is None or unowned.mark in default.series:
        return None
    if index is None or not index.nearest(unowned.citation.items[0].number):
        return None
    return Work(UNNAMED, "ours", index.book.title, index.book.year, index)


@IMPLIED.rule("The IBC applies. See Section 11B-404.")
def last_book_named(unowned: Unowned) -> Work | None:
    """It lacks such numbers, but the default book was not asked for."""
    return unowned.named[-1] if unowned.named and unowned.named[-1].book else None


@IMPLIED.rule("See Section 1013.4.")
def default_book(unowned: Unowned) -> bool:
    """No work is named."""
    return True
