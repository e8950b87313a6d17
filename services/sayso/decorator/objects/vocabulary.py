"""The word lists in vocabulary.toml."""

import tomllib
from importlib.resources import files

_LISTS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


def _with_plurals(words: str) -> frozenset[str]:
    return frozenset(form for word in words.split() for form in (word, f"{word}s"))


RECORDS = tuple(map(_with_plurals, _LISTS["records"]))
ANY_RECORD = frozenset[str]().union(*RECORDS)
COUNTED = _with_plurals(_LISTS["counted"])
RANKS = frozenset(_LISTS["ranks"].split())
RANKED = frozenset(_LISTS["ranked"].split())
DETERMINERS = frozenset(_LISTS["determiners"].split())
COLOURS = frozenset(_LISTS["colours"].split())
INTRODUCES = frozenset(_LISTS["introduces"].split())
VERBS = frozenset(_LISTS["verbs"].split())
BEFORE_A_VERB = frozenset(_LISTS["before_a_verb"].split())
PREPOSITIONS = frozenset(_LISTS["prepositions"].split())
COMPANY_FORMS = frozenset(_LISTS["company_forms"].split())
STOCK_HEADINGS = frozenset(_LISTS["stock_headings"])
STATES = frozenset(_LISTS["states"].split())
HONORIFICS = frozenset(_LISTS["honorifics"].split())
