"""Finds the tools that a request needs. `ranking` says how."""

from collections.abc import Container, Iterable

from sayso.contracts.manifest import Tool


class ToolSearch:
    def __init__(self, tools: Iterable[Tool]) -> None:
        # Imported here, so that a service whose manifest is not searched never loads Tantivy.
        from sayso.manifest.search.ranking import Ranking

        tools = list(tools)
        self._names = [tool.name for tool in tools]
        self._ranking = Ranking(tools)

    def find(self, text: str, limit: int, allowed: Container[str] | None = None) -> list[str]:
        """The names of at most `limit` tools, best first. Empty if no word of the text matches.

        A tool that is not `allowed` is never named, and brings no other tool with it.
        """
        best = self._ranking.best(
            text, limit, lambda at: allowed is None or self._names[at] in allowed
        )
        return [self._names[at] for at in best]
