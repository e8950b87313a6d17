"""Puts links into Markdown, leaving out any that would change how the rest is read."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from markdown_it.token import Token

from sayso.decorator.markdown.parser import PARSER, Definitions
from sayso.decorator.markdown.passages import Passage

_TOUCHING = set("*_~!\\]")
# Emphasis that has a space on its far side reads the same next to a bracket.
_OPENS = re.compile(r"(?:^| )(?:\*{1,3}|_{1,3})\Z")
_CLOSES = re.compile(r"(?:\*{1,3}|_{1,3})(?: |\Z)")
_WEB_ADDRESS = re.compile(r"https?://|/(?![/\\])|[#?]", re.I)
_MARKUP_IN_A_URL = re.compile(r"""[\s\x00-\x1f\x7f()<>|\\`"]|(?<=&)#|;""")


class Insertion(NamedTuple):
    start: int
    end: int
    url: str


def destination(url: str) -> str | None:
    """The URL as it can stand in a link, whatever it holds. None unless it is a web page's."""
    if not _WEB_ADDRESS.match(url):
        return None
    return _MARKUP_IN_A_URL.sub(lambda found: quote(found[0], safe=""), url)


def insert(markdown: str, insertions: Iterable[Insertion]) -> str:
    """The insertions are in order and do not overlap."""
    pieces, cursor = [], 0
    for start, end, url in insertions:
        pieces += [markdown[cursor:start], f"[{markdown[start:end]}]({url})"]
        cursor = end
    return "".join(pieces) + markdown[cursor:]


def harmless(
    passage: Passage, wanted: Sequence[Insertion], definitions: Definitions
) -> list[Insertion]:
    """The insertions that leave the rest of the passage as it was rendered before.

    A bracket can undo the emphasis beside it, make an image after `!`, or be escaped. So the
    passage is parsed with all its new links, and if that differs, with those that touch no markup.
    """
    if not wanted:
        return []
    apart = [insertion for insertion in wanted if not _touches_markup(passage.source, insertion)]
    before = _rendered(passage.tokens)
    for attempt in (list(wanted), apart):
        # Only the brackets can matter, since `destination` leaves no markup in a URL.
        trial = insert(passage.source, (each._replace(url="") for each in attempt))
        [linked] = PARSER.parseInline(trial, definitions)
        text, links = _rendered(linked.children or [])
        if (text, links - len(attempt)) == before:
            return attempt
    return []


def _touches_markup(source: str, insertion: Insertion) -> bool:
    start, end, _ = insertion
    opens = source[start - 1 : start] in _TOUCHING and not _OPENS.search(
        source, max(0, start - 4), start
    )
    return opens or (source[end : end + 1] in _TOUCHING and not _CLOSES.match(source, end))


def _rendered(tokens: list[Token]) -> tuple[str, int]:
    """All that is rendered but the links' own tags, and how many links there are."""
    text = "".join(
        token.content if token.type == "text" else f"\0{token.type} {token.content}\0"
        for token in tokens
        if token.type not in ("link_open", "link_close")
    )
    return text, sum(token.type == "link_open" for token in tokens)
