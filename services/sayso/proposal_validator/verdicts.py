"""The verdict on a proposal. Nothing here does I/O."""

from collections.abc import Iterable
from itertools import islice
from typing import Literal

from pydantic import Field

from sayso.contracts.commands import Accept, Reject
from sayso.contracts.events import CallProposed
from sayso.contracts.limits import REASON_CHARACTERS
from sayso.contracts.manifest import Manifest
from sayso.manifest.schema_faults import compile_schema, suggestion
from sayso.proposal_validator.browser_limits import beyond_browser_limits
from sayso.proposal_validator.paths import path_faults, routes_of
from sayso.proposal_validator.reasons import explain
from sayso.runtime.json_tree import quoted

Cause = Literal["unknown_tool", "limits", "schema"]

_MAX_FAULTS = 8


class Rejection(Reject):
    cause: Cause = Field(exclude=True)


class Validator:
    def __init__(self, manifest: Manifest) -> None:
        self._tools = {tool.name: tool for tool in manifest.tools}
        self._schemas = {tool.name: compile_schema(tool.arguments) for tool in manifest.tools}
        self._routes = routes_of(manifest.tools)

    def judge(self, proposal: CallProposed) -> Accept | Rejection:
        name, arguments = proposal.tool, proposal.arguments
        if name not in self._tools:
            reason = f"There is no tool named {quoted(name)}.{suggestion(name[:64], self._tools)}"
            return _reject(proposal, "unknown_tool", reason)
        if reason := _summary(beyond_browser_limits(arguments)):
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
