"""Merges path, query and body into one object of arguments."""

from collections.abc import Sequence
from typing import Any

from sayso.manifest.authoring.openapi.flattening import flattened
from sayso.manifest.authoring.openapi.names import camel_case, unused
from sayso.manifest.authoring.openapi.parameters import Body, Parameter
from sayso.manifest.authoring.openapi.translation import COMBINING, Translator
from sayso.manifest.schema_faults import ARGUMENT_NAME
from sayso.manifest.schema_tree import Schema, type_names

_ANOTHER_PATH = ["", ".", ".."]
"""Values that would lead to another path, which a schema of text in the path excludes.

The validator rejects them anyway, but without the exclusion these tools' fingerprints would change.
"""


def merged(translator: Translator, parameters: Sequence[Parameter], body: Body | None) -> Schema:
    properties: dict[str, Any] = {}
    required = []
    own_names = {parameter.name for parameter in parameters}
    for parameter in parameters:
        name = parameter.name
        if name in properties or not ARGUMENT_NAME.fullmatch(name):
            wanted = f"{parameter.place} {name}" if name in properties else name
            name = unused(camel_case(wanted) or parameter.place, own_names | properties.keys())
        properties[name] = _parameter_schema(translator, parameter)
        if name != parameter.name:
            properties[name]["x-name"] = parameter.name
        if parameter.required or parameter.place == "path":
            required.append(name)

    dependencies = {}
    if body and _can_spread(translator.writable(body.flat), set(properties)):
        fields = translator.translate_flat(body.flat | {"additionalProperties": False})
        properties |= _with_file_marks(fields, body)["properties"]
        required += fields.get("required", [])
        dependencies = fields.get("dependentRequired", {})
    elif body:
        name = unused("body", properties)
        properties[name] = _with_file_marks(translator.translate_flat(body.flat), body) | {
            "x-in": "body"
        }
        required += [name] if body.required else []

    rules = {"required": required, "dependentRequired": dependencies}
    return {
        "type": "object",
        "properties": properties,
        **{keyword: value for keyword, value in rules.items() if value},
        "additionalProperties": False,
    }


def _with_file_marks(schema: Schema, body: Body) -> Schema:
    """`x-file` says that a string is the name of an attachment, in whose place the file is sent."""

    def marked(field: Schema) -> Schema:
        return field | ({"items": marked(field["items"])} if "items" in field else {"x-file": True})

    if body.is_file:
        return marked(schema)
    if not body.files:
        return schema
    fields = schema["properties"].items()
    return schema | {"properties": {k: marked(v) if k in body.files else v for k, v in fields}}


def _can_spread(flat: Schema, taken: set[str]) -> bool:
    """Whether the body is a plain object whose fields can be arguments under their own names."""
    names = {*flat.get("properties", {}), *flat.get("required", [])}
    return (
        bool(flat.get("properties"))
        and "object" in (type_names(flat) or ["object"])
        and not flat.keys() & (COMBINING | {"not", "const", "enum", "patternProperties"})
        and flat.get("additionalProperties", False) in (True, False, {})
        and all(ARGUMENT_NAME.fullmatch(name) and name not in taken for name in names)
    )


def _parameter_schema(translator: Translator, parameter: Parameter) -> Schema:
    shapes = [parameter.shape, *(media.shape for media in parameter.content.values())]
    shape = next((shape for shape in shapes if shape is not None), {"type": "string"})
    described = {"allOf": [shape], "description": parameter.description or None}
    schema = translator.translate_flat(flattened(translator.root, described))
    is_fixed = schema.keys() & {"enum", "const", "not"} or schema.get("format") == "uuid"
    if (
        parameter.place == "path"
        and "string" in (type_names(schema) or ["string"])
        and not is_fixed
    ):
        schema["not"] = {"enum": _ANOTHER_PATH}
    return schema | {"x-in": parameter.place}
