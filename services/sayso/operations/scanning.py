"""Reads streams without a consumer, so that looking changes nothing on the server."""

from collections.abc import AsyncIterator

from sayso.contracts.subjects import Address
from sayso.event_store.stored import Stored, fetch
from sayso.messaging.bus import Bus


async def scan(bus: Bus, stream: str, subject: str, *, after: int = 0) -> AsyncIterator[Stored]:
    """The messages that match `subject`, oldest first."""
    while found := await fetch(bus, stream, sequence=after + 1, subject=subject):
        yield found
        after = found.sequence


async def addresses(bus: Bus, stream: str, subject: str) -> set[Address]:
    """The conversations that have a message which matches `subject`."""
    info = await bus.js.stream_info(stream, subjects_filter=subject)
    return set(map(Address.of, info.state.subjects or ()))
