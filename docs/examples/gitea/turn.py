"""Lets a job of the stand-in be a plain function, although a model keeps nothing between requests.

For each request the job runs again from its start. A call whose result is in the request gives
that result. The first one that has none ends the run, and is the stand-in's reply.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

import jmespath

from sayso.testing import Call, Reply, Request, Result

FIND = "sayso_find_tools"


class ReplyNow(Exception):
    """Ends this run of the job, with calls to make or with an early answer."""

    def __init__(self, *parts: Call | str) -> None:
        self.reply = Reply(*parts)


class Turn:
    """All that a job may know: what is in one request."""

    def __init__(self, request: Request) -> None:
        self.request = request
        results = list(_results_of_this_turn(request))
        self._searched = {each.arguments["query"] for each in results if each.name == FIND}
        self._results = (each for each in results if each.name != FIND)

    @property
    def now(self) -> datetime:
        facts = self.request.facts
        return datetime.fromisoformat(facts["now"]).astimezone(
            ZoneInfo(facts.get("time_zone", "UTC"))
        )

    def tool(self, words: str) -> str:
        """The name of the tool whose description starts with `words`, from a search if need be."""
        for name, description in self.request.found.items():
            if re.match(rf"{re.escape(words)}(\.| \[)", description, re.IGNORECASE):
                return name
        if words not in self._searched:
            raise ReplyNow(Call(FIND, {"query": words}))
        raise ReplyNow(f"I have no tool for that: “{words}”.")

    def call(self, tool: str, **arguments: object) -> Result:
        [result] = self.call_each(tool, [arguments])
        return result

    def call_each(self, tool: str, arguments: list[dict[str, Any]]) -> list[Result]:
        """In as few replies as the limit allows. Unless all succeed, the job ends and says why."""
        results = self.try_each(tool, arguments)
        for result in results:
            if result.status != "ok":
                raise ReplyNow(f"{tool} did not succeed: `{result.text}`")
        return results

    def try_each(self, tool: str, arguments: list[dict[str, Any]]) -> list[Result]:
        results = list(islice(self._results, len(arguments)))
        if left := arguments[len(results) :][: self.request.facts["limits"]["calls_per_reply"]]:
            if tool not in self.request.tools:
                tool, left = "sayso_call", [{"tool": tool, "arguments": each} for each in left]
            raise ReplyNow(*(Call(tool, each) for each in left))
        return results

    def query(self, query: str, *results: Result) -> list[Any]:
        """The answer for each result. The page is asked about those that came shortened."""
        names = [each.json.get("shortened", {}).get("result") for each in results]
        asked = [{"query": query, "result": name} for name in names if name]
        answers = self.call_each("sayso_query", asked)
        if any("shortened" in answer.json for answer in answers):
            raise ReplyNow("That is more than I can read at once.")
        return [
            answers.pop(0).body if name else jmespath.search(query, result.body)
            for name, result in zip(names, results, strict=True)
        ]


def _results_of_this_turn(request: Request) -> Iterator[Result]:
    """`request.results` has only the last step's, so these are read from Bedrock's own format."""
    blocks = [block for message in request.body["messages"] for block in message["content"]]
    asked = max(at for at, block in enumerate(blocks) if block.get("text") == request.text)
    calls = {each["toolUse"]["toolUseId"]: each["toolUse"] for each in blocks if "toolUse" in each}
    for block in blocks[asked:]:
        if result := block.get("toolResult"):
            call = calls[result["toolUseId"]]
            yield Result(call["name"], call["input"], result["content"][0]["text"])


Job = Callable[..., str]
JOBS: dict[str, Job] = {}


def job(wording: str) -> Callable[[Job], Job]:
    """Registers a job. Each word in capitals stands for an argument that the user fills in."""
    return lambda function: JOBS.setdefault(wording, function)


def script(request: Request) -> Reply | str:
    if not request.tools:  # Sayso asks for a summary of a long conversation.
        return "The user asked about a repository, and was answered."
    for wording, function in JOBS.items():
        pattern = re.sub(r"\b[A-Z]{2,}\b", "(.+?)", re.escape(wording.rstrip("?")))
        if asked := re.fullmatch(rf"{pattern}[.?]?", request.text.strip(), re.IGNORECASE):
            try:
                return function(Turn(request), *asked.groups())
            except ReplyNow as early:
                return early.reply
    wordings = "".join(f"\n- {wording}" for wording in JOBS)
    return f"I am a scripted stand-in, not a language model. I understand only these:\n{wordings}"
