"""Reads an OpenAPI or Swagger document as a list of operations."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Risk
from sayso.manifest.authoring.openapi.references import (
    FileIncluder,
    Inexpressible,
    followed,
    read_strictly,
)
from sayso.manifest.authoring.openapi.subtypes import spell_out_subtypes
from sayso.manifest.authoring.openapi.swagger import upgrade_root, upgraded_operation
from sayso.manifest.operations import route
from sayso.manifest.suggestions import suggestion
from sayso.runtime.json_tree import quoted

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

    def find(self, written: str | None) -> Operation | None:
        """The one that a tool's `operation` means, even if its placeholders have other names."""
        exact, by_route = self._indexes
        return exact.get(written or "") or by_route.get(route(written or ""))

    @cached_property
    def _indexes(self) -> tuple[dict[str, Operation], dict[str, Operation]]:
        exact = {str(operation): operation for operation in self.operations}
        return exact, {route(written): operation for written, operation in exact.items()}


def read_api(file: Path, *, with_subtypes: bool = True) -> Api:
    if file.parts[:1] in (("http:",), ("https:",)):
        raise SaysoError("An OpenAPI document is never fetched. Download it, and name the file.")
    root = read_strictly(file)
    if fault := _document_fault(root):
        raise SaysoError(f"{file}: {fault}")
    includer = FileIncluder(file, root)
    includer.run()
    if "openapi" not in root:
        upgrade_root(root)
    if with_subtypes and includer.discriminated:
        spell_out_subtypes(root, includer.discriminated)
    api = Api(file, root)
    try:
        paths = followed(root, root["paths"])
    except Inexpressible as reason:
        raise SaysoError(f'{file}: in "paths", {reason}.') from None
    for path, item in paths.items() if isinstance(paths, dict) else ():
        try:
            if not path.startswith("x-"):
                _add_operations(api, path, followed(api.root, item) or {})
        except Inexpressible as reason:
            api.unreadable[path] = str(reason)
    return api


def _document_fault(root: Any) -> str | None:
    if not isinstance(root, dict) or not root.keys() & {"openapi", "swagger"}:
        return 'not an OpenAPI document: it has no "openapi" or "swagger" version at the top.'
    version = str(root.get("openapi", root.get("swagger"))).strip()
    if not re.match(r"3(\.[012](\.|$)|$)" if "openapi" in root else r"2(\.0)*$", version):
        return f"OpenAPI {quoted(version)} is not supported, only 3.0 to 3.2 and Swagger 2.0."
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
        if method in RISK_OF_METHOD:
            try:
                api.operations.append(_operation(api.root, method, path, fields, item))
            except Inexpressible as reason:
                api.unreadable[f"{method} {path}"] = str(reason)
        else:
            hint = suggestion(key, [*map(str.lower, RISK_OF_METHOD), *_BESIDE_METHODS])
            api.unreadable[f"{key} {path}"] = f"not a method that a page can call.{hint}"


def _operation(root: Any, method: str, path: str, fields: Any, item: dict[str, Any]) -> Operation:
    if not isinstance(fields := followed(root, fields), dict):
        raise Inexpressible("the operation is not an object")
    fields = {"servers": item.get("servers")} | fields
    if "openapi" in root:
        return Operation(method, path, fields, item.get("parameters"))
    return Operation(method, path, upgraded_operation(root, fields, item.get("parameters")), None)
