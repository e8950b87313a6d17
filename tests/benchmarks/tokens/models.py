"""The scripts that stand in for a model on each side. Each does the least that its tools allow.

A script calls a tool only after it has been sent that tool with the arguments that it uses, and
takes every value from what it has been sent. Both know the names of GitHub's response fields.
"""

import json
import re

from sayso.testing import Call, Reply
from tests.benchmarks.tokens.jobs import SEARCH_WORDS


class _Script:
    def __init__(self, job):
        self._work, self.request = job.work(self), None

    def __call__(self, request):
        self.request = request
        try:
            return Reply(*next(self._work))
        except StopIteration as end:
            return Reply(end.value)

    def step(self, *calls):
        """One reply of the model's. Gives the results of its calls."""
        yield calls
        return self.request.results


class SaysoScript(_Script):
    def find(self, *tools):
        if missing := [tool for tool in tools if tool not in self.request.found]:
            yield from self.step(*(_find_tools(SEARCH_WORDS[tool]) for tool in missing))

    def call(self, tool, arguments):
        if not self._knows(tool, arguments):
            yield from self.step(_find_tools(tool))
        assert self._knows(tool, arguments)
        return (yield from self._body(Call("sayso_call", {"tool": tool, "arguments": arguments})))

    def length(self, items):
        return int(re.fullmatch(r"…truncated: (\d+) items in all", items[-1])[1])

    def last_body(self, _):
        return self._query("[-1].body")

    def draft_numbers(self, _):
        return self._query("[?draft].number")

    def number_with_title(self, _, word):
        return self._query(f"[?contains(title, '{word}')].number | [0]")

    def workflow_paths(self, _):
        return self._query("workflow_runs[].path")

    def _knows(self, tool, arguments):
        return all(re.search(rf"\b{name}\??:", self.request.found[tool]) for name in arguments)

    def _query(self, query):
        assert "sayso_query" in self.request.tools
        return self._body(Call("sayso_query", {"query": query}))

    def _body(self, call):
        [result] = yield from self.step(call)
        assert result.status == "ok", result.text
        return result.body


def _find_tools(query):
    return Call("sayso_find_tools", {"query": query})


class PydanticScript(_Script):
    """A stored result has one field on each line, so a pattern reads a column and no more."""

    def __init__(self, job, *, knows_names):
        super().__init__(job)
        self._knows_names = knows_names

    def find(self, *tools):
        if missing := [tool for tool in tools if tool not in self.request.tools]:
            queries = missing if self._knows_names else [SEARCH_WORDS[tool] for tool in missing]
            yield from self.step(*(Call("search_tools", {"queries": [q]}) for q in queries))

    def call(self, tool, arguments):
        assert tool in self.request.tools, f"{tool} is not among {self.request.tools}"
        [result] = yield from self.step(Call(tool, arguments))
        assert "stored to handle" in result.text, result.text
        return result.text

    def length(self, preview):
        return int(re.search(r"shape: \[(\d+) items", preview)[1])

    def last_body(self, preview):
        read = _read(preview, "body", from_end=True, limit=1)
        [lines] = yield from self.step(read)
        return _values(lines, "body", indent=4)[0]

    def draft_numbers(self, preview):
        numbers, drafts = yield from self.step(_read(preview, "number"), _read(preview, "draft"))
        pulls = zip(_values(numbers, "number", 4), _values(drafts, "draft", 4), strict=True)
        return [number for number, is_draft in pulls if is_draft]

    def number_with_title(self, preview, word):
        grep = Call("grep_tool_result", {"handle": _handle(preview), "pattern": word})
        [lines] = yield from self.step(grep)
        return _values(lines, "number", indent=4)[0]

    def workflow_paths(self, preview):
        [lines] = yield from self.step(_read(preview, "path"))
        return _values(lines, "path", indent=6)


def _handle(preview):
    return re.search(r"stored to handle '([^']+)'", preview)[1]


def _read(preview, field, **options):
    arguments = {"handle": _handle(preview), "pattern": f'"{field}"', **options}
    return Call("read_tool_result", arguments)


def _values(lines, field, indent):
    """The indent tells a record's own field from one of the same name further in."""
    pattern = rf'^(?:\d+[-:])? {{{indent}}}"{field}": (.*?),?$'
    return [json.loads(value) for value in re.findall(pattern, lines.text, re.MULTILINE)]
