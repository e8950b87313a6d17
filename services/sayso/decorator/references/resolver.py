"""Settles which of the references that were found has which words, and writes the result."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from operator import attrgetter

from sayso.contracts.links import Decoration, Link, Span, Unresolved
from sayso.decorator.markdown.document import Document
from sayso.decorator.markdown.insertion import Insertion, destination, harmless, insert
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.references.reference import Reference
from sayso.decorator.targets import Target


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


def resolve(by_kind: Iterable[Iterable[Reference]]) -> Claims:
    """Where two of one kind overlap, the first has the words. Between kinds, the longer has."""
    contenders: list[Reference] = []
    for references in by_kind:
        own = Claims()
        own.add(found for found in references if found.outcome != "doubtful")
        contenders += chain.from_iterable(own.references.values())
    claims = Claims()
    claims.add(sorted(contenders, key=lambda found: found.span[0] - found.span[1]))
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
