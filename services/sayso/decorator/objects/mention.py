"""One place where an answer spells a name, with what the rules need to know about it."""

from dataclasses import dataclass
from functools import cached_property

import regex

from sayso.contracts.links import AppObject
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.objects.everyday import is_everyday
from sayso.decorator.objects.names import UNSPACED, Name

_NEAR = 80
"""The rules read no more characters than this on each side, which keeps their time linear."""
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_UNSPACED = regex.compile(UNSPACED)
_QUOTE_OPENS = regex.compile(r"\p{Quotation_Mark} ?\Z")
_QUOTE_CLOSES = regex.compile(r"[.,!?]? ?\p{Quotation_Mark}(?!s\b)")
_SENTENCE_OPENS = regex.compile(r"(?:\A|[.!?:\n。])[^\p{L}\p{N}]*\Z")


@dataclass(eq=False)
class Mention:
    passage: Passage
    start: int
    end: int
    name: Name
    language: str
    """Of the whole answer."""
    previous: "Mention | None" = None
    """The one before it in its passage."""
    next: "Mention | None" = None

    @property
    def text(self) -> str:
        return self.passage.shown[self.start : self.end]

    @cached_property
    def before(self) -> str:
        return self.passage.shown[max(0, self.start - _NEAR) : self.start]

    @cached_property
    def after(self) -> str:
        return self.passage.shown[self.end : self.end + _NEAR]

    @property
    def gap_before(self) -> str | None:
        """What parts it from the previous mention, if that is near."""
        if self.previous and self.start - self.previous.end <= _NEAR:
            return self.passage.shown[self.previous.end : self.start]
        return None

    @property
    def gap_after(self) -> str | None:
        return self.next.gap_before if self.next else None

    @property
    def object(self) -> AppObject:
        return next(iter(self.name.objects.values()))

    @cached_property
    def words(self) -> list[str]:
        """As the app writes them."""
        return _WORD.findall(self.name.written)

    @cached_property
    def is_unspaced(self) -> bool:
        return bool(_UNSPACED.search(self.name.written))

    @cached_property
    def is_phrase(self) -> bool:
        """Whether the name is words, as a title is, and not one token, as an id is."""
        return len(self.name.written.split()) > 1 or self.is_unspaced

    @cached_property
    def has_only_everyday_words(self) -> bool:
        return all(word.isalpha() and is_everyday(word, self.language) for word in self.words)

    @property
    def opens_a_sentence(self) -> bool:
        return bool(_SENTENCE_OPENS.search(self.before))

    @cached_property
    def is_set_off(self) -> bool:
        """Whether quotes, emphasis or backticks enclose exactly the name."""
        if _QUOTE_OPENS.search(self.before) and _QUOTE_CLOSES.match(self.after):
            return True
        start, end = self.passage.locate_whole(self.start, self.end) or (0, 0)
        source = self.passage.source
        if source[start : start + 1] == "`" == source[end - 1 : end]:
            return True
        closing = source[end : end + 2].lstrip(":.,")[:1]
        return closing in ("*", "_", "~") and source[start - 1 : start] == closing

    def is_a(self, noun: str) -> bool:
        """Whether the object's URL or names call it that, as `/invoices/7` does "invoice"."""
        stem = noun.casefold().removesuffix("s").removesuffix("y")
        path = self.object.url.split("://")[-1].partition("/")[2]
        labels = [name for name in self.object.names if len(name.split()) == 2 and "#" in name]
        words = _WORD.findall(" ".join([path, *labels]).casefold())
        return len(stem) > 2 and any(word.startswith(stem) for word in words)
