"""What a call's result may hold beside its body, and how a cut in the body is marked.

The page applies the rules of `projections.py`, `headers.py` and `shortening.py`, and the server
applies them again. Their twins are in `web/src/`, and tests hold each pair together.
"""

import re
from typing import Annotated

from pydantic import Field, JsonValue

from sayso.contracts.base import Id, Record

TRUNCATION_NOTE = "…truncated"
_COUNT = re.compile(
    f"{TRUNCATION_NOTE}: ([0-9]{{1,15}}) items in all|([0-9]{{1,15}}) fields in all"
)
Outline = dict[str, list[str]]


class CallError(Record):
    """Only a status and a message, because an SDK's error often holds the request's headers."""

    status: int | None = None
    message: str


class Shortened(Record):
    """What goes with a result that was over the limit."""

    bytes: Annotated[int, Field(ge=0, lt=2**53)]
    """The size of the whole."""
    fields: Outline
    """The names of the fields at each JMESPath, such as `{"items[]": ["id", "title"]}`."""
    name: Id | None = None
    """What a query calls the whole result, if the page has kept it."""


def count_in(note: JsonValue) -> int:
    """The count in the note of an earlier cut, or 0."""
    found = _COUNT.fullmatch(note) if isinstance(note, str) else None
    return int(found[1] or found[2]) if found else 0
