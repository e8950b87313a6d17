"""Rewrites Swagger 2.0 as OpenAPI 3, so that the rest of the importer knows only one form.

Schemas stay where they are, so references such as `#/definitions/Pet` still hold.
"""

from typing import Any

from sayso.manifest.authoring.openapi.quoting import is_true
from sayso.manifest.authoring.openapi.references import Inexpressible, entries, followed
from sayso.runtime.json_tree import descend, quoted

_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_OF_PARAMETER = {"name", "in", "required", "description"}
_STYLES: dict[str, dict[str, Any]] = {
    "csv": {"explode": False},
    "ssv": {"style": "spaceDelimited"},
    "tsv": {"style": "tabDelimited"},
    "pipes": {"style": "pipeDelimited"},
    "multi": {},
    "brackets": {"style": "deepObject"},
}


def upgrade_root(root: dict[str, Any]) -> None:
    for _, value in list(descend(root)):
        if isinstance(value, dict) and is_true(value.get("x-nullable")):
            value["nullable"] = True
    root["components"] = {"securitySchemes": entries(root, "securityDefinitions")}
    root["servers"] = [{"url": root.get("basePath") or ""}]


def upgraded_operation(root: Any, fields: dict[str, Any], shared: Any) -> dict[str, Any]:
    """The result includes the parameters that the path's operations share."""
    declared = {}
    for listed in (shared, fields.get("parameters")):
        if not isinstance(listed or [], list):
            raise Inexpressible('"parameters" is not a list')
        for raw in listed or []:
            if not isinstance(parameter := followed(root, raw), dict):
                raise Inexpressible("the parameter is not an object")
            declared[str(parameter.get("in")), str(parameter.get("name"))] = parameter

    consumes = fields.get("consumes") or root.get("consumes") or []
    kinds = [str(kind) for kind in (consumes if isinstance(consumes, list) else [consumes])]
    bodies = [p for (place, _), p in declared.items() if place == "body"]
    form = {name: p for (place, name), p in declared.items() if place == "formData"}
    others = [p for (place, _), p in declared.items() if place not in {"body", "formData"}]
    responses = entries(fields, "responses")
    return fields | {
        "parameters": [_parameter(parameter) for parameter in others],
        "requestBody": _body(bodies[-1], kinds) if bodies else _form(form, kinds),
        "responses": {status: _response(root, raw) for status, raw in responses.items()},
    }


def _parameter(parameter: dict[str, Any]) -> dict[str, Any]:
    own = {key: value for key, value in parameter.items() if key in _OF_PARAMETER}
    return own | _style(parameter) | {"schema": _schema(parameter)}


def _schema(parameter: dict[str, Any]) -> Any:
    """Swagger has a schema's keywords in the parameter itself, but some documents use `schema`."""
    keywords = {key: value for key, value in parameter.items() if key not in _OF_PARAMETER}
    return parameter.get("schema") or {"type": "string"} | keywords


def _style(parameter: dict[str, Any]) -> dict[str, Any]:
    name = str(parameter.get("collectionFormat") or "csv")
    if name not in _STYLES:
        raise Inexpressible(f"the collectionFormat {quoted(name)} is none of {', '.join(_STYLES)}")
    return _STYLES[name]


def _body(parameter: dict[str, Any], kinds: list[str]) -> dict[str, Any]:
    media = {"schema": parameter.get("schema")}
    return parameter | {"content": dict.fromkeys(kinds or ["application/json"], media)}


def _form(fields: dict[str, dict[str, Any]], kinds: list[str]) -> dict[str, Any] | None:
    if not fields:
        return None
    required = [name for name, field in fields.items() if is_true(field.get("required"))]
    properties = {
        name: {"allOf": [_schema(field)], "description": field.get("description")}
        for name, field in fields.items()
    }
    media = {
        "schema": {"type": "object", "properties": properties, "required": required},
        "encoding": {name: _style(field) for name, field in fields.items()},
    }
    forms = [kind for kind in kinds if kind.lower().startswith(_FORMS)] or _FORMS[:1]
    return {"required": bool(required), "content": dict.fromkeys(forms, media)}


def _response(root: Any, raw: Any) -> Any:
    try:
        response = followed(root, raw)
    except Inexpressible:
        return raw  # An operation can be called although its response is described badly.
    if isinstance(response, dict) and "schema" in response:
        return response | {"content": {"application/json": {"schema": response["schema"]}}}
    return response
