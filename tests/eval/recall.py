"""Scores tool search on labelled requests, beside plain BM25.

A file of requests is a JSON list of `{"query": "...", "solution": ["GET /books/{id}", ...]}`.
A request's recall is the share of its solution's operations that are among the tools found.
An operation that the manifest lacks counts as missed.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

from rich.console import Console
from rich.table import Table

from sayso.manifest.loading import load_manifest
from sayso.manifest.search import ToolSearch
from sayso.manifest.text_index import TextIndex, terms


class PlainBM25:
    """The same library and tokenising, over each tool's name, operation and description."""

    def __init__(self, tools):
        self._tools = tools
        self._index = TextIndex(terms(f"{t.name} {t.operation} {t.description}") for t in tools)

    def find(self, text, limit):
        return [self._tools[at].name for at in self._index.scores(set(terms(text)))][:limit]


def recalls(search, tools, requests, limit):
    operations = {tool.name: tool.operation for tool in tools}
    for request in requests:
        found = {operations[name] for name in search.find(request["query"], limit)}
        needed = set(request["solution"])
        yield len(needed & found) / len(needed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("requests", type=Path, nargs="+")
    parser.add_argument("--limit", type=int, default=10)
    options = parser.parse_args()
    tools = load_manifest(options.manifest).tools
    searches = {"Sayso": ToolSearch(tools), "Plain BM25": PlainBM25(tools)}
    table = Table("Requests", "Search", f"Recall at {options.limit}", "Requests with all found")
    for path in options.requests:
        requests = json.loads(path.read_bytes())
        for name, search in searches.items():
            each = list(recalls(search, tools, requests, options.limit))
            table.add_row(path.name, name, f"{mean(each):.1%}", f"{each.count(1)} of {len(each)}")
    Console().print(table)


if __name__ == "__main__":
    main()
