"""What to say of a name that is not known, and may be misspelt."""

from collections.abc import Iterable
from difflib import get_close_matches

from sayso.runtime.json_tree import quoted


def suggestion(word: str, known: Iterable[str]) -> str:
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.7)
    return f' Did you mean "{by_lower_case[close[0]]}"?' if close else ""


def no_such_tool(name: str, known: Iterable[str]) -> str:
    return f"There is no tool named {quoted(name)}.{suggestion(name[:64], known)}"
