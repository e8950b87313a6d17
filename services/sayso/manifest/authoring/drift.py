"""Finds where a manifest no longer matches the API that it describes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jsonschema_rs
from jsonschema_rs.canonical import CanonicalizationError, Containment

from sayso.contracts.manifest import Manifest, Removal, Tool
from sayso.manifest.authoring.openapi.document import RISK_OF_METHOD, Api, Operation
from sayso.manifest.authoring.openapi.flattening import flattened
from sayso.manifest.authoring.openapi.importer import Importer
from sayso.manifest.authoring.openapi.references import Inexpressible, entries, followed
from sayso.manifest.authoring.update import severity
from sayso.manifest.link_faults import response_paths
from sayso.manifest.operations import route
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
    imported_as = {str(operation): name for name, operation in importer.operations.items()}
    # A tool is matched by its operation, or else by its name.
    names = {
        tool.name: imported_as[str(found)] if (found := api.find(tool.operation)) else tool.name
        for tool in manifest.tools
    }
    for tool in manifest.tools:
        for key, responder, path in _card_paths(tool):
            source = importer.operations.get(names.get(responder, ""))
            if source and not _may_return(api.root, source, path):
                cause = f"the response of {quoted(responder)} has no {quoted(path)} for {key}."
                yield Drift(tool.name, cause, True)
        name = names[tool.name]
        if name not in importer.operations:
            missing = tool.operation or "operation of this name"
            yield Drift(tool.name, f"the API has no {missing}.", tool.operation is not None)
            continue
        operation = importer.operations[name]
        if tool.operation and route(tool.operation) != route(str(operation)):
            yield Drift(tool.name, f"{tool.operation} is now {operation}.", True)
        for path in tool.projection or []:
            if not _may_return(api.root, operation, path):
                yield Drift(tool.name, f"the response has no {quoted(path)} to project.", True)
        try:
            current = importer.tool(name)
        except Inexpressible as reason:
            yield Drift(tool.name, f"its arguments were not compared: {reason}.", False)
            continue
        if severity(tool.risk) < severity(RISK_OF_METHOD[operation.method]):
            yield Drift(tool.name, f'its risk is "{tool.risk}", but it is {operation}.', False)
        differences = list(_argument_drift(tool, current))
        released = importer.first_release_arguments(name) if differences else None
        if _constraints(released) != _constraints(tool.arguments):
            yield from (Drift(tool.name, *found) for found in differences)


def _card_paths(tool: Tool) -> Iterator[tuple[str, str, str]]:
    """Each path that a card, an undo or a link reads, after its key and the responding tool."""
    if preview := tool.preview:
        for path in dict.fromkeys([preview.name, *preview.fields.values(), *preview.details]):
            if path:
                yield "the preview", preview.tool, path
    for key, lookup in tool.lookups.items():
        yield f"the lookup of {quoted(key)}", lookup.tool, lookup.name
    if isinstance(tool.undo, Removal):
        for path in tool.undo.from_result.values():
            yield "the undo", tool.name, path
    for path in dict.fromkeys(path for rule in tool.links for path in response_paths(rule)):
        yield "its links", tool.name, path


def _argument_drift(tool: Tool, current: Tool) -> Iterator[tuple[str, bool]]:
    ours, theirs = _constraints(tool.arguments), _constraints(current.arguments)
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
    """One argument's schema, with the definitions that it needs to stand alone."""
    schema = arguments["properties"][name]
    refers = any("$ref" in inner for _, inner in subschemas(schema))
    shared: Schema = {
        key: arguments[key] for key in ("$defs", "definitions") if refers and key in arguments
    }
    return {"allOf": [schema], **shared}


def _constraints(schema: Any) -> Any:
    """The schema without titles, descriptions and the like, which may differ freely."""
    if not isinstance(schema, dict):
        return schema
    kept = {k: v for k, v in schema.items() if k not in ANNOTATIONS and not k.startswith("x-")}
    return map_children(kept, _constraints)


def _may_return(root: Any, operation: Operation, path: str) -> bool:
    """False only where the document lists the response's fields and this is not among them."""
    try:
        schemas = [
            media.get("schema") if isinstance(media, dict) else None
            for status, response in entries(operation.fields, "responses").items()
            if status.startswith("2")
            for media in entries(followed(root, response), "content").values()
        ]
        return not schemas or any(_may_hold(root, schema, path, []) for schema in schemas)
    except (Inexpressible, RecursionError):
        return True


def _may_hold(root: Any, schema: Any, path: str, within: Sequence[Any]) -> bool:
    """`within` holds the schemas that led here at this level, so that a cycle ends."""
    if schema in within:
        return False
    flat = flattened(root, schema)
    fields = flat.get("properties", {})
    if path in fields or flat.get("additionalProperties"):
        return True
    same_level = flat.get("oneOf", []) + flat.get("anyOf", []) + flat.get("allOf", [])
    same_level += [flat["items"]] if "items" in flat else []
    if not fields and not same_level:
        return flat.get("type") in (None, "object", "array", ["object", "null"])
    return any(_may_hold(root, inner, path, [*within, schema]) for inner in same_level) or any(
        _may_hold(root, inner, path.removeprefix(f"{name}."), [])
        for name, inner in fields.items()
        if path.startswith(f"{name}.")
    )
