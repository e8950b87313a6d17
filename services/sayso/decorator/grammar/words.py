"""A run of tokens, and the questions that a rule can ask about it and its surroundings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from sayso.decorator.grammar.phrases import automaton
from sayso.decorator.grammar.tokens import Tokens

_SENTENCE_REACH = 180
"""No rule looks further than this many characters for the ends of a sentence."""
_SENTENCE_END = re.compile(
    r"""
      \n (?![a-z])                                    # A line break, unless the line only wraps
    | [.!?] (?<!\b[A-Za-z].) (?<!\b[Nn]o.) \s (?=[A-Z])   # A stop, but not that of "J." or "No."
    """,
    re.VERBOSE,
)


def tokenised(text: str) -> "Words":
    tokens = Tokens(text)
    words = Words(tokens, 0, len(text))
    for idiom in list(words.find("<idiom>")):
        # Its first word keeps its shapes, but is no longer that word to any list.
        labels = tokens.labels[idiom.first]
        tokens.labels[idiom.first] = frozenset(label for label in labels if label[0] == "<")
    return words


class Words:
    """The characters from `start` to `end` of a passage, and the whole tokens among them.

    A method that takes phrases matches any of them, and gives the longest match.
    """

    __slots__ = ("end", "first", "start", "stop", "tokens")

    def __init__(self, tokens: Tokens, start: int, end: int) -> None:
        self.tokens, self.start, self.end = tokens, start, end
        self.first = bisect_left(tokens.starts, start)
        self.stop = bisect_right(tokens.ends, end, hi=len(tokens.ends) - 1)

    def __repr__(self) -> str:
        return f"Words({self.text!r})"

    @property
    def text(self) -> str:
        return self.tokens.text[self.start : self.end]

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    # Phrases in these words, and next to them.

    def preceded_by(self, *phrases: str) -> "Words | None":
        behind = range(self.first - 1, -1, -1)
        taken = automaton(phrases, True).longest(self.tokens.labels, behind)
        return self._run(self.first - taken, taken) if taken else None

    def followed_by(self, *phrases: str) -> "Words | None":
        ahead = range(self.stop, len(self.tokens.labels))
        taken = automaton(phrases).longest(self.tokens.labels, ahead)
        return self._run(self.stop, taken) if taken else None

    def starts_with(self, *phrases: str) -> "Words | None":
        taken = automaton(phrases).longest(self.tokens.labels, range(self.first, self.stop))
        return self._run(self.first, taken) if taken else None

    def reads(self, *phrases: str) -> bool:
        """Whether a phrase matches all of these words."""
        state, inside = automaton(phrases), range(self.first, self.stop)
        if not inside:
            return state.is_complete
        return state.longest(self.tokens.labels, inside) == len(inside)

    def find(self, *phrases: str) -> Iterator["Words"]:
        """Every match, from left to right. No two overlap."""
        state, labels, free = automaton(phrases), self.tokens.labels, 0
        for index in self.tokens.labelled(state.openings, self.first, self.stop):
            if index >= free and (taken := state.longest(labels, range(index, self.stop))):
                free = index + taken
                yield self._run(index, taken)

    def holds(self, *phrases: str) -> "Words | None":
        return next(self.find(*phrases), None)

    def each_of(self, vocabulary: frozenset[str]) -> Iterator["Words"]:
        """Every token that is one of these words."""
        indices = self.tokens.labelled(vocabulary, self.first, self.stop)
        return (self._run(index, 1) for index in indices)

    def after_last(self, *phrases: str) -> "Words":
        """What follows the last match, or all of these words if there is none."""
        return self.at(max((m.end for m in self.find(*phrases)), default=self.start), self.end)

    def match_next(self, shape: re.Pattern[str]) -> re.Match[str] | None:
        """Reads a number or an id from the next token on. There, each character matters."""
        return shape.match(self.tokens.text, max(self.end, self.tokens.starts[self.stop]))

    # Other parts of the same passage.

    def at(self, start: int, end: int) -> "Words":
        return Words(self.tokens, max(0, start), min(end, len(self.tokens.text)))

    def before(self, characters: int) -> "Words":
        return self.at(self.start - characters, self.start)

    def after(self, characters: int) -> "Words":
        return self.at(self.end, self.end + characters)

    def through(self, last: "Words") -> "Words":
        return self.at(self.start, last.end)

    def gap_to(self, later: "Words") -> "Words":
        return self.at(self.end, later.start)

    @property
    def sentence(self) -> "Words":
        """The one in which these words start."""
        text, start = self.tokens.text, max(0, self.start - _SENTENCE_REACH)
        for boundary in _SENTENCE_END.finditer(text, start, self.start + 1):
            start = min(self.start, boundary.end())
        end = _SENTENCE_END.search(text, self.start, self.start + _SENTENCE_REACH)
        return self.at(start, end.start() if end else self.start + _SENTENCE_REACH)

    @property
    def earlier_in_sentence(self) -> "Words":
        return self.at(self.sentence.start, self.start)

    # How these words are set.

    @property
    def character_before(self) -> str:
        return self.tokens.text[self.start - 1 : self.start]

    @property
    def character_after(self) -> str:
        return self.tokens.text[self.end : self.end + 1]

    @property
    def starts_line(self) -> bool:
        return self.character_before in ("", "\n")

    @property
    def ends_line(self) -> bool:
        return self.character_after in ("", "\n")

    @property
    def is_in_all_caps(self) -> bool:
        """Whether the text here is all capitals, as in drawing notes, where they mark no name."""
        return self.at(self.start - 20, self.start + 20).text.isupper()

    def _run(self, first: int, count: int) -> "Words":
        return Words(self.tokens, self.tokens.starts[first], self.tokens.ends[first + count - 1])
