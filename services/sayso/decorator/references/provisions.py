"""Books, and their chapters, sections, tables and figures.

`citations` reads the numbers, `works` the names, and `attribution` gives each number its work.
Then `bare_numbers` and `other_numbering` may veto it, and it is looked up in the book.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayso.decorator.books import BookIndex
from sayso.decorator.grammar.rules import Rules, Verdict, together
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import sheet_key
from sayso.decorator.references import bare_numbers, citations, other_numbering, works
from sayso.decorator.references.attribution import Attribution, attribute
from sayso.decorator.references.citations import Citation, Item
from sayso.decorator.references.reference import Outcome, Reference, Scope
from sayso.decorator.references.work import Work
from sayso.decorator.targets import Target


class Name(NamedTuple):
    work: Work
    is_cited: bool
    """A number stands with it, which is linked or is of an edition that the catalog lacks."""


NAMES = Rules[Name, object]()


def find(passages: Sequence[Passage], scope: Scope) -> Iterator[Reference]:
    if not scope.catalog.entries:
        return
    for passage, named, earlier in works.follow(passages, scope.catalog):
        cited = _outside(named, list(citations.find(passage.words)))
        cited_works = set()
        for attribution in attribute(cited, named, earlier, scope.catalog):
            references = list(_references(passage, attribution, scope))
            is_linked = any(isinstance(found.outcome, Target) for found in references)
            work = attribution.work
            if work and attribution.is_explicit and (is_linked or work.book is None):
                cited_works.add(work.words)
            yield from references
        for work in named:
            verdict = NAMES.decide(Name(work, work.words in cited_works))
            rule = work.veto or verdict.rule
            if work.book and work.name and not verdict.veto:
                target = scope.targets.book(work.book.book)
                yield Reference(passage, work.name.span, "book", target, rule=rule)
            elif verdict.veto:
                yield Reference(passage, work.words.span, "book", verdict.veto, rule=rule)


def _outside(named: list[Work], found: list[Citation]) -> list[Citation]:
    """The 2022 of "2022 CBC" and the 101 of "NFPA 101" are no sections."""
    inside = {offset for work in named for offset in range(work.start, work.end)}
    cited = []
    for citation in found:
        items = [item for item in citation.items if item.words.start not in inside]
        words = citation.words
        if items and items[0] is not citation.items[0]:
            words = items[0].words.through(words)
        elif items and items != citation.items:
            words = words.through(items[-1].words)
        if items:
            cited.append(citation._replace(items=items, words=words))
    return cited


def _references(passage: Passage, attribution: Attribution, scope: Scope) -> Iterator[Reference]:
    citation, work = attribution.citation, attribution.work
    kind = "chapter" if citation.kind == "appendix" else citation.kind
    book = work.book if work else scope.catalog.default
    bare: Verdict[object] = Verdict()
    if book and not citation.has_keyword:
        bare = bare_numbers.RULES.decide(
            bare_numbers.Bare(passage, attribution, book, scope.catalog)
        )
    whole = bare
    if book and not bare.veto:
        first = other_numbering.Cited(citation.items[0], attribution, book)
        whole = other_numbering.CITATION_VETOES.decide(first)
    for item in citation.items:
        outcome: Outcome
        if book is None:
            outcome = "foreign" if work else "unavailable"
            if not citation.has_keyword:
                outcome = "doubtful"  # It may be no citation at all.
            rule = together(attribution.rule, "not_in_the_catalog" if work else "book_not_fetched")
        elif whole.veto:
            outcome, rule = whole.veto, whole.rule
        else:
            outcome, rule = _in_book(item, attribution, book, scope)
            rule = rule if outcome == "foreign" else together(bare.rule, attribution.rule, rule)
        if not isinstance(outcome, Target) and _is_a_sheet_id(item, scope):
            outcome = "doubtful"  # Leaves "wall sections A5.1" to the plan's rules.
        words = citation.words.through(item.words) if item is citation.items[0] else item.words
        yield Reference(passage, words.span, kind, outcome, item.words.span, rule=rule)


def _is_a_sheet_id(item: Item, scope: Scope) -> bool:
    is_listed = scope.plan is not None and sheet_key(item.number) in scope.plan.sheets
    return is_listed and item.number[0].isalpha()


def _in_book(
    item: Item, attribution: Attribution, book: BookIndex, scope: Scope
) -> tuple[Outcome, str]:
    """With the name of what stopped the link, if something did."""
    number = item.number
    verdict = other_numbering.NUMBER_VETOES.decide(other_numbering.Cited(item, attribution, book))
    if verdict.veto:
        return verdict.veto, verdict.rule
    if attribution.citation.kind in ("chapter", "appendix"):
        if chapter := book.chapters.get(number):
            return scope.targets.chapter(book.book, chapter), ""
        is_in_a_hole = book.may_omit_chapter(number)
    else:
        if nearest := book.nearest(number):
            return scope.targets.section(book.book, *nearest, exact=number in book.sections), ""
        is_in_a_hole = book.may_omit_section(number)
    return ("unavailable", "hole_in_the_contents") if is_in_a_hole else ("not_found", "")


@NAMES.veto("foreign", "Sprinklers follow NFPA 13.")
def another_work(name: Name) -> bool:
    """The catalog has no book of that name."""
    return name.work.family != "ours"


@NAMES.veto("doubtful", "The building code allows it.")
def vague_name(name: Name) -> bool:
    """It can own a number, but is no link itself."""
    return name.work.name is None


@NAMES.veto("foreign", "It was built to the 2016 CBC.")
def edition_not_in_the_catalog(name: Name) -> bool:
    """Editions renumber, so no other one will do."""
    return name.work.book is None


@NAMES.veto("foreign", "See CBC Section 1013.4.")
def part_of_a_citation(name: Name) -> bool:
    """Only the number is linked."""
    return name.is_cited


@NAMES.rule("The design meets the CBC.")
def book_name(name: Name) -> bool:
    """A title or an abbreviation that the catalog lists."""
    return True
