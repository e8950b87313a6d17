"""Ranks tools for a request: first by their words, then by what the best of them need.

1. BM25 scores each tool's name, path and summary, and at a lower weight the rest of its text. Each
   clause of the request is scored apart, with the synonyms of its words (see `request`).
2. What REST APIs have in common adjusts the score: the clause's verb suggests a method, and a plain
   route is more often wanted than its specialised variants.
3. Each leading tool adds part of its score to the reads that find its ids (see `id_finders`).

A tool is known by its position in the manifest. `make eval-search` measures any change here.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise

from sayso.contracts.manifest import Tool
from sayso.manifest.operations import PLACEHOLDER, path_segments
from sayso.manifest.search.id_finders import id_finders, named_fields
from sayso.manifest.search.request import read_request
from sayso.manifest.search.text_index import TextIndex, stems, terms
from sayso.manifest.search.vocabulary import COMMON_VERBS, FILLER, Action, verb_actions

_LONGEST_REQUEST = 2_000
"""In characters. Of a longer text, the start and the end are read, where people say what to do."""
_CANDIDATES = 100
"""How many of a clause's best matches by words are ranked, unless more are asked for."""

# Factors on a tool's own score.
_DETAILS = 0.4
_ARGUMENT_DESCRIPTIONS = 0.2
_SUMMARY_COVERED = 0.5
_ACTION_FITS = 1.6
_UNASKED_DELETE = 0.6
_EACH_UNASKED_PATH_WORD = 0.8
_DEPRECATED = 0.5
_EACH_BETTER_VARIANT = 0.6

_SHARPNESS = 3
"""Scores are raised to this power, so that one good match outweighs several poor ones."""

# How many tools add to the reads that find their ids, and which share of their score.
_LEADERS = 10
_TO_FIRST_FINDER = 0.5
_TO_EACH_NEXT_FINDER = 0.4

_ACTIONS_OF_METHOD: dict[str, set[Action]] = {
    "GET": {"read"},
    "POST": {"create", "update"},
    "PUT": {"create", "update"},
    "PATCH": {"update"},
    "DELETE": {"delete"},
}
_METHOD_OF_RISK = {"read": "GET", "write": "POST", "destructive": "DELETE"}
_NOT_A_SUBJECT = FILLER | COMMON_VERBS
_DEPRECATION = "Deprecated. "
_INITIALS = re.compile(r"\b([A-Z]{2})s?\b")
_FIRST_PERSON = re.compile(r"\b(?:i|me|my)\b", re.IGNORECASE)
_OWN_ACCOUNT = frozenset(terms("user current authenticated self"))


@dataclass(frozen=True)
class _Entry:
    """What the ranking knows of a tool."""

    actions: frozenset[Action]
    summary: list[str]
    subject: frozenset[str]
    """What the summary is about: its terms, without common verbs and filler."""
    path: frozenset[str]
    resource: frozenset[str]
    """The terms of the path's last fixed segment."""
    is_deprecated: bool

    @classmethod
    def of(cls, tool: Tool) -> "_Entry":
        summary = terms(_summary(tool))
        operation = tool.operation or _METHOD_OF_RISK[tool.risk]
        method = operation.split()[0]
        # Some APIs do everything by POST, and some update by it. The summary's verb then tells.
        stated = verb_actions(summary) if method == "POST" else None
        fixed = [segment for segment in path_segments(operation) if "{" not in segment]
        return cls(
            actions=stated or frozenset(_ACTIONS_OF_METHOD.get(method, ())),
            summary=summary,
            subject=frozenset(summary) - _NOT_A_SUBJECT,
            path=frozenset(terms(" ".join(fixed))) - _NOT_A_SUBJECT,
            resource=frozenset(terms(" ".join(fixed[-1:]))) - _NOT_A_SUBJECT,
            is_deprecated=tool.description.startswith(_DEPRECATION),
        )

    def fit(self, words: Set[str], asked: Set[Action]) -> float:
        factor = 1 + _SUMMARY_COVERED * len(self.subject & words) / max(len(self.subject), 1)
        factor *= _EACH_UNASKED_PATH_WORD ** len(self.path - words)
        if self.is_deprecated:
            factor *= _DEPRECATED
        if self.actions & asked:
            return factor * _ACTION_FITS
        return factor * _UNASKED_DELETE if self.actions == {"delete"} else factor


class Ranking:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._entries = [_Entry.of(tool) for tool in tools]
        titles = [
            terms(f"{tool.name} {PLACEHOLDER.sub('', tool.operation or '')}") + entry.summary
            for tool, entry in zip(tools, self._entries, strict=True)
        ]
        self._index = TextIndex(
            (1, titles),
            (_DETAILS, list(map(_details, tools))),
            (_ARGUMENT_DESCRIPTIONS, list(map(_argument_descriptions, tools))),
        )
        self._finders = id_finders(tools)
        self._known = {word for title in titles for word in title}
        self._verbs = {word for entry in self._entries for word in entry.summary[:1]}
        self._spelled_out = _spelled_out(tools)

    def best(self, text: str, limit: int, is_allowed: Callable[[int], bool]) -> list[int]:
        own = self._own_scores(text, max(limit, _CANDIDATES), is_allowed)
        scores = defaultdict(float, own)
        ceilings: dict[int, float] = {}
        for leader in nlargest(_LEADERS, own, key=own.__getitem__):
            for finders in self._finders[leader]:
                bonus = own[leader] * _TO_FIRST_FINDER
                for finder in sorted(filter(is_allowed, finders), key=lambda at: -own.get(at, 0)):
                    # A finder follows the best tool that needs it, unless its words put it ahead.
                    ceilings.setdefault(finder, max(own[leader] * 0.999, own.get(finder, 0)))
                    scores[finder] = min(scores[finder] + bonus, ceilings[finder])
                    bonus *= _TO_EACH_NEXT_FINDER
        return nlargest(limit, scores, key=lambda at: (scores[at], -at))

    def _own_scores(
        self, text: str, count: int, is_allowed: Callable[[int], bool]
    ) -> dict[int, float]:
        if len(text) > _LONGEST_REQUEST:
            text = f"{text[: _LONGEST_REQUEST // 2]} {text[-_LONGEST_REQUEST // 2 :]}"
        text = _INITIALS.sub(lambda found: found[0] + self._spelled_out.get(found[1], ""), text)
        request = read_request(text, self._known, self._verbs)
        words = {word for meaning in request.meanings for word in meaning}
        if _FIRST_PERSON.search(text):
            words |= _OWN_ACCOUNT
        whole = {at: s for at, s in self._index.scores(request.meanings).items() if is_allowed(at)}
        scores: dict[int, float] = {}
        for clause in request.clauses:
            # The whole request counts too, since "and close it" does not say what.
            own = self._index.scores(clause.meanings)
            matches = {at: score + own.get(at, 0) for at, score in whole.items()}
            fitted = {
                at: matches[at] * self._entries[at].fit(words, clause.actions)
                for at in nlargest(count, matches, key=matches.__getitem__)
            }
            for at, score in self._shares(fitted):
                scores[at] = max(scores.get(at, 0), score)
        return scores

    def _shares(self, scores: dict[int, float]) -> Iterator[tuple[int, float]]:
        """Scores relative to the best, so that each clause has an equal claim to the places."""
        best = max(scores.values(), default=1)
        variants = Counter[object]()
        for at in sorted(scores, key=lambda at: (-scores[at], at)):
            # Otherwise one action, such as listing the comments of this or that, takes every place.
            entry = self._entries[at]
            kind = (entry.actions, entry.resource) if entry.resource else at
            yield at, (scores[at] / best) ** _SHARPNESS * _EACH_BETTER_VARIANT ** variants[kind]
            variants[kind] += 1


def _summary(tool: Tool) -> str:
    return tool.description.removeprefix(_DEPRECATION).partition(". ")[0]


def _details(tool: Tool) -> list[str]:
    """The description after its first sentence, and the arguments' names and choices."""
    rest = tool.description.removeprefix(_DEPRECATION).partition(". ")[2]
    fields = [f"{names[-1]} {field.get('enum', '')}" for names, field in named_fields(tool)]
    return terms(" ".join([rest, *fields]))


def _argument_descriptions(tool: Tool) -> list[str]:
    return terms(" ".join(str(field.get("description", "")) for _, field in named_fields(tool)))


def _spelled_out(tools: Sequence[Tool]) -> dict[str, str]:
    """Initials such as "PO" stand for the commonest pair of words in the summaries that fits."""
    pairs = Counter(pair for tool in tools for pair in pairwise(_summary(tool).lower().split()))
    return {
        (first[0] + second[0]).upper(): f" {first} {second}"
        for (first, second), _ in reversed(pairs.most_common())
        if _NOT_A_SUBJECT.isdisjoint(stems(f"{first} {second}"))
    }
