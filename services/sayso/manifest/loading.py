"""Reads a manifest, and names everything that is wrong with it: the tool and the cause."""

from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from sayso.contracts.base import SaysoError
from sayso.contracts.headers import is_credential
from sayso.contracts.limits import FRAME_BYTES, HEADERS_PER_TOOL, MOST_RESULT_BYTES
from sayso.contracts.manifest import (
    LINK_RULES_PER_TOOL,
    OWN_TOOL_NAMES,
    Assistant,
    LinkRule,
    Lookup,
    Manifest,
    Preview,
    Removal,
    Tool,
    matching,
)
from sayso.manifest.card_faults import card_faults, path_faults
from sayso.manifest.documents import Document, read_document
from sayso.manifest.link_faults import link_faults
from sayso.manifest.schema_faults import Faults, schema_faults
from sayso.manifest.suggestions import suggestion
from sayso.runtime.json_tree import Place, compact, quoted, size_in_bytes, spelled

TOOL_BYTES = FRAME_BYTES
"""A tool's definition travels with every card."""

_PATTERNS = 'must be a list of tool names or patterns, such as ["listBooks", "issue*"].'
_EXPECTED = {
    "name": "must be 1 to 64 of a-z, A-Z, 0-9, _ and -, as Bedrock requires.",
    "description": "must be text that tells the model and the user what the tool does.",
    "risk": 'must be "read", "write" or "destructive".',
    "arguments": 'must be a JSON Schema with "type": "object", or be left out.',
    "projection": 'must be a list of dotted paths, such as ["id", "author.name"].',
    "operation": 'must be a method and a path, such as "GET /books/{id}".',
    "result_bytes": f"must be a whole number from 256 to {MOST_RESULT_BYTES}.",
    "headers": 'must be a list of header names, such as ["X-Total-Count"].',
    "moves_page": "must be true or false.",
    "title": 'must be 1 to 200 characters of text, such as "Delete book {id}".',
    "preview": 'must be an object with a "tool", and may have "arguments", "name", "fields" and '
    'up to 8 "details".',
    "lookups": 'must give each argument an object with "tool", "arguments" and "name".',
    "undo": 'must be "restore", or an object with "tool", "arguments" and "from_result".',
    "links": f'must be a list of up to {LINK_RULES_PER_TOOL} objects, each with "names" and "url".',
    "http": 'must be an object with only "base_path", "body_type" and "styles".',
    "search": "must be true or false.",
    "instructions": "must be text.",
    "pinned": _PATTERNS,
    "assistants": "must give each assistant's name (1 to 64 of a-z, A-Z, 0-9, _ and -) an object "
    'with "instructions" and "tools".',
    "version": "must be the number 1. A higher one needs a newer Sayso.",
    "tools": "must be a list. For no tools, write [].",
    "$schema": "must be text.",
}
_INNER_MODELS: dict[str | int, tuple[type[BaseModel], int]] = {
    "preview": (Preview, 1),
    "lookups": (Lookup, 2),
    "undo": (Removal, 1),
    "links": (LinkRule, 2),
}
"""For each key of a tool that holds objects: their model, and how deep they lie."""
_EXPECTED_INSIDE = {
    "tool": "must be the name of a tool.",
    "arguments": 'must give each argument of that tool one of this tool, such as {"id": "bookId"}.',
    "name": 'must be a dotted path, such as "author.name".',
    "fields": 'must give each argument a dotted path, such as {"shelf": "shelf.id"}.',
    "details": 'must be a list of up to 8 dotted paths, such as ["state", "author.name"].',
    "from_result": 'must give each argument a dotted path, such as {"bookId": "id"}.',
    "objects": 'must be a dotted path, such as "items".',
    "names": 'must be a list of 1 to 4 templates in quotes, such as ["#{number}", "{title}"].',
    "url": 'must be a template in quotes, such as "{html_url}" or "/books/{id}".',
    "title": 'must be a template in quotes, such as "{title}".',
}


def load_manifest(path: Path) -> Manifest:
    """Raises one `SaysoError` that lists every fault, a line each."""
    document = read_document(path)
    if faults := _manifest_faults(document):
        raise SaysoError("\n".join(f"{path}: {fault}" for fault in faults))
    return Manifest.model_validate(document.root)


def _manifest_faults(document: Document) -> list[str]:
    root = document.root
    if not isinstance(root, dict):
        return ['a manifest is an object with a list of "tools".']
    if "tools" not in root and root.keys() & {"openapi", "swagger"}:
        return ["this is an OpenAPI document. Make a manifest with `sayso manifest from-openapi`."]
    faults = [(place, "is given more than once.") for place in document.duplicate_keys]
    tools = root["tools"] if isinstance(root.get("tools"), list) else []
    faults += _field_faults(Manifest, root | {"tools": []} if tools else root)
    for index, tool in enumerate(tools):
        faults += [(("tools", index, *place), cause) for place, cause in tool_faults(tool)]
    names = Counter(name for tool in tools if (name := _name(tool)))
    if not faults:
        faults += _unmatched_patterns(root, frozenset(names))
        faults += _faults_between_tools([Tool.model_validate(tool) for tool in tools])
    return [f"{_label(place, tools)} {cause}" for place, cause in faults] + [
        f"tool {quoted(name)}: {count} tools have this name."
        for name, count in names.items()
        if count > 1
    ]


def _faults_between_tools(tools: list[Tool]) -> Faults:
    by_name = {tool.name: tool for tool in tools}
    for index, tool in enumerate(tools):
        for place, cause in (*card_faults(tool, by_name), *link_faults(tool)):
            yield ("tools", index, *place), cause


def _unmatched_patterns(root: dict[str, Any], names: frozenset[str]) -> Faults:
    lists: dict[Place, list[str] | None] = {("pinned",): root.get("pinned")}
    for name, assistant in root.get("assistants", {}).items():
        lists["assistants", name, "tools"] = assistant.get("tools")
    for place, patterns in lists.items():
        for pattern in patterns or ():
            if not matching(names, [pattern.removeprefix("!")]):
                yield (
                    place,
                    f"has {quoted(pattern)}, which fits no tool.{suggestion(pattern, names)}",
                )


def tool_faults(tool: Any) -> Faults:
    if not isinstance(tool, dict):
        yield (), "must be an object with a name, a description and a risk."
        return
    try:
        compact(tool).encode()
    except UnicodeEncodeError:
        yield (), "holds half of a surrogate pair, which is not text."
        return
    yield from _field_faults(Tool, tool)
    if tool.get("name") == "__proto__":
        yield ("name",), "cannot be a key of a JavaScript object."
    if tool.get("name") in OWN_TOOL_NAMES:
        yield ("name",), "is that of one of Sayso's own tools."
    if tool.get("moves_page") is True and tool.get("risk") == "destructive":
        yield ("moves_page",), "would run a destructive tool without a card."
    if isinstance(tool.get("description"), str) and tool["description"].isspace():
        yield ("description",), _EXPECTED["description"]
    if isinstance(tool.get("projection"), list):
        yield from _projection_faults(tool["projection"])
    if isinstance(tool.get("headers"), list):
        yield from _header_faults(tool["headers"])
    if (size := size_in_bytes(tool)) > TOOL_BYTES:
        yield (), f"takes {size:,} bytes, and the limit is {TOOL_BYTES:,}."
    elif isinstance(tool.get("arguments"), dict):
        for place, cause in schema_faults(tool["arguments"]):
            yield ("arguments", *place), cause


def _field_faults(model: type[BaseModel], fields: dict[str, Any]) -> Faults:
    try:
        model.model_validate(fields, strict=True, extra="forbid")
    except ValidationError as error:
        known = [field.alias or name for name, field in model.model_fields.items()]
        # Pydantic faults both forms of `undo`. Only the one that was meant is of interest.
        meant = Removal.__name__ if isinstance(fields.get("undo"), dict) else "literal['restore']"
        faults = [
            fault
            for fault in error.errors()
            if fault["loc"][0] != "undo" or fault["loc"][1:2] in ((), (meant,))
        ]
        yield from dict.fromkeys(_field_fault(fault, known) for fault in faults)


def _field_fault(fault: ErrorDetails, known: list[str]) -> tuple[Place, str]:
    location = fault["loc"]
    if location[0] == "undo":
        location = location[:1] + location[2:]  # The second step names a form of `undo`.
    place = location[:1]
    if place == ("assistants",) and location[2:3] not in ((), ("[key]",)):
        place, known = location[:3], list(Assistant.model_fields)
    key = str(place[-1])
    expected = _PATTERNS if place[2:] == ("tools",) else _EXPECTED.get(key, "")
    if place[0] in _INNER_MODELS:
        model, depth = _INNER_MODELS[place[0]]
        if len(location) > depth:
            place, known = location[: depth + 1], list(model.model_fields)
            key = str(place[-1])
            expected = _EXPECTED_INSIDE.get(key, expected)
    if fault["type"] == "extra_forbidden" and place == location:
        hint = suggestion(key, known) or f" The keys are {', '.join(known)}."
        return place, f"is not a known key.{hint}"
    missing = "is missing. It " if fault["type"] == "missing" else ""
    return place, missing + expected


def _projection_faults(paths: list[Any]) -> Faults:
    for index, path in enumerate(paths):
        if isinstance(path, str):
            yield from path_faults(("projection", index), path)


def _header_faults(names: list[Any]) -> Faults:
    if len(names) > HEADERS_PER_TOOL:
        yield ("headers",), f"lists {len(names)} names, and the limit is {HEADERS_PER_TOOL}."
    for index, name in enumerate(names):
        if isinstance(name, str) and is_credential(name):
            cause = f"is {quoted(name)}, which may hold a credential or a cookie. Remove it."
            yield ("headers", index), cause


def _name(tool: Any) -> str | None:
    name = tool.get("name") if isinstance(tool, dict) else None
    return name if isinstance(name, str) else None


def _label(place: Place, tools: list[Any]) -> str:
    match place:
        case ("tools", int(index), *inside):
            name = _name(tools[index])
            tool = f"tool {quoted(name)}:" if name else f"tool number {index + 1}:"
            return f"{tool} {spelled(inside)}".rstrip()
        case _:
            return spelled(place)
