"""Purges what the streams hold of an erased conversation."""

from sayso.contracts import subjects
from sayso.contracts.events import PUBLIC_TYPES
from sayso.contracts.subjects import Address
from sayso.messaging.bus import Bus


async def purge(bus: Bus, address: Address, *, tombstone: int) -> None:
    """All but the entry with the sequence `tombstone`, and its announcement.

    The tombstone stays so that a command which is on its way cannot start the conversation anew.
    """
    purge_stream = bus.js.purge_stream
    for kind in PUBLIC_TYPES:
        kept = 1 if kind == "conversation.erased" else None
        await purge_stream(subjects.EVENT_STREAM, subject=subjects.event(kind, address), keep=kept)
    await purge_stream(subjects.DEAD_STREAM, subject=subjects.dead_letter("*", address))
    await purge_stream(subjects.LOG_STREAM, subject=subjects.log(address), seq=tombstone)
    # Commands go last. If this process dies first, the `erase` among them comes again.
    await purge_stream(subjects.COMMAND_STREAM, subject=subjects.command("*", address))
