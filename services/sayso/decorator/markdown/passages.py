"""A paragraph, heading or table cell as a reader sees it, mapped back to its Markdown.

The rules read rendered text, in which emphasis hides nothing and an existing link still gives
context. Adding links leaves that text as it was, so a second pass finds nothing new.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from markdown_it.token import Token

from sayso.decorator.grammar.words import Words, tokenised

OPAQUE = "\ufffc"
"""Takes the place of what is not prose, such as an image or a URL, so that no rule matches it."""
_FIRST = itemgetter(0)
_PLAIN_FORMS = str.maketrans("\t\xa0\u2009\u202f\u2010\u2011\u2212\u2019", "    ---'")
_SINGLY_SPACED = re.compile(r"\S+(?:\s\S+)*\s?|(?<!\s)\s")
_UNLINKABLE = re.compile(rf"[\[\]{OPAQUE}]")
_PAIRED = re.compile(r"(?:[^\[\]]|\[[^\[\]]*\](?![(\[]))*")
_OPENS_A_WORD = re.compile(r"(?<!\S)|(?<=(?<!\S)[^\w/.])")
_CLOSES_A_WORD = re.compile(r"(?:'s)?[^\w\s/]{0,4}(?!\S)")
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)")
_PUNCTUATED_WORD = re.compile(r"(?<!\S)[^\s@/.]*+[@/.]\S*")
_ADDRESS = re.compile(
    r"://|www\.|\w@[\w-]+\.[a-z]|^\W?\.{0,2}/\w+/"
    r"|\w\.(?:com|org|gov|net|edu|io|pdf|dwg|dxf|rvt|png|jpe?g|docx?|xlsx?|csv|json|html?)\b",
    re.I,
)


class _Run(NamedTuple):
    """A piece of the rendered text that is spelled the same in the source, and may take a link."""

    start: int
    end: int
    source: int
    stretch: int
    """A link may span the runs of one stretch: no markup opens or closes between them."""
    element: tuple[int, int]
    """The emphasis that it is in, and how many links, images and tags come before it."""
    source_end: int | None = None
    """Set for inline code, an escape or an entity. A link takes in all of one or none of it."""


@dataclass(eq=False)
class Passage:
    source: str
    """Its inline Markdown, without the marks of the lists and quotes around it."""
    tokens: list[Token]
    """`source`, parsed."""
    anchors: list[tuple[int, int]]
    """Pairs of an offset in `source` and the same place in the whole answer."""
    lead: "Passage | None" = None
    """What it continues: the words that introduce it, the cell to its left, or its heading."""
    header: "Passage | None" = None
    """The head of its table column."""
    next_cell: "Passage | None" = None
    label: str = ""
    """In lower case: its column's head, or the "File" of "File: 3"."""
    record: dict[str, str] = field(default_factory=dict)
    """The values of its table row, or of the labelled lines around it, by label."""
    is_heading: bool = False
    shown: str = field(init=False)
    """As a reader sees it."""
    text: str = field(init=False)
    """The same, with URLs, e-mail addresses and file names hidden."""
    _runs: list[_Run] = field(init=False)

    def __post_init__(self) -> None:
        text, self._runs = _render(self.source, self.tokens)
        self.shown = text.translate(_PLAIN_FORMS)
        self.text = _hide_addresses(self.shown)

    @cached_property
    def words(self) -> Words:
        """`text`, as the tokens that rules read."""
        return tokenised(self.text)

    def locate(self, start: int, end: int) -> tuple[int, int] | None:
        """Where this part of `text` is in `source`, or None if no link may go around it."""
        first, last = self._run_at(start), self._run_at(end - 1)
        if not first or not last or first.stretch != last.stretch:
            return None
        if first.source_end or last.source_end or _UNLINKABLE.search(self.text, start, end):
            return None
        return first.source + start - first.start, last.source + end - last.start

    def locate_whole(self, start: int, end: int) -> tuple[int, int] | None:
        """As `locate`, but the part may hold whole code spans, addresses and pairs of brackets."""
        first, last = self._run_at(start), self._run_at(end - 1)
        if not first or not last or first.element != last.element:
            return None
        if (first.source_end and start > first.start) or (last.source_end and end < last.end):
            return None
        if self._splits_an_address(start, end) or not _PAIRED.fullmatch(self.shown, start, end):
            return None
        return first.source + start - first.start, last.source_end or last.source + end - last.start

    def _splits_an_address(self, start: int, end: int) -> bool:
        """The punctuation around an address, and a possessive, are hidden with it."""
        return bool(
            (self.text[start] == OPAQUE and not _OPENS_A_WORD.match(self.shown, start))
            or (self.text[end - 1] == OPAQUE and not _CLOSES_A_WORD.match(self.shown, end))
        )

    def in_answer(self, offset: int) -> int:
        here, there = self.anchors[bisect_right(self.anchors, offset, key=_FIRST) - 1]
        return there + offset - here

    def _run_at(self, offset: int) -> _Run | None:
        index = bisect_right(self._runs, offset, key=_FIRST) - 1
        return self._runs[index] if index >= 0 and offset < self._runs[index].end else None


def _render(source: str, tokens: list[Token]) -> tuple[str, list[_Run]]:
    pieces: list[str] = []
    runs: list[_Run] = []
    length = cursor = stretch = barriers = 0
    emphases = [0]
    for token, enclosed in zip(tokens, _enclosed(tokens), strict=True):
        element = emphases[-1], barriers
        if token.type == "text" and not enclosed:
            cursor = source.index(token.content, cursor)
            # A reader sees several spaces as one, so each such gap starts a new run.
            for part in _SINGLY_SPACED.finditer(token.content):
                pieces.append(part[0])
                end = length + len(part[0])
                runs.append(_Run(length, end, cursor + part.start(), stretch, element))
                length = end
            cursor += len(token.content)
            continue
        pieces.append(_shown(token))
        end = length + len(pieces[-1])
        after = token.meta.get("end") or _after(token, source, cursor)
        if token.type in ("code_inline", "text_special") and not enclosed:
            runs.append(_Run(length, end, cursor, stretch, element, after))
        if token.type not in ("softbreak", "text_special"):
            stretch += 1
        if token.type in ("link_open", "link_close", "image", "html_inline"):
            barriers += 1
        elif token.nesting > 0:
            emphases.append(stretch)
        elif token.nesting < 0:
            emphases.pop()
        length, cursor = end, after
    return "".join(pieces), runs


def _shown(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak") or token.content.lower().startswith("<br"):
        return "\n"
    if token.type in ("text", "text_special", "code_inline"):
        return re.sub(r"(\s)\s+", r"\1", token.content)
    return OPAQUE if token.type == "image" else ""


def _after(token: Token, source: str, cursor: int) -> int:
    """Where the token that starts at `cursor` ends in the source."""
    if token.type in ("softbreak", "hardbreak"):
        written = "\n"
    else:
        written = token.content if token.type in ("text", "html_inline") else token.markup
    # What is inside an autolink may be shown decoded. Its closing token says where it ends.
    found = source.find(written, cursor, cursor + len(written) + (written == "\n") * len(source))
    return cursor if found < 0 else found + len(written)


def _enclosed(tokens: list[Token]) -> list[bool]:
    """For each token, whether it is inside a link or between a pair of HTML tags."""
    changes = [0] * len(tokens)
    opened: dict[str, list[int]] = {}
    for index, token in enumerate(tokens):
        if token.type in ("link_open", "link_close"):
            changes[index] = token.nesting
        elif token.type == "html_inline" and (tag := _TAG.match(token.content)):
            waiting = opened.setdefault(tag[2].lower(), [])
            if not tag[1]:
                waiting.append(index)
            elif waiting:
                changes[waiting.pop()], changes[index] = 1, -1
    for index in opened.get("a", []):
        changes[index] = 1
    return [depth > 0 for depth in accumulate(changes)]


def _hide_addresses(text: str) -> str:
    """URLs, e-mail addresses and file names are not prose."""
    return _PUNCTUATED_WORD.sub(
        lambda w: OPAQUE * len(w[0]) if _ADDRESS.search(w[0]) else w[0], text
    )
