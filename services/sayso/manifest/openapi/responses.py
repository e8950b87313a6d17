"""What an operation's successful responses hold, so that a projection can be checked."""

from collections.abc import Iterator, Sequence
from typing import Any

from sayso.manifest.openapi.all_of import flattened
from sayso.manifest.openapi.document import Operation
from sayso.manifest.openapi.references import Inexpressible, followed


def may_return(root: Any, operation: Operation, path: str) -> bool:
    """False only where the document lists the response's fields and this is not among them."""
    try:
        schemas = list(_success_schemas(root, operation))
        return not schemas or any(_may_hold(root, schema, path, []) for schema in schemas)
    except (Inexpressible, RecursionError):
        return True


def _success_schemas(root: Any, operation: Operation) -> Iterator[Any]:
    for status, response in _entries(operation.fields, "responses"):
        if status.startswith("2"):
            for _, media in _entries(followed(root, response), "content"):
                yield media.get("schema") if isinstance(media, dict) else None


def _entries(holder: Any, key: str) -> list[tuple[str, Any]]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return list(value.items()) if isinstance(value, dict) else []


def _may_hold(root: Any, schema: Any, path: str, within: Sequence[Any]) -> bool:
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
