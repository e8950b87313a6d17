"""The count of each user's tokens. It is kept apart from conversations, and outlives them."""

from datetime import date
from typing import Literal

from sayso.contracts.base import Id, Record
from sayso.contracts.history import Usage
from sayso.contracts.people import User


class DailyUsage(Record):
    """The calls to one model, for one assistant, that ended on one day in UTC."""

    day: date
    assistant: str | None
    model: str
    """As `vendor:id`."""
    calls: int
    usage: Usage
    estimated_tokens: int
    """How many of those tokens are an estimate, because the vendor gave no count."""


class MonthlyUsage(Record):
    """One user's month."""

    version: Literal[1] = 1
    user: User | None = None
    """None if all the calls ended after their conversations were erased."""
    days: tuple[DailyUsage, ...] = ()
    latest_calls: tuple[Id, ...] = ()
    """A write that got no answer is tried again. By these ids it can tell if it was stored."""

    def tokens_on(self, day: date) -> int:
        return sum(each.usage.total for each in self.days if each.day == day)
