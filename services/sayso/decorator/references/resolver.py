"""Settles which of the references that were found has which words, and writes the result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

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
        self.refused: list[Reference] = []
        """The candidates that claim no words."""
        self._taken: dict[Passage, set[int]] = defaultdict(set)
        """The offsets of the characters that are claimed."""

    def is_free(self, passage: Passage, span: tuple[int, int]) -> bool:
        return self._taken[passage].isdisjoint(range(*span))

    def add(self, references: Iterable[Reference]) -> None:
        for reference in references:
            if reference.outcome == "doubtful":
                self.refused.append(reference)
            elif not self.is_free(reference.passage, reference.span):
                self.refused.append(_vetoed(reference, "words_already_taken"))
            else:
                self._taken[reference.passage].update(range(*reference.span))
                self.references[reference.passage].append(reference)


def resolve(by_kind: Iterable[Iterable[Reference]]) -> Claims:
    """Where two of one kind overlap, the first has the words. Between kinds, the longer has."""
    claims = Claims()
    contenders: list[Reference] = []
    for references in by_kind:
        own = Claims()
        own.add(references)
        claims.refused += own.refused
        contenders += chain.from_iterable(own.references.values())
    claims.add(sorted(contenders, key=_precedence))
    return claims


def _precedence(reference: Reference) -> tuple[int, bool]:
    """On the same words a veto yields: "T24" is no book of ours, but may well be a sheet."""
    return reference.span[0] - reference.span[1], reference.outcome == "foreign"


class Decision(NamedTuple):
    """What became of one candidate in the end."""

    reference: Reference
    span: Span | None = None
    """Its place in the answer, if it is linked or reported."""


def decide(document: Document, claims: Claims) -> list[Decision]:
    """Every candidate, in the order of the text. A link that would change markup is vetoed."""
    decisions: dict[Passage, list[Decision]] = {passage: [] for passage in document.passages}
    for reference in claims.refused:
        decisions[reference.passage].append(Decision(reference))
    for passage, references in claims.references.items():
        decisions[passage] += _placed(document, passage, references)
    return [
        decision
        for of_passage in decisions.values()
        for decision in sorted(of_passage, key=lambda decision: decision.reference.span)
    ]


def _placed(
    document: Document, passage: Passage, references: Iterable[Reference]
) -> Iterator[Decision]:
    wanted: dict[Insertion, Decision] = {}
    for reference in sorted(references, key=attrgetter("span")):
        outcome = reference.outcome
        if outcome == "foreign":
            yield Decision(reference)
        elif not (place := _place(reference)):
            yield Decision(_vetoed(reference, "inside_markup"))
        elif not isinstance(outcome, Target):
            yield Decision(reference, _in_answer(document, passage, place))
        elif url := destination(outcome.url):
            link = reference._replace(outcome=outcome._replace(url=url))
            wanted[Insertion(*place, url)] = Decision(link, _in_answer(document, passage, place))
        else:
            yield Decision(_vetoed(reference, "unusable_url"))
    kept = set(harmless(passage, list(wanted), document.definitions))
    for insertion, decision in wanted.items():
        is_kept = insertion in kept
        yield decision if is_kept else Decision(_vetoed(decision.reference, "would_change_markup"))


def write(document: Document, decisions: Iterable[Decision]) -> Decoration:
    links, unresolved = [], []
    for reference, span in decisions:
        kind, outcome, by = reference.kind, reference.outcome, reference.by
        if span and isinstance(outcome, Target):
            url, title, exact = outcome
            links.append(Link(span=span, kind=kind, target=url, title=title, exact=exact, by=by))
        elif span and outcome in ("not_found", "unavailable"):
            unresolved.append(Unresolved(span=span, kind=kind, reason=outcome))
    insertions = (Insertion(link.span.start, link.span.end, link.target) for link in links)
    return Decoration(
        markdown=insert(document.markdown, insertions),
        links=tuple(links),
        unresolved=tuple(unresolved),
    )


def _vetoed(reference: Reference, veto: str) -> Reference:
    return reference._replace(outcome="doubtful", rule=veto)


def _in_answer(document: Document, passage: Passage, place: tuple[int, int]) -> Span:
    start, end = passage.in_answer(place[0]), passage.in_answer(place[1] - 1) + 1
    return Span(start=start, end=end, text=document.markdown[start:end])


def _place(reference: Reference) -> tuple[int, int] | None:
    passage = reference.passage
    locate = passage.locate_whole if reference.is_whole_name else passage.locate
    return locate(*reference.span) or (locate(*reference.core) if reference.core else None)
