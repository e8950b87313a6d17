"""Reads how a call is written as an HTTP request, and which response headers the model needs."""

import re
from collections.abc import Sequence
from typing import Any

from sayso.contracts.headers import is_credential
from sayso.contracts.limits import HEADERS_PER_TOOL
from sayso.contracts.manifest import Http
from sayso.manifest.authoring.openapi.document import Operation
from sayso.manifest.authoring.openapi.flattening import flattened
from sayso.manifest.authoring.openapi.parameters import Body, Parameter
from sayso.manifest.authoring.openapi.quoting import is_false, is_true
from sayso.manifest.authoring.openapi.references import Inexpressible, entries, followed
from sayso.manifest.operations import PLACEHOLDER
from sayso.manifest.schema_tree import type_names

_ORIGIN = re.compile(r"^([^/]*//[^/]*|\{[^/]*\}|\.)")
_STYLES = {
    "spaceDelimited": "space",
    "pipeDelimited": "pipe",
    "tabDelimited": "tab",
    "deepObject": "deep",
}
_PAGING_HEADER = re.compile(
    r"link|content-range|(x-)?([a-z]{1,20}-)?(pagination-[a-z-]{1,30}|(total|count|has-?more"
    r"|page|per-?page|next|prev|previous|cursor|offset)(-?(count|pages?|items|results|records"
    r"|size|cursor|link|offset|number))?)",
    re.IGNORECASE,
)
_PAGING_ARGUMENT = re.compile(
    r"[$_]?(page|per[-_]?page|page[-_]?(size|number|token)|page\[\w+\]|limit|offset|skip|cursor)",
    re.IGNORECASE,
)
_USUAL_PAGING_HEADERS = ["X-Total-Count", "Link"]


def http_details(
    root: Any, operation: Operation, parameters: Sequence[Parameter], body: Body | None
) -> Http:
    styles: dict[str, dict[str, str]] = {}
    for parameter in parameters:
        if style := _parameter_style(root, parameter):
            styles.setdefault(parameter.place, {})[parameter.name] = style
    for name, field in body.flat.get("properties", {}).items() if body and body.is_form else ():
        if body and (style := _list_style(root, field, entries(body.encoding, name))):
            styles.setdefault("body", {})[name] = style
    body_type = body.media_type if body else None
    return Http(base_path=_base_path(root, operation), body_type=body_type, styles=styles)


def _base_path(root: Any, operation: Operation) -> str:
    """Only the path of the first server. The app knows its own host better than a document does."""
    servers = operation.fields.get("servers") or root.get("servers")
    server = servers[0] if isinstance(servers, list) and servers else None
    if not isinstance(server, dict):
        return ""
    variables = entries(server, "variables")
    url = PLACEHOLDER.sub(
        lambda found: str(entries(variables, found[1]).get("default", found[0])),
        str(server.get("url") or ""),
    )
    path = re.split(r"[?#]", _ORIGIN.sub("", url.strip()))[0]
    return "".join(f"/{segment}" for segment in re.split(r"[/\\\s]", path) if segment)


def _parameter_style(root: Any, parameter: Parameter) -> str | None:
    declared = parameter.model_extra or {}
    if any("json" in kind for kind in parameter.content):
        return "json"
    if parameter.place != "path":
        return _list_style(root, parameter.shape, declared)
    if declared.get("style") in ("label", "matrix"):
        return str(declared["style"])
    if is_true(declared.get("allowReserved")):
        return "slashes"
    style = _list_style(root, parameter.shape, declared)
    return None if style == "comma" else style


def _list_style(root: Any, schema: Any, declared: dict[str, Any]) -> str | None:
    """None for a single value, and for OpenAPI's default, which repeats the name for each item."""
    if "json" in str(declared.get("contentType")):
        return "json"
    types = set(type_names(flattened(root, schema)))
    if types and not types & {"array", "object"}:
        return None
    style = _STYLES.get(str(declared.get("style")))
    if style == "deep" or (style and not is_true(declared.get("explode"))):
        return style
    return "comma" if is_false(declared.get("explode")) else None


def paging_headers(root: Any, operation: Operation, parameters: Sequence[Parameter]) -> list[str]:
    """Many APIs send a count and links that their document omits, or names wrongly.

    So an operation that takes a page is also given the usual two. One that is not sent is ignored.
    """
    names = [
        name
        for status, response in entries(operation.fields, "responses").items()
        if status.startswith("2")
        for name in _declared_headers(root, response)
        if _PAGING_HEADER.fullmatch(name) and not is_credential(name)
    ]
    if any(p.place == "query" and _PAGING_ARGUMENT.fullmatch(p.name) for p in parameters):
        names += _USUAL_PAGING_HEADERS
    return list({name.lower(): name for name in names}.values())[-HEADERS_PER_TOOL:]


def _declared_headers(root: Any, response: Any) -> list[str]:
    try:
        return list(entries(followed(root, response), "headers"))
    except Inexpressible:
        return []
