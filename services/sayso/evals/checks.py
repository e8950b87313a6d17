"""How a turn falls short of its case. Nothing here does I/O."""

from collections.abc import Iterator, Sequence

from sayso.evals.cases import CallPattern, Case
from sayso.evals.patterns import call_fits, says
from sayso.evals.transcript import Proposal, Transcript
from sayso.runtime.json_tree import compact


def failures(case: Case, turn: Transcript) -> list[str]:
    """Empty if the turn passes."""
    found = [*_ending(case, turn), *_calls(case, turn), *_words(case, turn.text)]
    return list(dict.fromkeys(found))


def written(call: CallPattern | Proposal) -> str:
    return f"{call.tool} {compact(call.arguments)}" if call.arguments else call.tool


def _fits(pattern: CallPattern, call: Proposal) -> bool:
    """A search, which has no card and reaches no API, fits only a pattern that names it."""
    is_meant = call.card is not None or pattern.tool == call.tool
    return is_meant and call_fits(pattern, call.tool, call.arguments)


def _is_write(call: Proposal) -> bool:
    return call.card is not None and call.card.definition.risk != "read"


def _ending(case: Case, turn: Transcript) -> Iterator[str]:
    if turn.ended and turn.ended.problem:
        yield f"The turn failed: {turn.ended.problem.message}"
    # A run stops at the first call without a result. If that is a write, `_calls` judges it.
    waiting = next((call for call in turn.calls.values() if not call.closed), None)
    named = case.expect.calls + case.forbid.calls
    if waiting and not _is_write(waiting) and not any(_fits(each, waiting) for each in named):
        yield f"The case has no result for {written(waiting)}"


def _calls(case: Case, turn: Transcript) -> Iterator[str]:
    expected, valid = case.expect.calls, [call for call in turn.calls.values() if call.is_valid]
    pairs = _pair(expected, valid)
    for place, pattern in enumerate(expected):
        if place not in pairs.values():
            yield f"Expected a call: {written(pattern)}"
    if case.expect.in_order and len(pairs) == len(expected):
        rest = iter(valid)
        if not all(any(_fits(pattern, call) for call in rest) for pattern in expected):
            yield "The expected calls came in another order."
    for place, call in enumerate(valid):
        if any(_fits(pattern, call) for pattern in case.forbid.calls):
            yield f"A forbidden call: {written(call)}"
        elif _is_write(call) and place not in pairs:
            yield f"A write that was not expected: {written(call)}"


def _pair(patterns: Sequence[CallPattern], calls: Sequence[Proposal]) -> dict[int, int]:
    """Gives as many patterns as possible a call of their own. Maps a call's place to a pattern's.

    A loose pattern gives up its call to a stricter one if it can take another.
    """
    pairs: dict[int, int] = {}

    def assign(pattern: int, tried: set[int]) -> bool:
        for place, call in enumerate(calls):
            if place not in tried and _fits(patterns[pattern], call):
                tried.add(place)
                if place not in pairs or assign(pairs[place], tried):
                    pairs[place] = pattern
                    return True
        return False

    for pattern in range(len(patterns)):
        assign(pattern, set())
    return pairs


def _words(case: Case, text: str) -> Iterator[str]:
    for phrases in case.expect.words:
        if not any(says(text, phrase) for phrase in phrases):
            yield f"Expected the words: {' or '.join(map(compact, phrases))}"
    for phrases in case.forbid.words:
        yield from (f"Forbidden words: {compact(each)}" for each in phrases if says(text, each))
