"""Ranks tools for a request: first by their words, then by what the best of them need.

1. BM25 scores each tool's name, path and summary, and at a lower weight the rest of its text.
2. What REST APIs have in common adjusts the score: a verb suggests a method, and a short path is
   more often wanted than a long one.
3. Each leading tool lends most of its score to the reads that find its ids (see `lookups`).

A tool is known by its position in the manifest. `make eval-search` measures any change here.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from typing import Any

from sayso.contracts.manifest import Tool
from sayso.manifest.lookups import lookups
from sayso.manifest.operations import PLACEHOLDER, path_segments
from sayso.manifest.text_index import TextIndex, terms

_LONGEST_REQUEST = 2_000
"""In characters. Of a longer text, the start and the end are read, where people say what to do."""

# Factors on a tool's own score.
_DETAILS = 0.4
_SUMMARY_COVERED = 0.5
_VERB_FITS = 1.3
_UNASKED_DELETE = 0.6
_EACH_SEGMENT = 0.9

# How many tools lend their score to the reads that find their ids, and which share of it.
_LEADERS = 8
_TO_FIRST_FINDER = 0.7
_TO_EACH_NEXT_FINDER = 0.6
_FINDERS_OWN_SCORE = 0.3

_FILLER = set(
    terms("""
    i me my mine we us our you your he she his her its them s t re m ve ll d what which who whom how
    why when where do does did have has had am were been can could would should please from about
    so up out some any just called
    """)
)
_VERBS = {
    "GET": set(terms("get list show find see view read tell what which who how why when where")),
    "POST": set(terms("create add make new post open start file send submit")),
    "PUT": set(terms("set put add update change replace save")),
    "PATCH": set(terms("update change edit modify rename set move fix close reopen mark make")),
    "DELETE": set(terms("delete remove clear revoke cancel discard drop erase out off")),
}
_NOT_A_SUBJECT = _FILLER.union(*_VERBS.values())
_METHOD_OF_RISK = {"read": "GET", "write": "POST", "destructive": "DELETE"}
_INITIALS = re.compile(r"\b([A-Z]{2})s?\b")


@dataclass(frozen=True)
class _Entry:
    """What the ranking knows of a tool."""

    method: str
    segments: int
    summary: list[str]
    subject: frozenset[str]
    """What the summary is about: its terms, without verbs and filler."""

    @classmethod
    def of(cls, tool: Tool) -> "_Entry":
        summary = terms(tool.description.removeprefix("Deprecated. ").partition(". ")[0])
        operation = tool.operation or _METHOD_OF_RISK[tool.risk]
        segments = sum("{" not in segment for segment in path_segments(operation))
        return cls(operation.split()[0], segments, summary, frozenset(summary) - _NOT_A_SUBJECT)

    def fit(self, words: set[str], methods: set[str]) -> float:
        covered = len(self.subject & words) / max(len(self.subject), 1)
        factor = (1 + _SUMMARY_COVERED * covered) * _EACH_SEGMENT**self.segments
        if self.method in methods:
            return factor * _VERB_FITS
        return factor * _UNASKED_DELETE if self.method == "DELETE" else factor


class Ranking:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._entries = [_Entry.of(tool) for tool in tools]
        self._titles = TextIndex(
            terms(f"{tool.name} {PLACEHOLDER.sub('', tool.operation or '')}") + entry.summary
            for tool, entry in zip(tools, self._entries, strict=True)
        )
        self._details = TextIndex(map(_details, tools))
        self._lookups = lookups(tools)
        # Initials such as "PO" stand for the commonest pair of words in the summaries that fits.
        pairs = Counter(pair for entry in self._entries for pair in pairwise(entry.summary))
        self._spelled_out = {
            (first[0] + second[0]).upper(): (first, second)
            for (first, second), _ in reversed(pairs.most_common())
            if _NOT_A_SUBJECT.isdisjoint((first, second))
        }

    def best(self, text: str, limit: int, is_allowed: Callable[[int], bool]) -> list[int]:
        own = {at: score for at, score in self._own_scores(text).items() if is_allowed(at)}
        scores = dict(own)
        for leader in nlargest(_LEADERS, own, key=own.__getitem__):
            for lookup in self._lookups[leader]:
                lent = own[leader] * _TO_FIRST_FINDER
                for finder in sorted(filter(is_allowed, lookup), key=lambda at: -own.get(at, 0)):
                    # A finder follows the tool that needs it, unless its own words put it ahead.
                    score = min(lent + _FINDERS_OWN_SCORE * own.get(finder, 0), own[leader] * 0.999)
                    scores[finder] = max(scores.get(finder, 0), score)
                    lent *= _TO_EACH_NEXT_FINDER
        return nlargest(limit, scores, key=lambda at: (scores[at], -at))

    def _own_scores(self, text: str) -> dict[int, float]:
        if len(text) > _LONGEST_REQUEST:
            text = f"{text[: _LONGEST_REQUEST // 2]} {text[-_LONGEST_REQUEST // 2 :]}"
        words = set(terms(text))
        methods = {method for method, verbs in _VERBS.items() if verbs & words}
        words -= _FILLER
        for initials in _INITIALS.findall(text):
            words.update(self._spelled_out.get(initials, ()))
        scores = self._titles.scores(words)
        for at, score in self._details.scores(words).items():
            scores[at] = scores.get(at, 0) + _DETAILS * score
        return {at: score * self._entries[at].fit(words, methods) for at, score in scores.items()}


def _details(tool: Tool) -> list[str]:
    """The description after its first sentence, and the arguments' names and choices."""
    fields: Any = tool.arguments.get("properties", {})
    choices = [field.get("enum", "") for field in fields.values() if isinstance(field, dict)]
    return terms(" ".join(map(str, [tool.description.partition(". ")[2], *fields, *choices])))
