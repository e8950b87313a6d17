"""What a call's result may hold. The browser applies these rules, and the server again."""

import re
from collections.abc import Sequence

from pydantic import JsonValue
from pydantic_core import from_json, to_json

from sayso.contracts.base import Record
from sayso.contracts.limits import RESULT_BYTES

TRUNCATION_NOTE = "…truncated"
_UNREADABLE = "The response was left out, because it could not be read as JSON."
# Marks of text that may hold fields: JSON, XML, a query string, or the lines of CSV or YAML.
_STRUCTURE = re.compile(r'[{\[<="\n\r]')


class CallError(Record):
    """Only a status and a message, because an SDK's error often holds the request's headers."""

    status: int | None = None
    message: str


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
        if key in paths:
            kept[key] = value
        elif inner := [path[len(key) + 1 :] for path in paths if path.startswith(f"{key}.")]:
            kept[key] = project(value, inner)
    return kept


def _project_text(text: str, paths: Sequence[str]) -> str:
    """Text where the paths expect fields. JSON is projected, and only a plain line is kept."""
    if not _STRUCTURE.search(text.strip()):
        return text
    # A page sends a large result as the start of its JSON, which is projected as far as it goes.
    start = text.removesuffix(TRUNCATION_NOTE)
    try:
        parsed = from_json(start, allow_partial="off" if start == text else "trailing-strings")
    except ValueError:
        return _UNREADABLE
    return to_json(project(parsed, paths)).decode() + text.removeprefix(start)


def truncate_text(text: str) -> str:
    """At most `RESULT_BYTES` of UTF-8, the note included, cut between characters."""
    encoded = text.encode()
    if len(encoded) <= RESULT_BYTES:
        return text
    room = RESULT_BYTES - len(TRUNCATION_NOTE.encode())
    return encoded[:room].decode(errors="ignore") + TRUNCATION_NOTE


def truncate(body: JsonValue) -> JsonValue:
    """A body that is too large becomes a string: the start of its compact JSON, and the note."""
    text = body if isinstance(body, str) else to_json(body).decode()
    shortened = truncate_text(text)
    return body if shortened is text else shortened
