"""Follows a `$ref` within the document, and never out of it."""

from typing import Any

from sayso.manifest.schema_tree import is_local, resolve
from sayso.runtime.json_tree import quoted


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
    """A path item, parameter, body or response. Keys beside a `$ref` override its target's."""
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
