"""One place where an answer spells a name, with what the rules need to know about it."""

from dataclasses import dataclass
from functools import cached_property

import regex

from sayso.contracts.links import AppObject
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.objects.names import UNSPACED_CHARACTER, Name
from sayso.decorator.objects.vocabulary import ANY_RECORD

NEAR = 80
"""The rules read no more characters than this on each side, which keeps their time linear."""
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:'\p{L}+)?")
_LAST_WORD = regex.compile(rf"(?r)({WORD.pattern}) \Z")
_NEXT_WORD = regex.compile(rf"\s({WORD.pattern})")
_SENTENCE_END = regex.compile(r"[.!?](?:\s|\Z)|[\n。]")
_QUOTE_OPENS = regex.compile(r"(?r)(?:(?<!\p{Latin})[\p{Quotation_Mark}《【]|[«‹] )\Z")
_QUOTE_CLOSES = regex.compile(r"[.,!?]?[\p{Quotation_Mark}》】](?!\p{Latin})| [»›]")
_SMALL_WORDS = ("of", "and", "the", "de", "del", "la", "van", "von", "der", "da", "y")
_SENTENCE_OPENS = regex.compile(r"(?r)(?:\A|[.!?:\n。])[^\p{L}\p{N}]*\Z")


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
    def object(self) -> AppObject:
        return next(iter(self.name.objects.values()))

    @cached_property
    def text(self) -> str:
        return self.passage.shown[self.start : self.end]

    @cached_property
    def before(self) -> str:
        return self.passage.shown[max(0, self.start - NEAR) : self.start]

    @cached_property
    def after(self) -> str:
        return self.passage.shown[self.end : self.end + NEAR]

    @cached_property
    def word_before(self) -> str:
        """Empty if punctuation or nothing comes before it."""
        return found[1] if (found := _LAST_WORD.search(self.before)) else ""

    @cached_property
    def word_after(self) -> str:
        return found[1] if (found := _NEXT_WORD.match(self.after)) else ""

    @property
    def sentence_before(self) -> list[str]:
        """Its sentence's words up to it, in lower case."""
        return WORD.findall(_SENTENCE_END.split(self.before)[-1].lower())

    @property
    def sentence_after(self) -> list[str]:
        return WORD.findall(_SENTENCE_END.split(self.after)[0].lower())

    @property
    def gap_before(self) -> str | None:
        """What parts it from the previous mention, if that is near."""
        if self.previous and self.start - self.previous.end <= NEAR:
            return self.passage.shown[self.previous.end : self.start]
        return None

    @property
    def gap_after(self) -> str | None:
        return self.next.gap_before if self.next else None

    @cached_property
    def place(self) -> tuple[int, int] | None:
        """Where it is in the passage's Markdown. None if no link may go around it."""
        return self.passage.locate_whole(self.start, self.end)

    @cached_property
    def markdown_around(self) -> tuple[str, str]:
        start, end = self.place or (0, 0)
        source = self.passage.source
        return source[max(0, start - NEAR) : start], source[end : end + NEAR]

    @cached_property
    def words(self) -> list[str]:
        """The name as the app writes it, split at its spaces."""
        return self.name.written.split()

    @cached_property
    def is_unspaced(self) -> bool:
        return bool(UNSPACED_CHARACTER.search(self.name.written))

    @cached_property
    def is_title_case(self) -> bool:
        """As the names of people, companies and products are. "of" and the like may be small."""
        first, last = self.words[0], self.words[-1]
        main_words = [first, last, *(word for word in self.words if word not in _SMALL_WORDS)]
        return not any(word.islower() for word in main_words) and not self.name.written.islower()

    @cached_property
    def opens_a_sentence(self) -> bool:
        return bool(_SENTENCE_OPENS.search(self.before))

    @cached_property
    def is_set_off(self) -> bool:
        """Whether quotes, emphasis or backticks enclose exactly the name."""
        if _QUOTE_OPENS.search(self.before) and _QUOTE_CLOSES.match(self.after):
            return True
        written = self.passage.source[slice(*self.place or (0, 0))]
        if written.startswith("`") and written.endswith("`"):
            return True
        before, after = self.markdown_around
        return before.endswith(("*", "_", "~")) and after.lstrip(":.,").startswith(before[-1])

    @cached_property
    def is_beside_another_name(self) -> bool:
        """Whether only punctuation parts it from another name of the same object."""
        return any(
            other and other.name is not self.name and other.object.url == self.object.url
            for other, gap in ((self.previous, self.gap_before), (self.next, self.gap_after))
            if gap is not None and not WORD.search(gap)
        )

    def is_a(self, noun: str) -> bool:
        """Whether the object's URL calls it that, as `/invoices/7` does "invoice"."""
        stem = noun.lower().removesuffix("s")
        return not {stem, f"{stem}s", f"{stem[:-1]}ies"}.isdisjoint(self.url_words)

    @cached_property
    def url_words(self) -> set[str]:
        path = self.object.url.split("://", 1)[-1].partition("/")[2]
        return set(WORD.findall(path[: 4 * NEAR].lower()))

    def is_a_record(self, noun: str) -> bool:
        """Whether the noun says that this is one of the app's records."""
        return noun.lower() in ANY_RECORD or (noun.isalpha() and self.is_a(noun))
