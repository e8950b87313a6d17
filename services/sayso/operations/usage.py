"""Reads every user's count of tokens, and adds it up."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple, TypeVar

from sayso.contracts import subjects
from sayso.contracts.history import Usage
from sayso.contracts.people import User
from sayso.contracts.usage import DailyUsage, MonthlyUsage
from sayso.event_store.stored import Stored, last_before, scan
from sayso.messaging.bus import Bus
from sayso.operations.prices import Cost, Prices

Key = TypeVar("Key")

_CLOCK_DIFFERENCE = timedelta(hours=1)
"""A chat-agent's day can begin a little before NATS's does."""


class UsageRow(NamedTuple):
    user: User | None
    """None if the calls ended after their conversations were erased."""
    used: DailyUsage


class Total(NamedTuple):
    calls: int
    usage: Usage
    estimated_tokens: int
    cost: Cost | None
    """None if no prices were given."""


async def read_usage(bus: Bus, since: datetime) -> list[UsageRow]:
    """Tokens are counted by the day, so this has the whole of the `first_day`."""
    first = first_day(since)
    # A record that is rewritten during the scan comes again, and its later copy counts.
    records = {stored.subject: stored.payload async for stored in _written_since(bus, first)}
    months = map(MonthlyUsage.model_validate_json, records.values())
    return [UsageRow(m.user, used) for m in months for used in m.days if used.day >= first]


def first_day(since: datetime) -> date:
    return max(since, datetime.fromtimestamp(0, UTC)).astimezone(UTC).date()


async def _written_since(bus: Bus, day: date) -> AsyncIterator[Stored]:
    start = datetime.combine(day, time(), UTC) - _CLOCK_DIFFERENCE
    after = await last_before(bus, subjects.INDEX_STREAM, start)
    async for stored in scan(bus, subjects.INDEX_STREAM, subjects.index("*"), after=after):
        if subjects.is_usage(stored.subject):
            yield stored


def total(rows: Iterable[UsageRow], prices: Prices | None) -> Total:
    days = [row.used for row in rows]
    return Total(
        calls=sum(day.calls for day in days),
        usage=sum((day.usage for day in days), Usage()),
        estimated_tokens=sum(day.estimated_tokens for day in days),
        cost=_sum([prices.cost(day.model, day.usage) for day in days]) if prices else None,
    )


def totals_by(
    key: Callable[[UsageRow], Key], rows: Iterable[UsageRow], prices: Prices | None
) -> dict[Key, Total]:
    """A total for each value of `key`, the one with the most tokens first."""
    groups: defaultdict[Key, list[UsageRow]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    totals = [(value, total(group, prices)) for value, group in groups.items()]
    return dict(sorted(totals, key=lambda pair: pair[1].usage.total, reverse=True))


def _sum(costs: list[Cost]) -> Cost:
    amount = sum((cost.amount for cost in costs), Decimal(0))
    return Cost(amount, frozenset(name for cost in costs for name in cost.unpriced))
