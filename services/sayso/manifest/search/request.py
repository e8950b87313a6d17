"""Reads a user's request: its clauses, what each asks to do, and what its words may stand for."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import dropwhile

from sayso.manifest.search.text_index import Meaning, stems
from sayso.manifest.search.vocabulary import COMMON_VERBS, FILLER, Action, actions, first_phrase

_MOST_CLAUSES = 3

# Weights, where a word that the user wrote has 1.
_SYNONYM = 0.8
_SYNONYM_OF_KNOWN_WORD = 0.6
_COMMON_VERB = 0.5
_VALUE = 0.4

_QUESTION = set(
    stems("what which who whose how why when where is are was were do does did has any")
)
_PRONOUNS = set(stems("it this that them him her"))
_CLAUSE_END = re.compile(r"[,;:.?!]\s|\n|\b(?:and|then|but)\b")
# What is quoted, or follows "called", is mostly a value to put in the call.
_VALUES = re.compile(r"""["“][^"“”]*["”]|(?<!\w)['‘][^'‘’]*['’](?!\w)|\b(?:called|named) \w+""")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+\b")


@dataclass(frozen=True)
class Clause:
    actions: frozenset[Action]
    """What it may ask for. Empty if that is not known."""
    meanings: list[Meaning]


@dataclass(frozen=True)
class Request:
    clauses: list[Clause]
    """Those that ask for something, or else the whole text as one."""
    meanings: list[Meaning]
    """Of the whole text, each once."""


def read_request(text: str, known: Set[str], verbs: Set[str]) -> Request:
    """`known` are the terms of the API's titles, and `verbs` those that start its summaries."""
    asking: list[Clause] = []
    meanings: list[Meaning] = []
    plain = _VALUES.sub(" ", text)
    for part in _CLAUSE_END.split(plain):
        words = [word for word in stems(part) if word not in _PRONOUNS]
        is_question = not _QUESTION.isdisjoint(words[:1])
        words = list(dropwhile(FILLER.__contains__, words))
        own = list(_meanings(words, known, verbs, starts_with_verb=not is_question))
        if own:
            asked = frozenset[Action](["read"]) if is_question else actions(own[0])
            meanings += own
            if asked or words[0] in verbs:
                asking.append(Clause(asked, own))
    values = stems(" ".join(_VALUES.findall(text)))
    if asking and _NAME.search(plain):
        # A name in mid-sentence is often a person's.
        values.append("user")
    meanings += [{word: _VALUE} for word in values if word not in FILLER]
    meanings = list({tuple(meaning): meaning for meaning in reversed(meanings)}.values())
    # Of many clauses, the last is kept too: after a pasted text, it says what to do.
    del asking[_MOST_CLAUSES - 1 : -1]
    return Request(asking or [Clause(frozenset(), meanings)], meanings)


def _meanings(
    words: Sequence[str], known: Set[str], verbs: Set[str], starts_with_verb: bool
) -> Iterator[Meaning]:
    at = 0
    while at < len(words):
        phrase, synonyms = first_phrase(words[at:], as_verb=starts_with_verb and at == 0)
        at += len(phrase)
        own = [word for word in phrase if word not in FILLER]
        # Where the API itself says "invoice", that is more likely meant than "receipt".
        weight = _SYNONYM_OF_KNOWN_WORD if own and set(own) <= known else _SYNONYM
        meaning = dict.fromkeys(synonyms, weight) | dict.fromkeys(own, 1.0)
        if actions(synonyms) and phrase[0] not in verbs:
            # In "file a bug", the API's files are not meant.
            meaning |= dict.fromkeys(own, _COMMON_VERB)
        if meaning:
            yield {t: w * _COMMON_VERB if t in COMMON_VERBS else w for t, w in meaning.items()}
