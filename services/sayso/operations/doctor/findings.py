"""What a check reports."""

import os
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "skip", "warn", "fail"]
    text: str


def is_set(pattern: str) -> bool:
    """Whether a variable that matches has a value. Like the settings, it ignores case."""
    return any(fnmatchcase(name.upper(), pattern) and value for name, value in os.environ.items())
