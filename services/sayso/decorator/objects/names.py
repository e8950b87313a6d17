"""Finds where a text spells an object's name, whatever its case, quotes, dashes and spacing."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from sayso.contracts.links import AppObject

_LONGEST_NAME = 300
"""In characters. It bounds the work at each word of the text, whatever the names are."""

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
"""Scripts that put no space between words, or between a name and its particle."""
_TOKEN = regex.compile(rf"[\w--{UNSPACED}--\p{{Cf}}]+|[^\s`\p{{Cf}}]\p{{M}}*", regex.V1)
"""A word, or one other character. Backticks are left out, since a reader does not see them."""
_QUOTE = regex.compile(r"[\p{Quotation_Mark}ʼ--']", regex.V1)
_DASH = regex.compile(r"[\p{Dash}--\-]", regex.V1)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")


def fold(text: str) -> str:
    """The same for two spellings that differ only in style. It has no spaces."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
        text = _DASH.sub("-", _QUOTE.sub("'", text))
    return "".join(text.casefold().replace('"', "'").replace("`", "").split())


class Token(NamedTuple):
    start: int
    end: int
    folded: str


def tokens(text: str) -> list[Token]:
    found: list[Token] = []
    for match in _TOKEN.finditer(text):
        # An ellipsis folds to three full stops, which are three tokens when they are typed.
        folded = fold(match[0])
        parts = folded if folded == "..." else [folded]
        found += [Token(*match.span(), part) for part in parts if part]
    return found


@dataclass
class Name:
    """A node of a tree of tokens. It is a whole name if any object has it."""

    written: str = ""
    objects: dict[str, AppObject] = field(default_factory=dict)
    """By URL, since the same URL is the same object."""
    longer: dict[str, "Name"] = field(default_factory=dict)


def names_in(text: str, objects: Iterable[AppObject]) -> Name:
    """The tree of the names that the text may spell. Most are ruled out without being split."""
    root, folded = Name(), fold(text)
    for found in objects:
        for name in found.names:
            if len(name) <= _LONGEST_NAME and fold(name) in folded:
                node = root
                for token in tokens(name):
                    node = node.longer.setdefault(token.folded, Name())
                node.written = name.strip()
                node.objects[found.url] = found
    return root


def spellings(text: str, names: Name) -> Iterator[tuple[int, int, Name]]:
    """From left to right, and the longest at each place, so that none overlap."""
    words, index = tokens(text), 0
    while index < len(words):
        node, longest = names, None
        for last in range(index, len(words)):
            if (following := node.longer.get(words[last].folded)) is None:
                break
            node = following
            longest = (last, node) if node.objects else longest
        if longest:
            yield words[index].start, words[longest[0]].end, longest[1]
        index = longest[0] + 1 if longest else index + 1
