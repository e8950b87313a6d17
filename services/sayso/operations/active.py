"""Reads the conversations that were active in a period, and no others.

The log is one stream in the order of time. So this walks it back from its end, and stops at the
first entry that is older than the period, however many lie before that.
"""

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
    seen = set()
    async for stored in _scan_back(bus, subjects.log(Address(user.owner if user else "*", "*"))):
        if since and stored.time < since:
            return
        if (address := Address.of(stored.subject)) in seen:
            continue
        seen.add(address)
        try:
            trail = await read_trail(bus, address)
        except SaysoError as error:
            yield Unreadable(address, str(error))
            continue
        if users := [each.data.user for each in trail if isinstance(each.data, TurnStarted)]:
            yield ActiveConversation(address, users[0], trail)


async def _scan_back(bus: Bus, subject: str) -> AsyncIterator[Stored]:
    """NATS searches only forwards, so this reads windows of sequences and turns each around."""
    state = (await bus.js.stream_info(LOG_STREAM)).state
    end, size = state.last_seq, _WINDOW
    while end >= max(state.first_seq, 1):
        start, window = max(end - size, 0), []
        async for stored in scan(bus, LOG_STREAM, subject, after=start):
            if stored.sequence > end:
                break
            window.append(stored)
        for stored in reversed(window):
            yield stored
        # Long stretches hold nothing where conversations were erased, or are other users'.
        end, size = start, _WINDOW if window else size * 2
