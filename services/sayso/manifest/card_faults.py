"""What is wrong with a tool's `title`, `preview`, `lookups` or `undo`.

They name arguments and other tools, so they are checked once every tool is well formed.
"""

from collections.abc import Mapping
from typing import Any

from sayso.contracts.manifest import Lookup, Preview, RelatedCall, Removal, Tool
from sayso.manifest.operations import PLACEHOLDER
from sayso.manifest.schema_faults import Faults
from sayso.manifest.schema_tree import Schema, resolve, type_names
from sayso.manifest.suggestions import suggestion
from sayso.runtime.json_tree import Place, quoted

CARD_KEYS = ("title", "preview", "lookups", "undo")

Tools = Mapping[str, Tool]


def card_faults(tool: Tool, tools: Tools) -> Faults:
    """The place of each fault starts with one of `CARD_KEYS`."""
    if tool.title is not None:
        yield from _title_faults(tool, tool.title)
    if tool.preview:
        yield from _preview_faults(tool, tool.preview, tools)
    for key, lookup in tool.lookups.items():
        yield from _lookup_faults(tool, key, lookup, tools)
    if tool.undo and tool.risk == "read":
        yield ("undo",), "is for a tool that changes something, and this is a read."
    elif isinstance(tool.undo, Removal):
        yield from _removal_faults(tool, tool.undo, tools)
    elif tool.undo and not (tool.preview and tool.preview.fields):
        yield ("undo",), 'is "restore", which needs the old values that "preview.fields" names.'


def path_faults(place: Place, path: str) -> Faults:
    """A path such as `items[].id` would match nothing in a response."""
    if not all(map(is_field_name, path.split("."))):
        yield place, 'must be one dotted path, such as "items.name". Lists need no [] or *.'


def is_field_name(step: str) -> bool:
    return step == step.strip() and step not in {"", "$"} and not set(step) & set("[]*,.")


def is_kept(path: str, tool: Tool) -> bool:
    """Whether the tool's projection keeps this field of the response."""
    return tool.projection is None or any(f"{path}.".startswith(f"{p}.") for p in tool.projection)


def _title_faults(tool: Tool, title: str) -> Faults:
    if title.isspace():
        yield ("title",), "is blank."
    if set(PLACEHOLDER.sub("", title)) & set("{}"):
        yield ("title",), "has a brace without its partner. Braces name an argument, as in {id}."
    for name in PLACEHOLDER.findall(title):
        if not _takes(tool, name):
            yield ("title",), _not_an_argument(name, tool, "this tool")


def _preview_faults(tool: Tool, preview: Preview, tools: Tools) -> Faults:
    if tool.risk == "read":
        yield ("preview",), "is for a tool that changes something, and this is a read."
        return
    yield from _read_faults(("preview",), tool, preview, tools)
    if preview.name:
        yield from path_faults(("preview", "name"), preview.name)
    for key, path in preview.fields.items():
        place = ("preview", "fields", key)
        yield from key_faults(place, tool, key)
        yield from path_faults(place, path)
        if key in preview.arguments.values():
            yield place, 'is in "preview.arguments" too, so it picks the object and is no change.'
    for index, path in enumerate(preview.details):
        yield from path_faults(("preview", "details", index), path)


def _lookup_faults(tool: Tool, key: str, lookup: Lookup, tools: Tools) -> Faults:
    place = ("lookups", key)
    if faults := list(key_faults(place, tool, key)):
        yield from faults
        return
    yield from _read_faults(place, tool, lookup, tools)
    yield from path_faults((*place, "name"), lookup.name)
    if key not in lookup.arguments.values():
        yield (*place, "arguments"), f"must pass {quoted(key)} to the read."


def _read_faults(place: Place, tool: Tool, call: RelatedCall, tools: Tools) -> Faults:
    """A page runs this call without asking, so it must change nothing."""
    read = tools.get(call.tool)
    if read and read.risk != "read":
        yield (*place, "tool"), f'must be a read, and {quoted(read.name)} is "{read.risk}".'
    else:
        yield from _call_faults(place, tool, call, tools)


def _removal_faults(tool: Tool, removal: Removal, tools: Tools) -> Faults:
    if removal.tool in tools and tools[removal.tool].risk == "read":
        yield ("undo", "tool"), f"must remove something, and {quoted(removal.tool)} is a read."
        return
    yield from _call_faults(("undo",), tool, removal, tools)
    for name, path in removal.from_result.items():
        place = ("undo", "from_result", name)
        yield from path_faults(place, path)
        if name in removal.arguments:
            yield place, 'is in "undo.arguments" too. Keep one of them.'
        if not is_kept(path, tool):
            yield place, f'is {quoted(path)}, which "projection" drops. Add it there.'


def _call_faults(place: Place, tool: Tool, call: RelatedCall, tools: Tools) -> Faults:
    if (other := tools.get(call.tool)) is None:
        hint = suggestion(call.tool, tools)
        yield (*place, "tool"), f"is {quoted(call.tool)}, which is not in the manifest.{hint}"
        return
    if other.moves_page:
        yield (*place, "tool"), f"cannot be {quoted(other.name)}, which moves the page."
        return
    from_result = call.from_result if isinstance(call, Removal) else {}
    for part, names in (("arguments", call.arguments), ("from_result", from_result)):
        for name in names:
            if not _takes(other, name):
                yield (*place, part), _not_an_argument(name, other, quoted(other.name))
    for name, key in call.arguments.items():
        yield from key_faults((*place, "arguments", name), tool, key)
    required: Any = other.arguments.get("required", [])
    for name in required:
        if name not in call.arguments and name not in from_result:
            yield place, f"gives no value for {quoted(name)}, which {quoted(other.name)} requires."


def key_faults(place: Place, tool: Tool, key: str) -> Faults:
    """A key is an argument's name, or else a dotted path into an argument."""
    first, *inner = key.split(".")
    if _takes(tool, key):
        return
    if not _takes(tool, first):
        yield place, _not_an_argument(key, tool, "this tool")
        return
    schema = _listed(tool.arguments).get(first)
    for step in inner:
        if isinstance(schema, dict) and "$ref" in schema:
            schema = resolve(tool.arguments, schema["$ref"])
        if not isinstance(schema, dict):
            return
        is_object = "object" in (type_names(schema) or ["object"])
        is_closed = schema.get("additionalProperties") is False or not is_object
        if is_closed and step not in _listed(schema) and "patternProperties" not in schema:
            yield place, f"names {quoted(key)}, but {quoted(first)} has no such field."
            return
        schema = _listed(schema).get(step)


def _takes(tool: Tool, name: str) -> bool:
    """True too where the schema allows arguments that its `properties` do not list."""
    schema = tool.arguments
    others = schema.get("additionalProperties", schema.get("unevaluatedProperties", False))
    elsewhere = schema.keys() & {"$ref", "if", "dependentSchemas", "patternProperties"}
    return name in _listed(schema) or others is not False or bool(elsewhere)


def _listed(schema: Schema) -> dict[str, Any]:
    return dict(schema.get("properties", {}))


def _not_an_argument(name: str, tool: Tool, called: str) -> str:
    hint = suggestion(name, _listed(tool.arguments))
    return f"names {quoted(name)}, which is not an argument of {called}.{hint}"
