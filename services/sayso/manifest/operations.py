"""Reads a tool's `operation`, such as `GET /books/{id}`."""

import re
from typing import Any

from sayso.contracts.manifest import Tool

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def route(operation: str) -> str:
    """The same for `GET /books/{id}` and `GET /books/{bookId}`."""
    return PLACEHOLDER.sub("{}", operation)


def path_segments(operation: str) -> list[str]:
    """Some documents add a `?query` or a `#fragment` to a path. It is left out."""
    path = re.findall(r"(?:\{[^{}]*\}|[^?#])*", operation.partition(" ")[2])[0]
    return re.findall(r"(?:\{[^{}]*\}|[^/])+", path)


def path_arguments(tool: Tool) -> dict[str, str]:
    """The name of each argument that goes into the path, with the placeholder that it fills.

    These are the arguments marked `x-in: path`, and those named like a placeholder that no marked
    argument fills.
    """
    fields: Any = tool.arguments.get("properties", {})
    marked = {
        name: str(field.get("x-name", name))
        for name, field in fields.items()
        if isinstance(field, dict) and field.get("x-in") == "path"
    }
    placeholders = PLACEHOLDER.findall("/".join(path_segments(tool.operation or "")))
    return {name: name for name in placeholders if name not in marked.values()} | marked
