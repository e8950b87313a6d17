"""Finds where a text spells an object's name, whatever its case, quotes, dashes and spacing."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import regex

from sayso.contracts.links import AppObject

_LONGEST_NAME = 300
"""A longer one is never found. This bounds the work at each word of the text."""
_ENDINGS = (4, 16)
"""A quick first test looks in the text for a name's last 16 characters, or a short one's 4."""

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
"""Scripts that put no space between words, or between a name and its particle."""
UNSPACED_CHARACTER = regex.compile(UNSPACED)
_TOKEN = regex.compile(rf"[\w--{UNSPACED}--\p{{Cf}}]+|\.\.\.|[^\s`\p{{Cf}}]\p{{M}}*", regex.V1)
"""A word, an ellipsis, or one other character. A reader does not see backticks."""
_QUOTE = regex.compile(r"[\p{Quotation_Mark}ʼ--']", regex.V1)
_DASH = regex.compile(r"[\p{Dash}--\-]", regex.V1)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")


def folded(texts: Sequence[str]) -> list[str]:
    """Each text in lower case, without spaces, and with plain quotes and dashes.

    They are joined meanwhile, because one long string is far quicker than thousands of short ones.
    """
    text = "\0".join([each.replace("\0", "") if each.isascii() else _plain(each) for each in texts])
    text = text.casefold().replace('"', "'").replace("`", "").replace(" ", "")
    return "".join(text.split()).split("\0") if texts else []


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace("\0", ""))
    return _DASH.sub("-", _QUOTE.sub("'", _INVISIBLE.sub("", text)))


@dataclass
class Name:
    written: str
    objects: dict[str, AppObject]
    """Those that have it, by URL, since the same URL is the same object."""

    @cached_property
    def tokens(self) -> list[str]:
        return folded(_TOKEN.findall(self.written))


class Names:
    """The folded names in order, so that one binary search finds all that start at a place."""

    def __init__(self, objects: Sequence[AppObject], text: str) -> None:
        """Only a name whose last characters stand in `text` is kept, which rules out most."""
        [joined] = folded([text])
        pieces = {joined[at : at + size] for size in _ENDINGS for at in range(len(joined))}
        written = [name for found in objects for name in found.names]
        owners = [found for found in objects for _ in found.names]
        short, long = _ENDINGS
        self._names: dict[str, Name] = {}
        for key, name, owner in zip(folded(written), written, owners, strict=True):
            if len(key) < short or key[-long if len(key) >= long else -short :] in pieces:
                self._names.setdefault(key, Name(name.strip(), {})).objects[owner.url] = owner
        self._keys = sorted({"", *self._names})
        self._shorter: dict[str, str] = {}
        """For each key, the longest other key that it starts with."""
        for previous, key in pairwise(self._keys):
            self._shorter[key] = self._start_of(key, previous)

    def spellings(self, text: str) -> Iterator[tuple[int, int, Name]]:
        """From left to right, and the longest at each place, so that none overlap."""
        matches = list(_TOKEN.finditer(text))
        tokens = folded([match[0] for match in matches])
        joined = "".join(tokens)
        offsets = list(accumulate(map(len, tokens), initial=0))
        token_at = {offset: index for index, offset in enumerate(offsets)}
        free = 0
        for first, offset in enumerate(offsets[:-1]):
            if first < free or not tokens[first]:
                continue
            ahead = joined[offset : offset + _LONGEST_NAME]
            key = self._start_of(ahead, self._keys[bisect_right(self._keys, ahead) - 1])
            while key:
                # The tokens must agree too, or "#1 2" would spell "#12".
                end = token_at.get(offset + len(key))
                if end and (name := self._names[key]).tokens == tokens[first:end]:
                    yield matches[first].start(), matches[end - 1].end(), name
                    free = end
                    break
                key = self._shorter[key]

    def _start_of(self, text: str, nearest: str) -> str:
        """The longest key that the text starts with, given the last key that sorts before it."""
        while not text.startswith(nearest):
            nearest = self._shorter[nearest]
        return nearest
