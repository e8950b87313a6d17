"""The verdict on a proposal. Nothing here does I/O."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal

from pydantic import Field

from sayso.contracts.base import JsonObject
from sayso.contracts.commands import Accept, Reject
from sayso.contracts.events import CallProposed
from sayso.contracts.limits import FRAME_BYTES, JSON_DEPTH, REASON_CHARACTERS
from sayso.contracts.manifest import Manifest
from sayso.contracts.query import QUERY
from sayso.manifest.schema_faults import compile_schema
from sayso.manifest.suggestions import no_such_tool
from sayso.proposal_validator.paths import path_faults, routes_of
from sayso.proposal_validator.reasons import explain, subject
from sayso.runtime.json_tree import descend, size_in_bytes

Cause = Literal["unknown_tool", "limits", "schema"]

_MAX_FAULTS = 8
ARGUMENT_BYTES = FRAME_BYTES // 2
ARGUMENT_DEPTH = JSON_DEPTH - 2
"""An edit wraps the arguments in a command and a frame, so both limits leave room for those."""

_MAX_SAFE_INTEGER = 2**53 - 1


class Rejection(Reject):
    cause: Cause = Field(exclude=True)


class Validator:
    def __init__(self, manifest: Manifest) -> None:
        self._tools = {tool.name: tool for tool in (*manifest.tools, QUERY)}
        self._schemas = {name: compile_schema(tool.arguments) for name, tool in self._tools.items()}
        self._routes = routes_of(manifest.tools)

    def judge(self, proposal: CallProposed) -> Accept | Rejection:
        name, arguments = proposal.tool, proposal.arguments
        if name not in self._tools:
            return _reject(proposal, "unknown_tool", no_such_tool(name, self._tools))
        if reason := _summary(_beyond_browser_limits(arguments)):
            return _reject(proposal, "limits", reason)
        if reason := _summary(explain(self._schemas[name].iter_errors(arguments))):
            return _reject(proposal, "schema", reason)
        if reason := _summary(path_faults(self._tools[name], arguments, self._routes)):
            return _reject(proposal, "schema", reason)
        return Accept(call=proposal.call, revision=proposal.revision, definition=self._tools[name])


def _summary(faults: Iterable[str]) -> str:
    return " ".join(f"{fault}." for fault in dict.fromkeys(islice(faults, _MAX_FAULTS)))


def _reject(proposal: CallProposed, cause: Cause, reason: str) -> Rejection:
    if len(reason) > REASON_CHARACTERS:
        reason = reason[: REASON_CHARACTERS - 1] + "…"
    return Rejection(call=proposal.call, revision=proposal.revision, reason=reason, cause=cause)


def _beyond_browser_limits(arguments: JsonObject) -> Iterator[str]:
    """What no schema may allow, because a page could not show it and run it unchanged."""
    if size_in_bytes(arguments) > ARGUMENT_BYTES:
        yield f"The arguments must take at most {ARGUMENT_BYTES:,} bytes as JSON"
        return
    for place, value in descend(arguments):
        if isinstance(value, dict | list) and len(place) >= ARGUMENT_DEPTH:
            yield f"{subject(place[:1])} is nested too deeply: the limit is {ARGUMENT_DEPTH} levels"
            return
        if place[-1:] == ("__proto__",):
            yield f"{subject(place)} is not allowed as a key"
        elif isinstance(value, int | float) and not abs(value) <= _MAX_SAFE_INTEGER:
            yield f"{subject(place)} must be within ±{_MAX_SAFE_INTEGER}, or a browser rounds it"
