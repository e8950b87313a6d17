"""Whether a call or an answer fits what a case says of it."""

import re
import unicodedata

from sayso.contracts.base import Json, JsonObject
from sayso.contracts.manifest import matching
from sayso.evals.cases import CallPattern

_ABSENT = {"$absent": True}
_TYPOGRAPHY = str.maketrans("‘’“”‐", "''\"\"-", "*`")


def call_fits(pattern: CallPattern, tool: str, arguments: JsonObject) -> bool:
    is_named = bool(matching(frozenset([tool]), [pattern.tool]))
    return is_named and _fits(pattern.arguments, arguments)


def is_condition(value: Json) -> bool:
    return value == _ABSENT or _phrase_of(value) is not None


def says(text: str, phrase: str) -> bool:
    """Letter case, line breaks and Markdown's emphasis do not count. 3 is not found in 13."""
    wanted = _normal(phrase)
    before = r"(?<!\d)(?<!\d[.,])" if wanted[:1].isdigit() else ""
    after = r"(?![.,]?\d)" if wanted[-1:].isdigit() else ""
    return bool(re.search(before + re.escape(wanted) + after, _normal(text)))


def _normal(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())


def _phrase_of(value: Json) -> str | None:
    match value:
        case {"$contains": str() | int() as phrase, **others} if not others:
            return str(phrase)
    return None


def _fits(wanted: Json, given: Json) -> bool:
    if (phrase := _phrase_of(wanted)) is not None:
        texts = given if isinstance(given, list) else [given]
        return any(isinstance(text, str | int) and says(str(text), phrase) for text in texts)
    if isinstance(wanted, dict) and isinstance(given, dict):
        return all(
            _fits(value, given[key]) and value != _ABSENT if key in given else value == _ABSENT
            for key, value in wanted.items()
        )
    if isinstance(wanted, list) and isinstance(given, list):
        return len(wanted) == len(given) and all(map(_fits, wanted, given))
    return wanted == given and isinstance(wanted, bool) == isinstance(given, bool)
