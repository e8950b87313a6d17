"""Removes what the streams hold of an erased conversation.

A stream that has consumers is not purged. When NATS 2.15 purges a message that is with a worker, it
can also drop the earlier ones that wait for another try, whichever conversation they belong to.
So events are deleted one by one, and queued commands are left to the agent, which refuses each.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sayso.contracts import subjects
from sayso.contracts.events import PUBLIC_TYPES
from sayso.contracts.subjects import EVENT_STREAM, Address
from sayso.event_store.files import purge_files
from sayso.event_store.stored import delete, may_fetch, scan
from sayso.messaging.bus import Bus, StoreFull

_ERASED = "conversation.erased"


async def purge(bus: Bus, address: Address, *, tombstone: int) -> None:
    """All but the entry with the sequence `tombstone`, and its announcement.

    The tombstone stays so that a command which is on its way cannot start the conversation anew.
    """
    await purge_files(bus, address)
    await _remove_events(bus, address)
    await bus.js.purge_stream(subjects.LOG_STREAM, subject=subjects.log(address), seq=tombstone)


@asynccontextmanager
async def making_room(bus: Bus, address: Address) -> AsyncIterator[None]:
    """Erasing starts with writes. If NATS has no room for them, purge now, for the next attempt.

    Two entries stay: the latest may be the tombstone, and another shows that work is left to do.
    """
    try:
        yield
    except StoreFull:
        await purge_files(bus, address)
        await _remove_events(bus, address)
        await bus.js.purge_stream(subjects.LOG_STREAM, subject=subjects.log(address), keep=2)
        raise


async def _remove_events(bus: Bus, address: Address) -> None:
    if may_fetch(bus, EVENT_STREAM):
        await _delete_events(bus, address)
    else:
        await _purge_events(bus, address)
    await bus.js.purge_stream(subjects.DEAD_STREAM, subject=subjects.dead_letter("*", address))


async def _delete_events(bus: Bus, address: Address) -> None:
    async for event in scan(bus, EVENT_STREAM, subjects.event("*.*", address)):
        if event.subject != subjects.event(_ERASED, address):
            await delete(bus, EVENT_STREAM, event.sequence)
    repeated = [each async for each in scan(bus, EVENT_STREAM, subjects.event(_ERASED, address))]
    for event in repeated[:-1]:
        await delete(bus, EVENT_STREAM, event.sequence)


async def _purge_events(bus: Bus, address: Address) -> None:
    """An older nats-account.conf allows nothing else. The first attempt fails, and shows that."""
    for kind in PUBLIC_TYPES:
        kept = 1 if kind == _ERASED else None
        await bus.js.purge_stream(EVENT_STREAM, subject=subjects.event(kind, address), keep=kept)
