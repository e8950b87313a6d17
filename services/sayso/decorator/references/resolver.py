"""Runs every kind of reference over an answer, and writes the result."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from sayso.contracts.links import Decoration, Link, Span, Unresolved
from sayso.decorator.markdown.document import Document
from sayso.decorator.markdown.insertion import Insertion, destination, harmless, insert
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.objects import finder
from sayso.decorator.references import current_page, pages, provisions, sheet_titles, sheets
from sayso.decorator.references.reference import Finder, Reference, Scope
from sayso.decorator.targets import Target

FINDERS: tuple[Finder, ...] = (
    lambda passages, scope: finder.find(passages, scope.objects),
    current_page.find,
    pages.find,
    sheets.find,
    provisions.find,
    sheet_titles.find,
)
"""Where two claim the same words, the earlier one has them."""


class Claims:
    """The references of one answer. No two overlap."""

    def __init__(self) -> None:
        self.references: dict[Passage, list[Reference]] = defaultdict(list)
        self._taken: dict[Passage, set[int]] = defaultdict(set)
        """The offsets of the characters that are claimed."""

    def is_free(self, passage: Passage, span: tuple[int, int]) -> bool:
        return self._taken[passage].isdisjoint(range(*span))

    def add(self, references: Iterable[Reference]) -> None:
        for reference in references:
            if self.is_free(reference.passage, reference.span):
                self._taken[reference.passage].update(range(*reference.span))
                self.references[reference.passage].append(reference)


def resolve(document: Document, scope: Scope, finders: Sequence[Finder] = FINDERS) -> Claims:
    claims = Claims()
    for find in finders:
        claims.add(found for found in find(document.passages, scope) if found.outcome != "doubtful")
    return claims


def write(document: Document, claims: Claims) -> Decoration:
    links, unresolved = [], []
    for passage in document.passages:
        if not (references := claims.references.get(passage)):
            continue
        wanted: dict[Insertion, Link] = {}
        for reference in sorted(references, key=attrgetter("span")):
            kind, outcome = reference.kind, reference.outcome
            if outcome in ("foreign", "doubtful") or not (place := _place(reference)):
                continue
            start, end = passage.in_answer(place[0]), passage.in_answer(place[1] - 1) + 1
            span = Span(start=start, end=end, text=document.markdown[start:end])
            if not isinstance(outcome, Target):
                unresolved.append(Unresolved(span=span, kind=kind, reason=outcome))
            elif url := destination(outcome.url):
                wanted[Insertion(*place, url)] = Link(
                    span=span,
                    kind=kind,
                    target=url,
                    title=outcome.title,
                    exact=outcome.exact,
                    by=reference.by,
                )
        links += [wanted[kept] for kept in harmless(passage, list(wanted), document.definitions)]
    insertions = (Insertion(link.span.start, link.span.end, link.target) for link in links)
    return Decoration(
        markdown=insert(document.markdown, insertions),
        links=tuple(links),
        unresolved=tuple(unresolved),
    )


def _place(reference: Reference) -> tuple[int, int] | None:
    passage = reference.passage
    locate = passage.locate_whole if reference.is_whole_name else passage.locate
    return locate(*reference.span) or (locate(*reference.core) if reference.core else None)
