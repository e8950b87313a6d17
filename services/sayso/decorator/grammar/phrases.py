"""The notation in which rules and vocabularies write a phrase, and the matcher for it.

    see also        These tokens in this order. Spaces in the text do not matter.
    per  NFPA       A word in lower case matches any case. One with a capital matches as written.
    on|in|at        One of these.
    [the|this]      One of these, or nothing.
    sheet(s)        Both "sheet" and "sheets".
    <document>      Any phrase of that list in vocabulary/, or a token of that shape in `SHAPES`.
    <word>{0,3}     Up to three in a row.

A phrase becomes an automaton that takes one token at a time, forwards or backwards. It has no loop
and never goes back, so the time that a match takes does not depend on the length of the text.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from sayso.decorator.grammar.lists import LISTS
from sayso.decorator.grammar.tokens import END, SHAPES, TOKEN

_REPEATED = re.compile(r"(.+)\{(\d+),(\d+)\}")
_OPTIONAL_ENDING = re.compile(r"(.+?)\(([\w.]+)\)(.*)")
_NAME = re.compile(r"<[a-z-]+>")


@dataclass(eq=False)
class State:
    moves: dict[str, tuple["State", ...]] = field(default_factory=dict)
    """Where a token with each label leads."""
    is_complete: bool = False

    @cached_property
    def openings(self) -> frozenset[str]:
        return frozenset(self.moves)

    def longest(self, labels: Sequence[frozenset[str]], indices: Iterable[int]) -> int:
        """How many of these tokens the longest match takes. 0 if there is none."""
        states, longest = {self}, 0
        for taken, index in enumerate(indices, 1):
            reached: set[State] = set()
            for state in states:
                for label in state.openings & labels[index]:
                    reached.update(state.moves[label])
            if not reached:
                break
            states = reached
            if any(state.is_complete for state in states):
                longest = taken
        return longest


@lru_cache(maxsize=2048)
def automaton(phrases: tuple[str, ...], backwards: bool = False) -> State:
    """The first state of an automaton that matches any of these phrases."""
    return _any_of(phrases, State(is_complete=True), backwards)


# Each of the builders below returns a state that matches its part and then goes on as `rest` does.


def _any_of(phrases: Iterable[str], rest: State, backwards: bool) -> State:
    return _merged(_phrase(phrase, rest, backwards) for phrase in phrases)


def _phrase(phrase: str, rest: State, backwards: bool) -> State:
    for slot in _last_first(phrase.split(), backwards):
        choices, least, most = _read_slot(slot)
        after_slot = rest
        for earlier in reversed(range(most)):
            rest = _merged(_choice(choice, rest, backwards) for choice in choices)
            if earlier >= least:
                rest = _merged([rest, after_slot])
    return rest


def _read_slot(slot: str) -> tuple[list[str], int, int]:
    """Its choices, and the least and the most times that it may stand."""
    least = most = 1
    if repeated := _REPEATED.fullmatch(slot):
        slot, least, most = repeated[1], int(repeated[2]), int(repeated[3])
    elif slot.startswith("[") and slot.endswith("]"):
        slot, least = slot[1:-1], 0
    return [slot] if slot == "|" else slot.split("|"), least, most


def _choice(choice: str, rest: State, backwards: bool) -> State:
    if choice in SHAPES or choice == END:
        return State({choice: (rest,)})
    if _NAME.fullmatch(choice):
        return _any_of(LISTS[choice[1:-1]], rest, backwards)
    if optional := _OPTIONAL_ENDING.fullmatch(choice):
        stem, ending, more = optional.groups()
        return _any_of([stem + more, stem + ending + more], rest, backwards)
    for token in _last_first(TOKEN.findall(choice), backwards):
        rest = State({token: (rest,)})
    return rest


def _last_first(parts: list[str], backwards: bool) -> Iterable[str]:
    """States are built from the end of the match to its start."""
    return parts if backwards else reversed(parts)


def _merged(states: Iterable[State]) -> State:
    merged = State()
    for state in states:
        merged.is_complete |= state.is_complete
        for label, following in state.moves.items():
            merged.moves[label] = merged.moves.get(label, ()) + following
    return merged


def literally(text: str) -> str:
    """A phrase that matches this text in any case, whatever signs it holds."""
    return " ".join(TOKEN.findall(text)).lower()
