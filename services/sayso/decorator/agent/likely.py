"""The titles that go with the first request, so that the model seldom has to ask for any."""

import re
from collections.abc import Iterable, Sequence

from sayso.decorator.agent.paraphrases import Phrase, phrases
from sayso.decorator.agent.tools import Entry, chapters_of, pages_of
from sayso.decorator.books import BookIndex, Catalog
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import title_key
from sayso.decorator.references.reference import Scope

_MOST_PAGES = 40
_MOST_CHAPTERS = 50
_MOST_SECTIONS = 20


def likely_titles(passages: Sequence[Passage], scope: Scope) -> list[Entry]:
    """Those that share most words with the phrases.

    Pages and chapters that share none fill the rest of their room, since
    "the ductwork layout" may be titled "Mechanical Plan".
    """
    found = [phrase for passage in passages for phrase in phrases(passage.text)]
    likely: list[Entry] = []
    if scope.plan and (words := _words(found, "sheet")):
        likely += _best(pages_of(scope.plan), words)[:_MOST_PAGES]
    books = _books("\n".join(passage.text for passage in passages), scope.catalog)
    if words := _words(found, "chapter"):
        chapters = (entry for index in books for entry in chapters_of(index))
        likely += _best(chapters, words)[:_MOST_CHAPTERS]
    if words := _words(found, "section"):
        # Main sections come first, so that they win a tie with their many subsections.
        sections = (
            (f"{index.book.id}:{section.number}", section.title)
            for index in books
            for _, section in sorted(index.sections.values(), key=lambda s: "." in s[1].number)
        )
        likely += _best((e for e in sections if _shared(e, words)), words)[:_MOST_SECTIONS]
    return likely


def _books(text: str, catalog: Catalog) -> list[BookIndex]:
    """Those that the text names, or else the default one."""
    words = set(re.findall(r"\w+", text))
    named = [
        index
        for index in catalog.books
        if index.book.title in text or not words.isdisjoint(index.book.abbreviations)
    ]
    stated = [index for index in named if str(index.book.year) in words]
    first_editions = [index for index in named if index is catalog.edition(index.book.title, None)]
    return stated or first_editions or catalog.books[:1]


def _words(found: Iterable[Phrase], kind: str) -> set[str]:
    return {word for phrase in found if phrase.kind == kind for word in phrase.words}


def _shared(entry: Entry, words: set[str]) -> int:
    return len(words.intersection(title_key(entry[1] or "")))


def _best(entries: Iterable[Entry], words: set[str]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -_shared(entry, words))
