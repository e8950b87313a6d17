"""Reads the count of a user's tokens. Each month is one record, beside their index."""

from datetime import date

from sayso.contracts import subjects
from sayso.contracts.usage import MonthlyUsage
from sayso.event_store.stored import fetch
from sayso.messaging.bus import Bus


async def read_month(bus: Bus, owner: str, day: date) -> tuple[int, MonthlyUsage]:
    """The month that `day` is in, and the sequence that an update must name."""
    found = await fetch(bus, subjects.INDEX_STREAM, subject=subjects.usage(owner, day))
    if found is None:
        return 0, MonthlyUsage()
    return found.sequence, MonthlyUsage.model_validate_json(found.payload)
