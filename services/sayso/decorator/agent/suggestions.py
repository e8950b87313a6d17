"""Checks the model's suggestions. One that fails any check is dropped."""

import re
from collections.abc import Iterator, Sequence

from sayso.decorator.markdown.passages import Passage
from sayso.decorator.references import works
from sayso.decorator.references.other_documents import belongs_elsewhere
from sayso.decorator.references.reference import Reference, Scope
from sayso.decorator.references.resolver import Claims
from sayso.decorator.references.wording import sentence_around
from sayso.decorator.targets import Target

_MOST_SUGGESTIONS = 20
_QUOTE = re.compile(r"[^\W\d][^\d]{2,79}")
"""A quote may hold no digit, because the rules have already linked or refused every number."""


def checked(
    suggestions: object, passages: Sequence[Passage], claims: Claims, scope: Scope
) -> Iterator[Reference]:
    for suggestion in suggestions[:_MOST_SUGGESTIONS] if isinstance(suggestions, list) else ():
        match suggestion:
            case {"quote": str(quote), "target": str(name)} if _QUOTE.fullmatch(quote.strip()):
                if found := _target(name, scope):
                    yield from _located(quote, *found, passages, claims, scope)


def _target(name: str, scope: Scope) -> tuple[str, Target] | None:
    owner, _, entry = name.strip().rpartition(":")
    if name.startswith("page:") and scope.plan:
        pages = {f"page:{file}/{number}": page for (file, number), page in scope.plan.pages.items()}
        page = pages.get(name)
        return ("sheet", scope.targets.page(scope.plan.id, page)) if page else None
    if (index := scope.catalog.by_id(owner)) is None:
        return None
    if entry.startswith("ch") and (chapter := index.chapters.get(entry[2:].upper())):
        return "chapter", scope.targets.chapter(index.book, chapter)
    if listed := index.sections.get(entry.upper()):
        return "section", scope.targets.section(index.book, *listed, exact=True)
    return None


def _located(
    quote: str, kind: str, target: Target, passages: Sequence[Passage], claims: Claims, scope: Scope
) -> Iterator[Reference]:
    """The first place where the quote stands as whole, unclaimed words."""
    pattern = re.compile(r"(?<![\w-])" + r"\s".join(map(re.escape, quote.split())) + r"(?![\w-])")
    for passage in passages:
        for match in pattern.finditer(passage.text):
            is_free = claims.is_free(passage, match.span()) and passage.locate(*match.span())
            if is_free and not _is_about_another_work(match, kind, scope):
                yield Reference(passage, match.span(), kind, target, by="model")
                return


def _is_about_another_work(match: re.Match[str], kind: str, scope: Scope) -> bool:
    text = match.string
    if kind == "sheet":
        return belongs_elsewhere(text, match.end())
    sentence = text[slice(*sentence_around(text, match.start()))]
    named = works.find(sentence, scope.catalog, None)
    if named:
        return any(work.book is None for work in named)
    return belongs_elsewhere(text, match.end()) and "code" not in sentence.lower()
