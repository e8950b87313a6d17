"""Output for a terminal. What users and models wrote is made safe to print."""

import json
from datetime import UTC, datetime


def plain(text: str) -> str:
    """One line, with an escape for each character that could move, hide or reorder text."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def json_line(value: object) -> str:
    """JSON in ASCII only, since JSON itself allows control characters that a terminal obeys."""
    return json.dumps(value, separators=(",", ":"))


def timestamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S}Z"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
