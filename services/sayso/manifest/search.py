"""Finds the tools that a request needs."""

from collections.abc import Container, Iterable

from sayso.contracts.manifest import Tool


class ToolSearch:
    def __init__(self, tools: Iterable[Tool]) -> None:
        # Imported here, so that a service whose manifest is not searched never loads Tantivy.
        from sayso.manifest.text_index import TextIndex, terms

        self._tools = list(tools)
        self._terms = terms
        self._index = TextIndex(
            terms(f"{tool.name} {tool.operation or ''} {tool.description}") for tool in self._tools
        )

    def find(self, text: str, limit: int, allowed: Container[str] | None = None) -> list[str]:
        """The names of at most `limit` tools, best first. Empty if no word of the text matches."""
        scores = self._index.scores(dict.fromkeys(self._terms(text), 1))
        names = (self._tools[position].name for position in scores)
        return [name for name in names if allowed is None or name in allowed][:limit]
