"""What follows an append. All of it is safe to repeat, and is repeated on a redelivery."""

from pydantic_core import to_json

from sayso.chat_agent import index
from sayso.contracts import subjects
from sayso.contracts.cloud_events import announcement_fields
from sayso.contracts.events import PUBLIC_TYPES, TurnEnded, TurnStarted
from sayso.contracts.log import Entry
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import Logged
from sayso.messaging.bus import Bus, Outgoing


async def carry_out(bus: Bus, address: Address, logged: Logged) -> None:
    entry = logged.entry
    if entry.is_tombstone:
        await _erase(bus, address, tombstone=logged)
        return
    await bus.store(_announcements(address, entry))
    for event in entry.events:
        if isinstance(event, TurnStarted) and event.turn == 1:
            await index.add(bus, address, event.text, entry.time)
        if isinstance(event, TurnEnded) and event.outcome != "completed":
            bus.nats.send(subjects.signal("halt", address), b"%d" % event.turn)


def _announcements(address: Address, entry: Entry) -> list[Outgoing]:
    return [
        Outgoing(subjects.event(fields["data"].type, address), to_json(fields), fields["id"])
        for fields in announcement_fields(address, entry)
    ]


async def _erase(bus: Bus, address: Address, tombstone: Logged) -> None:
    """The tombstone stays, so that a command on its way cannot start the conversation anew."""
    purge = bus.js.purge_stream
    bus.nats.send(subjects.signal("halt", address))
    await index.remove(bus, address)
    await bus.store(_announcements(address, tombstone.entry))
    for event_type in PUBLIC_TYPES:
        kept = 1 if event_type == "conversation.erased" else None
        await purge(subjects.EVENT_STREAM, subject=subjects.event(event_type, address), keep=kept)
    await purge(subjects.DEAD_STREAM, subject=subjects.dead_letter("*", address))
    await purge(subjects.LOG_STREAM, subject=subjects.log(address), seq=tombstone.sequence)
    # Last, because the command whose redelivery would finish this is among them.
    await purge(subjects.COMMAND_STREAM, subject=subjects.command("*", address))
