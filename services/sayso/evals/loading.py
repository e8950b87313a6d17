"""Reads a file of cases, and names everything that is wrong with it: the case and the cause.

A misspelt tool or argument is a fault too, since forbidding it would be a check that cannot fail.
"""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema_rs import ValidationErrorKind as Kind
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from sayso.chat_agent.rules.finding import FIND_TOOLS
from sayso.contracts.base import JsonObject, SaysoError
from sayso.contracts.manifest import Manifest, Tool, matching
from sayso.contracts.people import PageContext
from sayso.contracts.query import QUERY
from sayso.contracts.results import CallError, Shortened
from sayso.evals import cases
from sayso.evals.cases import CallPattern, Case, CaseFile, Situation
from sayso.evals.patterns import is_condition
from sayso.manifest.documents import read_document
from sayso.manifest.schema_faults import Faults, compile_schema
from sayso.manifest.suggestions import no_such_tool, suggestion
from sayso.proposal_validator.reasons import explain
from sayso.runtime.json_tree import Place, descend, quoted, spelled

_HELD_BY: dict[str, type[BaseModel]] = {
    "defaults": Situation,
    "cases": Case,
    "context": PageContext,
    "results": cases.CannedResult,
    "error": CallError,
    "shortened": Shortened,
    "earlier": cases.EarlierTurn,
    "expect": cases.Expected,
    "forbid": cases.Forbidden,
    "calls": CallPattern,
}
_CAUSES = {
    "missing": "is missing",
    "model_type": "must be an object with keys",
    "dict_type": "must be an object with keys",
    "list_type": "must be a list",
    "too_short": "must not be empty",
    "string_type": "must be text. Put it in quotes",
}


def load_cases(path: Path, manifest: Manifest) -> list[Case]:
    """Raises one `SaysoError` that lists every fault, a line each."""
    document = read_document(path)
    root = document.root
    if not (isinstance(root, dict) and "cases" in root):
        raise SaysoError(f'{path}: a file of cases is an object with a list of "cases".')
    faults = [(place, "is given more than once.") for place in document.duplicate_keys]
    faults += _value_faults(root)
    try:
        file = CaseFile.model_validate(root, extra="forbid")
        faults = faults or list(_file_faults(file, manifest))
    except ValidationError as error:
        faults += map(_field_fault, error.errors())
    if faults:
        lines = (f"{path}: {_label(place, root)} {cause}" for place, cause in faults)
        raise SaysoError("\n".join(lines))
    return [case.with_defaults(file.defaults) for case in file.cases]


def _value_faults(root: Any) -> Faults:
    for place, value in descend(root):
        texts = [each for each in (*place[-1:], value) if isinstance(each, str)]
        if any("\ud800" <= character <= "\udfff" for text in texts for character in text):
            yield place, "holds half of a surrogate pair, which is not text."
        elif isinstance(value, float) and not math.isfinite(value):
            yield place, "is not a finite number."


def _field_fault(fault: ErrorDetails) -> tuple[Place, str]:
    place = fault["loc"]
    if fault["type"] == "extra_forbidden":
        parents = [key for key in place[:-1] if isinstance(key, str)]
        model = _HELD_BY[parents[-1]] if parents else CaseFile
        known = (cases.CannedResult if parents[-2:] == ["earlier", "calls"] else model).model_fields
        hint = suggestion(str(place[-1]), known) or f" The keys are {', '.join(known)}."
        return place, f"is not a known key.{hint}"
    if "words" in place:
        # A single phrase was made a list of one, which the file does not show.
        place = place[: place.index("words") + 2]
    said = fault["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ")
    return place, f"{_CAUSES.get(fault['type'], said)}."


def _file_faults(file: CaseFile, manifest: Manifest) -> Faults:
    tools = {tool.name: tool for tool in (*manifest.tools, QUERY, FIND_TOOLS)}
    situations: dict[Place, Situation] = {("defaults",): file.defaults}
    situations |= {("cases", index): case for index, case in enumerate(file.cases)}
    for place, situation in situations.items():
        if (name := situation.assistant) and name not in manifest.assistants:
            hint = suggestion(name, manifest.assistants)
            yield (*place, "assistant"), f"is {quoted(name)}, which the manifest lacks.{hint}"
        for pattern in situation.tools or ():
            if not matching(frozenset(tools), [pattern.removeprefix("!")]):
                yield (*place, "tools"), f"does not fit. {no_such_tool(pattern, tools)}"
        for inside, call in _calls(situation):
            for cause in _call_faults(call, tools):
                yield (*place, *inside), f"does not fit the manifest. {cause}"
    for name, count in Counter(case.name for case in file.cases).items():
        if count > 1:
            yield ("cases",), f"has {count} with the name {quoted(name)}."


def _calls(situation: Situation) -> Iterator[tuple[Place, CallPattern]]:
    yield from ((("results", at), call) for at, call in enumerate(situation.results))
    if isinstance(situation, Case):
        for key, check in {"expect": situation.expect, "forbid": situation.forbid}.items():
            yield from (((key, "calls", at), call) for at, call in enumerate(check.calls))


def _call_faults(call: CallPattern, tools: dict[str, Tool]) -> Iterator[str]:
    if call.tool in tools:
        yield from _argument_faults(call.arguments, tools[call.tool])
    elif not matching(frozenset(tools), [call.tool]):
        yield no_such_tool(call.tool, tools)


def _argument_faults(arguments: JsonObject, tool: Tool) -> Iterator[str]:
    """Only what no valid call could fit, since arguments may be left out."""
    conditions = [place for place, value in descend(arguments) if is_condition(value)]
    errors = (
        error
        for error in compile_schema(tool.arguments).iter_errors(arguments)
        if isinstance(error.kind, Kind.Type | Kind.Enum | Kind.AdditionalProperties)
        and not any(tuple(error.instance_path[: len(place)]) == place for place in conditions)
    )
    return (f"{cause}." for cause in explain(errors))


def _label(place: Place, root: JsonObject) -> str:
    match place, root["cases"]:
        case ("cases", int(index), *inside), list(listed):
            case = listed[index]
            name = case.get("name") if isinstance(case, dict) else None
            label = quoted(name) if isinstance(name, str) else f"number {index + 1}"
            return f"case {label}: {spelled(inside)}" if inside else f"case {label}"
    return spelled(place)
