"""Where a manifest and the API that it describes have grown apart."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import jsonschema_rs
from jsonschema_rs.canonical import CanonicalizationError, Containment

from sayso.contracts.manifest import Manifest, Tool
from sayso.manifest.openapi.document import Api
from sayso.manifest.openapi.references import Inexpressible
from sayso.manifest.openapi.responses import may_return
from sayso.manifest.openapi.tools import Importer
from sayso.manifest.operations import route
from sayso.manifest.refresh import severity
from sayso.manifest.schema_tree import ANNOTATIONS, Schema, map_children, subschemas
from sayso.runtime.json_tree import compact, quoted

_SHOWN_CHARACTERS = 200


class Drift(NamedTuple):
    tool: str
    cause: str
    breaks_calls: bool
    """False for what may be on purpose, such as an argument that is withheld from the model."""


def find_drift(manifest: Manifest, api: Api) -> Iterator[Drift]:
    importer = Importer(api)
    exact = {str(operation): name for name, operation in importer.operations.items()}
    by_route = {route(operation): name for operation, name in exact.items()}
    for tool in manifest.tools:
        wanted = tool.operation or ""
        name = exact.get(wanted) or by_route.get(route(wanted)) or tool.name
        if name not in importer.operations:
            missing = tool.operation or "operation of this name"
            yield Drift(tool.name, f"the API has no {missing}.", tool.operation is not None)
            continue
        operation = importer.operations[name]
        if tool.operation and route(tool.operation) != route(str(operation)):
            yield Drift(tool.name, f"{tool.operation} is now {operation}.", True)
        for path in tool.projection or []:
            if not may_return(api.root, operation, path):
                yield Drift(tool.name, f"the response has no {quoted(path)} to project.", True)
        try:
            current = importer.tool(name)
        except Inexpressible as reason:
            yield Drift(tool.name, f"its arguments were not compared: {reason}.", False)
            continue
        if severity(tool.risk) < severity(current.risk):
            yield Drift(tool.name, f'its risk is "{tool.risk}", but it is {operation}.', False)
        yield from (Drift(tool.name, *found) for found in _argument_drift(tool, current))


def _argument_drift(tool: Tool, current: Tool) -> Iterator[tuple[str, bool]]:
    ours, theirs = _constraints(tool.arguments), _constraints(current.arguments)
    if ours == theirs:
        return
    our_names, their_names = ours.get("properties", {}), theirs["properties"]
    for name in dict.fromkeys([*our_names, *their_names]):
        if name in theirs.get("required", []) and name not in ours.get("required", []):
            yield f"the API requires {quoted(name)}, and the tool does not.", True
        elif name not in our_names:
            yield f"the API also takes {quoted(name)}.", False
        elif name not in their_names:
            yield f"the API does not take {quoted(name)}.", True
        else:
            yield from _schema_drift(name, _argument(ours, name), _argument(theirs, name))


def _schema_drift(name: str, ours: Schema, theirs: Schema) -> Iterator[tuple[str, bool]]:
    if ours == theirs:
        return
    wanted = compact(theirs["allOf"][0])
    shown = wanted if len(wanted) <= _SHOWN_CHARACTERS else wanted[:_SHOWN_CHARACTERS] + "…"
    match _covers(theirs, ours):
        case Containment.NO:
            yield f"{quoted(name)} allows values that the API does not. It takes {shown}.", True
        case Containment.YES if _covers(ours, theirs) == Containment.YES:
            return
        case Containment.YES:
            yield f"{quoted(name)} allows less than the API, which takes {shown}.", False
        case _:
            yield f"{quoted(name)} differs from the API, which takes {shown}.", False


def _covers(wider: Schema, narrower: Schema) -> object:
    try:
        first, second = (
            jsonschema_rs.canonicalize(schema, validate_formats=True, offline=True)
            for schema in (wider, narrower)
        )
        return first.covers(second)
    except (CanonicalizationError, jsonschema_rs.ValidationError):
        return None


def _argument(arguments: Schema, name: str) -> Schema:
    schema = arguments["properties"][name]
    refers = any("$ref" in inner for _, inner in subschemas(schema))
    shared: Schema = {
        key: arguments[key] for key in ("$defs", "definitions") if refers and key in arguments
    }
    return {"allOf": [schema], **shared}


def _constraints(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    kept = {k: v for k, v in schema.items() if k not in ANNOTATIONS and not k.startswith("x-")}
    return map_children(kept, _constraints)
