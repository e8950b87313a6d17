"""Reads the conversations that were active in a period, and no others.

The log is one stream in the order of time. So this walks it back from its end, and stops at the
first entry that is older than the period, however many lie before that.
"""

import asyncio
from collections.abc import AsyncIterator
from datetime import datetime
from typing import NamedTuple

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.cloud_events import AnyCloudEvent
from sayso.contracts.events import TurnStarted
from sayso.contracts.people import User
from sayso.contracts.subjects import LOG_STREAM, Address
from sayso.event_store.stored import Stored, scan
from sayso.messaging.bus import Bus
from sayso.operations.conversations import read_trail

_WINDOW = 256
_PARTS = 16
"""Of a window, read at the same time. One request after another would mostly wait for NATS."""


class ActiveConversation(NamedTuple):
    address: Address
    user: User
    trail: list[AnyCloudEvent]
    """All of it, so also what came before the period."""


class Unreadable(NamedTuple):
    address: Address
    reason: str

    def __str__(self) -> str:
        return f"Conversation {self.address.conversation} is left out. {self.reason}"


async def read_active(
    bus: Bus, since: datetime | None, user: User | None = None
) -> AsyncIterator[ActiveConversation | Unreadable]:
    """The last active comes first. Erased conversations are passed over."""
    seen: set[Address] = set()
    async for window in _windows_back(bus, user):
        recent = [stored for stored in window if since is None or stored.time >= since]
        addresses = dict.fromkeys(Address.of(stored.subject) for stored in recent)
        reads = [_read(bus, address) for address in addresses if address not in seen]
        seen.update(addresses)
        for found in filter(None, await asyncio.gather(*reads)):
            yield found
        if len(recent) < len(window):
            return


async def _read(bus: Bus, address: Address) -> ActiveConversation | Unreadable | None:
    try:
        trail = await read_trail(bus, address)
    except SaysoError as error:
        return Unreadable(address, str(error))
    users = [each.data.user for each in trail if isinstance(each.data, TurnStarted)]
    return ActiveConversation(address, users[0], trail) if users else None


async def _windows_back(bus: Bus, user: User | None) -> AsyncIterator[list[Stored]]:
    """NATS searches only forwards, so this reads windows of sequences and turns each around."""
    subject = subjects.log(Address(user.owner if user else "*", "*"))
    state = (await bus.js.stream_info(LOG_STREAM)).state
    end, size = state.last_seq, _WINDOW
    while end >= max(state.first_seq, 1):
        # One user's entries lie far apart, and each part would search on to the next of them.
        start, step = max(end - size, 0), size if user else size // _PARTS
        parts = [_between(bus, subject, at, min(at + step, end)) for at in range(start, end, step)]
        window = [stored for part in await asyncio.gather(*parts) for stored in part]
        yield window[::-1]
        # Long stretches hold nothing where conversations were erased, or are other users'.
        end, size = start, _WINDOW if window else size * 2


async def _between(bus: Bus, subject: str, after: int, last: int) -> list[Stored]:
    found = []
    async for stored in scan(bus, LOG_STREAM, subject, after=after):
        if stored.sequence > last:
            break
        found.append(stored)
    return found
