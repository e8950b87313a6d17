"""What a browser would do with a call, from canned results and with no request to any API."""

import re
from collections import Counter
from collections.abc import Sequence

import jmespath

from sayso.contracts.base import Json, digest
from sayso.contracts.commands import Report
from sayso.contracts.events import CallValidated
from sayso.contracts.projections import project
from sayso.contracts.query import QUERY
from sayso.contracts.results import CallError
from sayso.contracts.shortening import shorten
from sayso.evals.cases import CannedResult
from sayso.evals.patterns import call_fits

# A browser reads the `true` in `done == true` as a value, and the library as a field's name.
_QUOTED_OR_KEYWORD = re.compile(r"""(['"`])(?:\\.|(?!\1).)*\1|([=!]=)\s*(true|false|null)\b""")


class Page:
    def __init__(self, canned: Sequence[CannedResult]) -> None:
        self._canned, self._uses = canned, Counter[int]()
        self._whole: dict[str, Json] = {}

    def result_for(self, card: CallValidated) -> CannedResult | None:
        """The first that fits. Several for the same call take turns, and the last one repeats."""
        for place, first in enumerate(self._canned):
            if call_fits(first, card.definition.name, card.arguments):
                key = first.tool, first.arguments
                series = [each for each in self._canned if (each.tool, each.arguments) == key]
                self._uses[place] += 1
                return series[min(self._uses[place], len(series)) - 1]
        return self._query(card) if card.definition.name == QUERY.name else None

    def report(self, card: CallValidated, result: CannedResult) -> Report:
        if result.unknown:
            return Report(call=card.call, status="unknown")
        if result.error:
            return Report(
                call=card.call, status="error", error=result.error, headers=result.headers
            )
        body, shortened = result.body, result.shortened
        if shortened is None:
            whole = project(body, card.definition.projection)
            body, shortened = shorten(whole, card.result_bytes)
            if shortened and card.definition.name != QUERY.name:
                self._whole[name := digest(card.call)[:8]] = whole
                shortened = shortened.model_copy(update={"name": name})
        return Report(
            call=card.call, status="ok", body=body, shortened=shortened, headers=result.headers
        )

    def _query(self, card: CallValidated) -> CannedResult:
        name, query = str(card.arguments.get("result")), str(card.arguments["query"])
        if name not in self._whole:
            return _failed(
                "No such result is kept, so there is nothing to query. If it came from a read, "
                "call that tool again, with narrower arguments if it has any."
            )
        query = _QUOTED_OR_KEYWORD.sub(lambda m: f"{m[2]}`{m[3]}`" if m[2] else m[0], query)
        try:
            return CannedResult(tool=QUERY.name, body=jmespath.search(query, self._whole[name]))
        except (ValueError, TypeError, RecursionError) as error:
            return _failed(
                f"The query failed: {str(error)[:500]}. Put text in 'single quotes', numbers in "
                "`backticks`, and filter out nulls before sorting."
            )


def _failed(message: str) -> CannedResult:
    return CannedResult(tool=QUERY.name, error=CallError(message=message))
