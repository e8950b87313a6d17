"""Reads an OpenAPI document as a list of operations, and follows `$ref`s within it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Risk
from sayso.manifest.documents import read_document
from sayso.manifest.schema_faults import suggestion
from sayso.manifest.schema_tree import is_local, resolve
from sayso.runtime.json_tree import quoted, spelled

RISK_OF_METHOD: dict[str, Risk] = {
    "GET": "read",
    "HEAD": "read",
    "OPTIONS": "read",
    "POST": "write",
    "PUT": "write",
    "PATCH": "write",
    "DELETE": "destructive",
}

_BESIDE_METHODS = {"summary", "description", "servers", "parameters"}


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    fields: dict[str, Any]
    shared_parameters: Any

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def id(self) -> str:
        return str(self.fields.get("operationId") or "").strip()

    @property
    def tags(self) -> list[str]:
        tags = self.fields.get("tags") or []
        return [str(tag) for tag in (tags if isinstance(tags, list) else [tags])]


@dataclass
class Api:
    file: Path
    root: dict[str, Any]
    operations: list[Operation] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """The entries of `paths` that could not be read as operations, each with the reason."""


def read_api(file: Path) -> Api:
    if file.parts[:1] in (("http:",), ("https:",)):
        raise SaysoError("An OpenAPI document is never fetched. Download it, and name the file.")
    document = read_document(file)
    if fault := _document_fault(document.root):
        raise SaysoError(f"{file}: {fault}")
    if repeated := document.duplicate_keys:
        raise SaysoError(
            "\n".join(f"{file}: {spelled(k)} is given more than once." for k in repeated)
        )
    api = Api(file, document.root)
    for path, item in api.root["paths"].items():
        try:
            if not path.startswith("x-"):
                _add_operations(api, path, followed(api.root, item) or {})
        except Inexpressible as reason:
            api.unreadable[path] = str(reason)
    return api


def _document_fault(root: Any) -> str | None:
    if isinstance(root, dict) and "swagger" in root:
        return "this is Swagger 2.0. Convert it to OpenAPI 3 first, with swagger2openapi."
    if not isinstance(root, dict) or "openapi" not in root:
        return 'not an OpenAPI document: it has no "openapi" version at the top.'
    if not re.match(r"3(\.[01](\.|$)|$)", version := str(root["openapi"]).strip()):
        return f"OpenAPI {quoted(version)} is not supported, only 3.0 and 3.1."
    if not isinstance(root.get("paths"), dict) or not root["paths"]:
        return 'it has no "paths", so there is nothing to call.'
    return None


def _add_operations(api: Api, path: str, item: Any) -> None:
    if not path.startswith("/"):
        raise Inexpressible("a path must start with /")
    if not isinstance(item, dict):
        raise Inexpressible("it must be an object with a key for each method")
    for key, fields in item.items():
        method = key.upper()
        if key in _BESIDE_METHODS or key.startswith("x-"):
            continue
        if method in RISK_OF_METHOD and isinstance(fields, dict):
            api.operations.append(Operation(method, path, fields, item.get("parameters")))
        elif method in RISK_OF_METHOD:
            api.unreadable[f"{method} {path}"] = "the operation is not an object"
        else:
            hint = suggestion(key, [*map(str.lower, RISK_OF_METHOD), *_BESIDE_METHODS])
            api.unreadable[f"{key} {path}"] = f"not a method that a page can call.{hint}"


class Inexpressible(Exception):
    """Why an operation cannot become a tool."""


def look_up(root: Any, reference: Any) -> Any:
    if not isinstance(reference, str):
        raise Inexpressible("a $ref is not text (in YAML, one that starts with # needs quotes)")
    if not is_local(reference):
        raise Inexpressible(
            f"the $ref {quoted(reference)} is not a path within this document, and is never "
            "fetched: bundle the document into one file first"
        )
    try:
        return resolve(root, reference)
    except LookupError:
        raise Inexpressible(f"the $ref {quoted(reference)} points to nothing") from None


def followed(root: Any, value: Any) -> Any:
    """Resolves anything but a schema. Keys beside a `$ref` override those of its target."""
    seen = []
    while isinstance(value, dict) and "$ref" in value:
        beside = dict(value)
        reference = beside.pop("$ref")
        target = look_up(root, reference)
        if reference in seen:
            raise Inexpressible(f"the $ref {quoted(reference)} leads back to itself")
        seen.append(reference)
        value = target | beside if isinstance(target, dict) else target
    return value


def entries(holder: Any, key: str) -> dict[str, Any]:
    """The object under this key. Empty if the document has anything else there."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}
