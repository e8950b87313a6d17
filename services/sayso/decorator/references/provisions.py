"""Books, and their chapters, sections, tables and figures."""

from collections.abc import Iterator, Sequence

from sayso.decorator.books import BookIndex, series
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.references import bare_numbers, citations, other_numbering, works
from sayso.decorator.references.attribution import Attribution, attribute
from sayso.decorator.references.reference import Outcome, Reference, Scope, Work
from sayso.decorator.targets import Target


def find(passages: Sequence[Passage], scope: Scope) -> Iterator[Reference]:
    if not scope.catalog.entries:
        return
    for passage, named, earlier in works.follow(passages, scope.catalog):
        text = passage.text
        cited = _outside(named, list(citations.find(text)))
        if not cited and not named:
            continue
        cited_works = set()
        for attribution in attribute(text, cited, named, earlier, scope.catalog):
            references = list(_references(passage, attribution, scope))
            is_linked = any(isinstance(found.outcome, Target) for found in references)
            work = attribution.work
            if work and attribution.is_explicit and (is_linked or work.book is None):
                cited_works.add(work.start)
            yield from references
        for work in named:
            if work.book and work.name and work.start not in cited_works:
                yield Reference(passage, work.name, "book", scope.targets.book(work.book.book))
            elif work.name or work.family != "ours":
                yield Reference(passage, (work.start, work.end), "book", "foreign")


def _outside(named: list[Work], found: list[citations.Citation]) -> list[citations.Citation]:
    """The 2022 of "2022 CBC" and the 101 of "NFPA 101" are no sections."""
    inside = {offset for work in named for offset in range(work.start, work.end)}
    cited = []
    for citation in found:
        items = [item for item in citation.items if item.start not in inside]
        if items == citation.items:
            cited.append(citation)
        elif items and items[0] is citation.items[0]:
            cited.append(citation._replace(items=items, end=items[-1].end))
        elif items:
            cited.append(citation._replace(items=items, start=items[0].start))
    return cited


def _references(passage: Passage, attribution: Attribution, scope: Scope) -> Iterator[Reference]:
    citation, work = attribution.citation, attribution.work
    book = work.book if work else scope.catalog.default
    if not citation.has_keyword and not (
        book and bare_numbers.is_cited(passage, citation, book, attribution.is_explicit)
    ):
        return
    kind = "chapter" if citation.kind == "appendix" else citation.kind
    for item in citation.items:
        outcome: Outcome
        if book is None:
            outcome = "foreign" if work else "unavailable"
        elif other_numbering.rules_out(passage.text, attribution, item, book):
            outcome = "foreign"
        elif kind == "chapter":
            chapter = book.chapters.get(item.number)
            outcome = scope.targets.chapter(book.book, chapter) if chapter else "not_found"
        else:
            outcome = _section(item.number, book, scope)
        start = citation.start if item is citation.items[0] else item.start
        yield Reference(passage, (start, item.end), kind, outcome, (item.start, item.end))


def _section(number: str, book: BookIndex, scope: Scope) -> Outcome:
    if nearest := book.nearest(number):
        return scope.targets.section(book.book, *nearest, exact=number in book.sections)
    cannot_tell = book.omits_sections_of(number) or series(number) not in book.series
    return "unavailable" if cannot_tell else "not_found"
