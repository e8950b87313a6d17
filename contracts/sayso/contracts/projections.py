"""Keeps only the fields of a result that its tool's projection names."""

import re
from collections.abc import Sequence

from pydantic import JsonValue
from pydantic_core import from_json, to_json

from sayso.contracts.results import TRUNCATION_NOTE, count_in

_UNREADABLE = "The response was left out, because it could not be read as JSON."
# Marks of text that may hold fields: JSON, XML, a query string, or the lines of CSV or YAML.
_STRUCTURE = re.compile(r'[{\[<="\n\r]')


def project(body: JsonValue, paths: Sequence[str] | None) -> JsonValue:
    """Keep the fields that the dotted `paths` name. A path applies to each item of a list."""
    if paths is None:
        return body
    if isinstance(body, list):
        return [project(item, paths) for item in body]
    if isinstance(body, str):
        return _project_text(body, paths)
    if not isinstance(body, dict):
        return body
    kept: dict[str, JsonValue] = {}
    for key, value in body.items():
        if key in paths or (key == TRUNCATION_NOTE and count_in(value)):
            kept[key] = value
        elif inner := [path[len(key) + 1 :] for path in paths if path.startswith(f"{key}.")]:
            kept[key] = project(value, inner)
    return kept


def _project_text(text: str, paths: Sequence[str]) -> str:
    """Text where the paths expect fields. JSON is projected, and only a plain line is kept."""
    if not _STRUCTURE.search(text.strip()):
        return text
    # An older page sends a large result as the start of its JSON. That much is projected.
    start = text.removesuffix(TRUNCATION_NOTE)
    try:
        parsed = from_json(start, allow_partial="off" if start == text else "trailing-strings")
    except ValueError:
        return _UNREADABLE
    return to_json(project(parsed, paths)).decode() + text.removeprefix(start)


def is_projected(place: str, name: str, paths: Sequence[str] | None) -> bool:
    """Whether the projection keeps the field `name` at this place in an outline."""
    parent = "" if place == "@" else place.replace("[]", "")
    field = f"{parent}.{name}.".removeprefix(".")
    if name == TRUNCATION_NOTE:
        field = f"{parent}.".removeprefix(".")
    return paths is None or any(field.startswith(f"{p}.") or p.startswith(field) for p in paths)
