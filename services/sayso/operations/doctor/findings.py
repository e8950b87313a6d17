"""What a check reports."""

import os
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "skip", "warn", "fail"]
    text: str


def is_set(prefix: str) -> bool:
    """Whether any variable with this prefix has a value. Like the settings, it ignores case."""
    return any(name.upper().startswith(prefix) and value for name, value in os.environ.items())
