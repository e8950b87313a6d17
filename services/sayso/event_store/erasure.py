"""Purges what the streams hold of an erased conversation."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sayso.contracts import subjects
from sayso.contracts.events import PUBLIC_TYPES
from sayso.contracts.subjects import Address
from sayso.messaging.bus import Bus, StoreFull


async def purge(bus: Bus, address: Address, *, tombstone: int) -> None:
    """All but the entry with the sequence `tombstone`, and its announcement.

    The tombstone stays so that a command which is on its way cannot start the conversation anew.
    """
    await _purge_events(bus, address)
    await bus.js.purge_stream(subjects.LOG_STREAM, subject=subjects.log(address), seq=tombstone)
    # Commands go last. If this process dies first, the `erase` among them comes again.
    await bus.js.purge_stream(subjects.COMMAND_STREAM, subject=subjects.command("*", address))


@asynccontextmanager
async def making_room(bus: Bus, address: Address) -> AsyncIterator[None]:
    """Erasing starts with writes. If NATS has no room for them, purge now, for the next attempt.

    Two entries stay: the latest may be the tombstone, and another shows that work is left to do.
    """
    try:
        yield
    except StoreFull:
        await _purge_events(bus, address)
        await bus.js.purge_stream(subjects.LOG_STREAM, subject=subjects.log(address), keep=2)
        raise


async def _purge_events(bus: Bus, address: Address) -> None:
    purge_stream = bus.js.purge_stream
    for kind in PUBLIC_TYPES:
        kept = 1 if kind == "conversation.erased" else None
        await purge_stream(subjects.EVENT_STREAM, subject=subjects.event(kind, address), keep=kept)
    await purge_stream(subjects.DEAD_STREAM, subject=subjects.dead_letter("*", address))
