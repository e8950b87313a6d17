"""Splits text into tokens, and gives each token the labels that a phrase can ask for."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

TOKEN = re.compile(
    r"""
      [^\W\d]{2,}                   # A word. It ends where a number starts: Section|1013.4
    | 20\d\d (?=[A-Za-z]{3})        # A year that runs into a name: 2022|CBC
    | [^\W\d]? \d\w* (?:\.\d\w*)*   # A number, with its letters and dots: R302.1, 11B
    | (?<![\s(]) '[sS] (?![\w-])    # A possessive, and not the quoted 'S-1'
    | \S                            # Any other letter or sign
    """,
    re.VERBOSE,
)
_DASH = re.compile(r"—|(?<=\s)-|-(?=\s)")
_ITEM_MARK = re.compile(r"\d\d?(?:\.\d\d?)?|[A-Za-z]")
_LONGEST_WORD = 40

END = "<end>"
"""The label of an empty token after the last one."""

SHAPES: dict[str, Callable[[str], object]] = {
    "<word>": lambda token: token[0].isalnum(),  # door, 36, R302.1
    "<sign>": lambda token: not token[0].isalnum(),  # §
    "<letters>": str.isalpha,  # door
    "<lower-case>": lambda token: token[0].islower(),  # door
    "<capital>": lambda token: token[0].isupper(),  # Denver, NFPA, R302.1
    "<title-case>": lambda token: token.isalpha() and token.istitle() and len(token) > 1,  # Denver
    "<capitals>": lambda token: token.isalpha() and token.isupper(),  # A, UL, NFPA
    "<initials>": lambda token: token.isalpha() and token.isupper() and len(token) > 2,  # NFPA
    "<letter>": lambda token: token.isupper() and len(token) == 1,  # A
    "<ends-in-s>": lambda token: token.islower() and token.endswith("s") and len(token) > 3,
    "<numbered>": lambda token: any(map(str.isdecimal, token)),  # R302.1, 36
    "<number>": lambda token: token[0].isdecimal(),  # 1013.4, 11B
    "<integer>": str.isdecimal,  # 36
    "<small-integer>": lambda token: token.isdecimal() and len(token) < 3,  # 24
    "<four-digits>": lambda token: token.isdecimal() and len(token) == 4,  # 1004
    "<year>": lambda token: token.isdecimal() and len(token) == 4 and 1950 <= int(token) < 2060,
    "<old-year>": lambda token: token.isdecimal() and 1900 <= int(token) < 2020,
    "<dotted>": lambda token: token[0].isdecimal() and "." in token,  # 1013.4
    "<item-mark>": _ITEM_MARK.fullmatch,  # 2, 2.1, b
    "<in-clause>": lambda token: token not in ".;",
    "<unbracketed>": lambda token: token not in "()",
    "<unquoted>": lambda token: token not in '"”',
}


class Tokens:
    """A text, read once. The three lists have one entry for each token."""

    def __init__(self, text: str) -> None:
        # A hyphen joins words. With a space beside it, it is a dash, and reads as an en dash.
        found = list(TOKEN.finditer(_DASH.sub("–", text)))
        self.text = text
        self.starts = [token.start() for token in found] + [len(text)]
        self.ends = [token.end() for token in found] + [len(text)]
        self.labels = [_labels(token[0][:_LONGEST_WORD]) for token in found] + [frozenset({END})]
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, labels in enumerate(self.labels):
            for label in labels:
                self._places[label].append(index)

    def labelled(self, wanted: frozenset[str], first: int, stop: int) -> list[int]:
        """The indices, in order, of the tokens in this range that have one of these labels."""
        found: set[int] = set()
        for label in self._places.keys() & wanted:
            places = self._places[label]
            found.update(places[bisect_left(places, first) : bisect_left(places, stop)])
        return sorted(found)


@lru_cache(maxsize=8192)
def _labels(token: str) -> frozenset[str]:
    """The token as it is written, the same in lower case, and its shapes."""
    return frozenset({token, token.lower(), *(name for name, has in SHAPES.items() if has(token))})
