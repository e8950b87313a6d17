"""Reads the value of `--since`."""

import re
from datetime import UTC, datetime, timedelta

from sayso.contracts.base import SaysoError

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def parse_since(text: str, now: datetime) -> datetime:
    """`90s`, `15m`, `1h` or `2d` ago, or an ISO 8601 time, which is in UTC unless it says."""
    try:
        if ago := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", text.strip().lower()):
            return now - timedelta(**{_UNITS[ago[2]]: float(ago[1])})
        time = datetime.fromisoformat(text.strip())
    except (ValueError, OverflowError):
        raise SaysoError(
            f"--since takes a time ago (90s, 15m, 1h, 2d) or an ISO 8601 time, not {text!r}."
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
