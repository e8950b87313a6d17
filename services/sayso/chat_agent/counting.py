"""Adds each call of a model to its user's count, which budgets and `sayso usage` read.

A call is counted when it ends, and not when its reply is stored. So a command or an event that is
delivered again adds nothing, and a reply that was paid for counts even if it is never stored.
Any replica updates the count by compare-and-set.
"""

import asyncio
import secrets
import time

import structlog
from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.people import User
from sayso.contracts.subjects import Address
from sayso.contracts.usage import DailyUsage, MonthlyUsage
from sayso.event_store.conversation_log import is_erased
from sayso.event_store.stored import Conflict, append
from sayso.event_store.usage import read_month
from sayso.messaging.bus import Bus, Outage, StoreFull

log = structlog.get_logger()

_REMEMBERED_CALLS = 32
_PATIENCE_SECONDS = 30
_PAUSE_SECONDS = 0.5


async def count_call(bus: Bus, address: Address, user: User, call: DailyUsage) -> None:
    """A failure is only logged. Raising would lose the reply, and the model would be paid again."""
    call_id, deadline = secrets.token_hex(6), time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            await _add(bus, address, user, call, call_id)
            return
        except Conflict:
            continue
        except StoreFull:
            break
        except Outage:
            await asyncio.sleep(_PAUSE_SECONDS)
    log.error("usage.not_counted", model=call.model, tokens=call.usage.total)


async def _add(bus: Bus, address: Address, user: User, call: DailyUsage, call_id: str) -> None:
    sequence, month = await read_month(bus, address.owner, call.day)
    if call_id in month.latest_calls:
        return
    # A call can end after `sayso erase` has removed its user, and must not bring the name back.
    is_named = month.user or not await is_erased(bus, address)
    changed = MonthlyUsage(
        user=user if is_named else None,
        days=_with_call(month.days, call),
        latest_calls=(*month.latest_calls, call_id)[-_REMEMBERED_CALLS:],
    )
    await append(bus, subjects.usage(address.owner, call.day), to_json(changed), after=sequence)


def _with_call(days: tuple[DailyUsage, ...], call: DailyUsage) -> tuple[DailyUsage, ...]:
    for place, known in enumerate(days):
        if (known.day, known.assistant, known.model) == (call.day, call.assistant, call.model):
            sums = {
                "calls": known.calls + call.calls,
                "usage": known.usage + call.usage,
                "estimated_tokens": known.estimated_tokens + call.estimated_tokens,
            }
            return (*days[:place], known.model_copy(update=sums), *days[place + 1 :])
    return (*days, call)
