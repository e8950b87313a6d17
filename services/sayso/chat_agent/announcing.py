"""Tells everyone else about an entry that is in the log.

A worker can die between its append and this. Its command is then delivered again, finds its entry
in the log, and comes here again. So all of this is safe to repeat.
"""

from pydantic_core import to_json

from sayso.chat_agent import index
from sayso.contracts import subjects
from sayso.contracts.cloud_events import announcements
from sayso.contracts.events import ConversationRenamed, TurnEnded, TurnStarted
from sayso.contracts.subjects import Address
from sayso.event_store import erasure
from sayso.event_store.conversation_log import Logged
from sayso.messaging.bus import Bus, Outgoing


async def announce(bus: Bus, address: Address, logged: Logged) -> None:
    entry = logged.entry
    await bus.store(
        [
            Outgoing(subjects.event(event.data.type, address), to_json(event), event.id)
            for event in announcements(address, entry)
        ]
    )
    for event in entry.events:
        if isinstance(event, TurnStarted) and event.turn == 1:
            await index.add(bus, address, event.text, entry.time)
        if isinstance(event, ConversationRenamed):
            await index.renew_title(bus, address)
        if isinstance(event, TurnEnded) and event.outcome != "completed":
            await bus.notify(subjects.signal("halt", address), b"%d" % event.turn)
    if entry.is_tombstone:
        await bus.notify(subjects.signal("halt", address))
        await index.remove(bus, address)
        await erasure.purge(bus, address, tombstone=logged.sequence)
