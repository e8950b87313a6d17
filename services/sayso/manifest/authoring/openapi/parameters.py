"""Reads what an operation takes: its parameters, and its body if a model can write it."""

import re
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sayso.manifest.authoring.openapi.document import Operation
from sayso.manifest.authoring.openapi.flattening import flattened
from sayso.manifest.authoring.openapi.references import Inexpressible, entries, followed
from sayso.manifest.authoring.openapi.translation import without_fields
from sayso.manifest.operations import PLACEHOLDER
from sayso.manifest.schema_tree import Schema
from sayso.runtime.json_tree import quoted, spelled

_CREDENTIAL = re.compile(
    r"(x[-_])?(authorization|api[-_]?(key|token)|(access|auth|oauth|bearer|private)[-_]?token"
    r"|client[-_]?secret|cookie)",
    re.IGNORECASE,
)
_IMPERSONATION = re.compile(
    r"(x[-_])?(sudo|impersonate([-_]?(user|as)([-_]?id)?)?|(act|run)[-_]?as([-_]?user)?)",
    re.IGNORECASE,
)
_PREFERRED_BODIES = [
    r"application/json\b(?!-)",
    r".*[/+]json\b|(\*|application)/\*",
    r"application/x-www-form-urlencoded",
    r"multipart/form-data",
    r"text/",
]
_MULTIPART = "multipart/form-data"
_FILE_BODY = re.compile(r"application/(octet-stream|pdf)\b|image/", re.IGNORECASE)
_FILE_NOTE = "The name of a file that the user attached."


class Media(BaseModel):
    shape: Any = Field(default=None, alias="schema")
    encoding: Any = None


class Parameter(Media):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow")

    name: str
    place: Literal["path", "query", "header", "cookie"] = Field(alias="in")
    required: bool | None = None
    description: str | None = None
    content: dict[str, Media] = {}
    type: None = None
    """Swagger 2.0 had `type` here and not in `schema`. It is refused rather than ignored."""


Model = TypeVar("Model", bound=BaseModel)


def _parsed(model: type[Model], what: str, value: Any) -> Model:
    if not isinstance(value, dict):
        raise Inexpressible(f"{what} is not an object")
    if "name" in value:
        what += f" {quoted(str(value['name']))}"
    try:
        return model.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        misplaced = fault["type"] == "none_required"
        cause = 'belongs in "schema"' if misplaced else fault["msg"].lower()
        raise Inexpressible(f"in {what}, {quoted(spelled(fault['loc']))}: {cause}") from None


def parameters_of(root: Any, operation: Operation) -> list[Parameter]:
    """All but optional headers and cookies, and credentials, which the model may never set.

    A later declaration replaces an earlier one: first the path's placeholders, as text, then the
    parameters that the path's operations share, then the operation's own.
    """
    placeholders = PLACEHOLDER.findall(operation.path)
    declared: list[Any] = [{"name": name, "in": "path"} for name in placeholders]
    for listed in (operation.shared_parameters, operation.fields.get("parameters")):
        if not isinstance(listed or [], list):
            raise Inexpressible('"parameters" is not a list')
        declared += listed or []
    parameters = [_parsed(Parameter, "the parameter", followed(root, raw)) for raw in declared]
    distinct = {(parameter.place, parameter.name): parameter for parameter in parameters}
    needed = [p for p in distinct.values() if p.required or p.place in {"path", "query"}]
    return [p for p in needed if p.place == "path" or not _is_credential(root, p.place, p.name)]


def is_credential_name(name: str) -> bool:
    """Whether a parameter of this name says who is calling, or for whom."""
    return bool(_CREDENTIAL.fullmatch(name) or _IMPERSONATION.fullmatch(name))


def _is_credential(root: Any, place: str, name: str) -> bool:
    schemes = entries(root.get("components"), "securitySchemes").values()
    return is_credential_name(name) or any(
        isinstance(s, dict) and (s.get("in"), str(s.get("name")).lower()) == (place, name.lower())
        for s in (followed(root, scheme) for scheme in schemes)
    )


class _RequestBody(BaseModel):
    content: dict[str, Media | None]
    required: bool | None = None
    description: str | None = None


class Body(NamedTuple):
    flat: Schema
    required: bool
    media_type: str
    encoding: Any
    """For a form, how each of its fields is written."""
    files: frozenset[str] = frozenset()
    """The fields of a multipart form that hold files."""
    is_file: bool = False

    @property
    def is_form(self) -> bool:
        return "form" in self.media_type.lower() and "json" not in self.media_type.lower()


def body_of(root: Any, operation: Operation, *, with_files: bool = True) -> Body | None:
    raw = followed(root, operation.fields.get("requestBody"))
    if not raw or not (body := _parsed(_RequestBody, "the request body", raw)).content:
        return None
    kinds = [k for wanted in _PREFERRED_BODIES for k in body.content if re.match(wanted, k.lower())]
    if with_files and (file_body := _file_body(root, body, kinds)):
        return file_body
    if not kinds:
        kind = ", ".join(body.content)
        raise Inexpressible(f"its body is {kind}, not JSON, a form, text or a file")
    media = body.content[kinds[0]] or Media()
    flat = flattened(root, media.shape)
    files = {name for name, field in flat.get("properties", {}).items() if _is_file(root, field)}
    media_type, uploaded = kinds[0], frozenset[str]()
    if files and with_files and re.search("form-(data|urlencoded)", media_type.lower()):
        # Only a multipart form can carry a file, whatever kind of form the document names.
        media_type, uploaded, files = _MULTIPART, frozenset(files), set()
        named = {name: _file_schema(root, flat["properties"][name]) for name in uploaded}
        flat = flat | {"properties": flat["properties"] | named}
    only_files = files and len(files) == len(flat["properties"])
    if _is_file(root, flat) or only_files or files.intersection(flat.get("required", [])):
        raise Inexpressible("it needs a file inside a body that cannot hold one")
    if body.description:
        flat = flattened(root, {"description": body.description}) | flat
    if "*" in media_type:
        media_type = "text/plain" if media_type.startswith("text/") else "application/json"
    whole = Body(flat, bool(body.required), media_type, media.encoding, uploaded)
    # Servers read a form's fields as they read the query, and some look for `sudo` in JSON too.
    credentials = {
        name
        for name in flat.get("properties", {})
        if _IMPERSONATION.fullmatch(name) or (whole.is_form and _is_credential(root, "query", name))
    }
    return whole._replace(flat=without_fields(flat, files | credentials))


def _file_body(root: Any, body: _RequestBody, kinds: list[str]) -> Body | None:
    """A body that is one file. It is chosen only if the API takes no JSON, form or text instead."""
    is_binary = {
        kind: bool(_FILE_BODY.match(kind)) or _is_file(root, (media or Media()).shape)
        for kind, media in body.content.items()
    }
    offered = [kind for kind in is_binary if is_binary[kind] and not re.search("json|form", kind)]
    if not offered or (kinds and kinds[0] not in offered):
        return None
    # With a wildcard, the page sends the file's own type.
    media_type = offered[0] if len(offered) == 1 else "*/*"
    schema = _file_schema(root, {"description": body.description})
    return Body(schema, bool(body.required), media_type, None, is_file=True)


def _file_schema(root: Any, declared: Any) -> Schema:
    flat = flattened(root, declared)
    described = flat.get("description", "").rstrip(".")
    schema: Schema = {"description": f"{described}. {_FILE_NOTE}" if described else _FILE_NOTE}
    if "items" not in flat:
        return {"type": "string"} | schema
    counts = {key: flat[key] for key in ("minItems", "maxItems") if key in flat}
    return {"type": "array", "items": {"type": "string"}} | counts | schema


def _is_file(root: Any, schema: Any) -> bool:
    flat = flattened(root, schema)
    return "binary" in (flat.get("format"), flattened(root, flat.get("items")).get("format"))
