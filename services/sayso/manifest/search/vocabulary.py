"""The English that tool search knows: filler, the verbs of every API, and `synonyms.txt`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Literal

from sayso.manifest.search.text_index import stems, terms

Action = Literal["read", "create", "update", "delete"]
_Phrase = tuple[str, ...]

FILLER = frozenset(
    stems("""
    a an and are as at be but by for if in into is it no not of on or such that the their then there
    these they this to was will with i me my mine we us our you your he she his her its them s t re
    m ve ll d what which whom how why when do does did have has had am were been can could would
    should please from about so up out some any just want need also now here hello hi hey thanks ok
    """)
)
_VERBS_OF_ACTION: dict[Action, list[str]] = {
    "read": terms("get list"),
    "create": terms("create add"),
    "update": terms("update edit"),
    "delete": terms("delete remove"),
}
COMMON_VERBS = frozenset(verb for verbs in _VERBS_OF_ACTION.values() for verb in verbs)


def _table(section: str) -> dict[_Phrase, list[str]]:
    table: dict[_Phrase, list[str]] = defaultdict(list)
    for line in filter(None, section.splitlines()):
        phrases, _, meant = line.partition(">")
        words = [word for word in (meant or phrases).split(",") if len(word.split()) == 1]
        for phrase in phrases.split(","):
            table[tuple(stems(phrase))] += terms(" ".join(words))
    return dict(table)


_FILE = files(__package__).joinpath("synonyms.txt").read_text(encoding="utf-8")
_VERBS, _WORDS = map(_table, re.split(r"\[\w+\]", re.sub("#.*", "", _FILE))[1:])
_LONGEST_PHRASE = max(map(len, _VERBS | _WORDS))


def first_phrase(words: Sequence[str], as_verb: bool) -> tuple[_Phrase, list[str]]:
    """The longest known phrase that these stems start with, or else the first; and its synonyms."""
    for size in range(_LONGEST_PHRASE, 0, -1):
        phrase = tuple(words[:size])
        if synonyms := (as_verb and _VERBS.get(phrase)) or _WORDS.get(phrase, []):
            break
    return phrase, synonyms


def actions(words: Iterable[str]) -> frozenset[Action]:
    """The actions whose common verbs are among these terms."""
    among = set(words)
    return frozenset(action for action, verbs in _VERBS_OF_ACTION.items() if among & set(verbs))


def verb_actions(words: Sequence[str]) -> frozenset[Action]:
    """The actions that the verb at the start of these stems may stand for."""
    return actions(first_phrase(words, as_verb=True)[1])
