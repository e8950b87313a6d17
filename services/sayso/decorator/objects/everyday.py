"""Which words are everyday ones, by how often `wordfreq` found them in each of its languages."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain, islice
from threading import Lock

import regex
from wordfreq import available_languages, read_cBpack

_ENGLISH_BANDS = 720
"""Down to 6 uses in 100 million words, which takes in "backend", "hotfix" and "refactor"."""
_COMMONEST = 60
"""A language is recognised by this many of its commonest words."""
_LOADING = Lock()
"""Without it, answers that reach a new worker together would each read the word lists."""
_LETTERS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Hangul}]|\p{L}[\p{L}\p{M}]*")


def _words(language: str, size: str, bands: int | None = None) -> Iterable[str]:
    """The commonest first. The library's look-up functions would keep every list in memory."""
    return chain.from_iterable(read_cBpack(available_languages(size)[language])[:bands])


@cache
def _vocabulary(language: str) -> frozenset[str]:
    """For languages other than English, down to one use in a million words."""
    if language == "en":
        return frozenset(_words("en", "large", _ENGLISH_BANDS))
    return frozenset(_words(language, "small"))


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language in sorted(available_languages("small")):
        for word in islice(_words(language, "small"), _COMMONEST):
            languages.setdefault(word, []).append(language)
    return languages


def language_of(text: str) -> str:
    """The one whose commonest words the text uses most. English wins a tie."""
    with _LOADING:
        known = _languages_by_word()
    votes = Counter({"en": 0})
    for word in set(_LETTERS.findall(text.casefold())):
        votes.update(known.get(word, ()))
    return votes.most_common(1)[0][0]


def is_everyday(word: str, language: str) -> bool:
    """In that language or in English, whose words name things in apps everywhere."""
    word = word.casefold()
    if "." in word or any(map(str.isdigit, word)):
        return False
    with _LOADING:
        return any(word in _vocabulary(each) for each in ("en", language))
