"""Phrases such as "the lighting drawing", which only the model can link.

Finds the passages that are worth asking the model about, and checks what it suggests for them.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sayso.decorator.grammar.lists import LISTS
from sayso.decorator.grammar.words import Words
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import title_key
from sayso.decorator.references import works
from sayso.decorator.references.other_documents import belongs_elsewhere
from sayso.decorator.references.reference import Reference, Scope
from sayso.decorator.references.resolver import Claims
from sayso.decorator.targets import Target

_SHEET = r"drawing|sheet|plan|page|schedule|legend|diagram|layout|details|elevations|calculations"
_NOUN = rf"(?:(?P<sheet>{_SHEET})|(?P<chapter>chapter|appendix)|section|table)"
_DESCRIBED = re.compile(
    rf"\b(?:the|your|code's)\s(?P<topic>(?:(?!the\s)[\w-]+\s){{1,4}}){_NOUN}\b(?!\s(?:check|review|set))",
    re.IGNORECASE,
)
_EXPLAINED = re.compile(
    rf"\b(?:the|its|code's)\s{_NOUN}\s(?:on|about|for|with|covering|showing|that\s\w+s)\s"
    r"(?P<topic>[\w-]+(?:\s[\w-]+){0,2})",
    re.IGNORECASE,
)

_MOST_SUGGESTIONS = 20
_QUOTE = re.compile(r"[^\W\d][^\d]{2,79}")
"""A quote may hold no digit, because the rules have already linked or refused every number."""


class Phrase(NamedTuple):
    span: tuple[int, int]
    kind: Literal["sheet", "chapter", "section"]
    words: frozenset[str]
    """What it describes its target with, in the forms that a title might use."""


def phrases(text: str) -> Iterator[Phrase]:
    for pattern in _DESCRIBED, _EXPLAINED:
        for match in pattern.finditer(text):
            forms = frozenset(
                form
                for word in title_key(match["topic"])
                if word not in LISTS["function-word"]
                for form in (word, f"{word}s", f"{word}ing", word.removesuffix("s"))
            )
            if match["sheet"]:
                yield Phrase(match.span(), "sheet", forms)
            else:
                yield Phrase(match.span(), "chapter" if match["chapter"] else "section", forms)


def has_paraphrase(passage: Passage, claims: Claims, scope: Scope) -> bool:
    return any(
        _shares_a_word_with_a_title(phrase, scope)
        and claims.is_free(passage, phrase.span)
        and passage.locate(*phrase.span)
        and not belongs_elsewhere(passage.words.at(*phrase.span))
        for phrase in phrases(passage.text)
    )


def _shares_a_word_with_a_title(phrase: Phrase, scope: Scope) -> bool:
    if phrase.kind == "sheet":
        return bool(scope.plan and phrase.words & scope.plan.title_words)
    return any(phrase.words & book.title_words for book in scope.catalog.books)


def checked_suggestions(
    suggestions: object, passages: Sequence[Passage], claims: Claims, scope: Scope
) -> Iterator[Reference]:
    """The model's suggestions as references. One that fails any check is dropped."""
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
            if is_free and not _is_about_another_work(passage.words.at(*match.span()), kind, scope):
                yield Reference(passage, match.span(), kind, target, by="model", rule="model")
                return


def _is_about_another_work(quote: Words, kind: str, scope: Scope) -> bool:
    if kind == "sheet":
        return belongs_elsewhere(quote)
    sentence = quote.sentence
    named = works.find(sentence, scope.catalog, None)
    if named:
        return any(work.book is None for work in named)
    return belongs_elsewhere(quote) and not sentence.holds("code(s)")
