"""Finds phrases such as "the lighting drawing", which only the model can link."""

from collections.abc import Collection, Iterator

from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import title_key
from sayso.decorator.references.other_documents import belongs_elsewhere
from sayso.decorator.references.reference import Scope
from sayso.decorator.references.resolver import Claims
from sayso.decorator.references.scanning import words
from sayso.decorator.references.wording import FUNCTION_WORDS

_SHEET = r"drawing|sheet|plan|page|schedule|legend|diagram|layout|details|elevations|calculations"
_PROVISION = r"chapter|section|appendix|table"
_NOUN = rf"(?:(?P<sheet>{_SHEET})|{_PROVISION})"
_DESCRIBED = words(
    rf"\b(?:the|your|code's)\s(?P<topic>(?:(?!the\s)[\w-]+\s){{1,4}}){_NOUN}\b(?!\s(?:check|review|set))"
)
_EXPLAINED = words(
    rf"\b(?:the|its|code's)\s{_NOUN}\s(?:on|about|for|with|covering|showing|that\s\w+s)\s"
    r"(?P<topic>[\w-]+(?:\s[\w-]+){0,2})"
)


def has_paraphrase(passage: Passage, claims: Claims, scope: Scope) -> bool:
    return any(
        claims.is_free(passage, span)
        and passage.locate(*span)
        and not belongs_elsewhere(passage.text, span[1])
        for span in _paraphrases(passage.text, scope)
    )


def _paraphrases(text: str, scope: Scope) -> Iterator[tuple[int, int]]:
    for pattern in _DESCRIBED, _EXPLAINED:
        for match in pattern.finditer(text):
            if match["sheet"]:
                titles = [scope.plan.title_words] if scope.plan else []
            else:
                titles = [book.title_words for book in scope.catalog.books]
            if any(_shares_a_word(match["topic"], vocabulary) for vocabulary in titles):
                yield match.span()


def _shares_a_word(topic: str, vocabulary: Collection[str]) -> bool:
    return any(
        form in vocabulary
        for word in title_key(topic)
        if word not in FUNCTION_WORDS
        for form in (word, f"{word}s", f"{word}ing", word.removesuffix("s"))
    )
