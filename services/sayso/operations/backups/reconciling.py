"""Makes restored streams fit each other, though their snapshots are of different moments."""

from contextlib import suppress
from datetime import datetime

from pydantic import ValidationError

from sayso.chat_agent.announcing import announce
from sayso.contracts import subjects
from sayso.contracts.base import Record
from sayso.contracts.cloud_events import announcements
from sayso.contracts.subjects import EVENT_STREAM, EVERYONE, LOG_STREAM, Address
from sayso.event_store.conversation_log import BrokenLog, parse
from sayso.event_store.stored import delete, last_before, scan
from sayso.messaging.bus import Bus, Outgoing

_PLACEHOLDER = Outgoing(
    subjects.event("sequence.skipped", Address("nobody", "nothing")),
    b'{"type":"sayso.sequence.skipped.v1"}',
)


class _Identified(Record):
    id: str


async def skip_delivered_sequences(bus: Bus) -> None:
    """Use up the sequences that a consumer has passed, or it would miss the events with those.

    NATS 2.9 and 2.10 copy a stream's consumers after its messages, when they have moved on.
    """
    consumers = await bus.js.consumers_info(EVENT_STREAM)
    passed = max((each.delivered.stream_seq for each in consumers if each.delivered), default=0)
    sequence = (await bus.js.stream_info(EVENT_STREAM)).state.last_seq
    while sequence < passed:
        sequence = (await bus.publish(_PLACEHOLDER)).seq
        await delete(bus, EVENT_STREAM, sequence)


async def announce_missing(bus: Bus, since: datetime | None) -> None:
    """Announce each entry from `since` on that lacks an event. None is the start of the log.

    That brings back the steps, verdicts and timers of open turns, and the lists of conversations.
    """
    announced = await _event_ids(bus, since)
    after = await last_before(bus, LOG_STREAM, since) if since else 0
    async for stored in scan(bus, LOG_STREAM, subjects.log(EVERYONE), after=after):
        with suppress(BrokenLog):
            address, logged = Address.of(stored.subject), parse(stored.sequence, stored.payload)
            ids = {event.id for event in announcements(address, logged.entry)}
            # An erasure is announced before its purge, which may not have finished.
            if logged.entry.is_tombstone or not ids <= announced:
                await announce(bus, address, logged)


async def _event_ids(bus: Bus, since: datetime | None) -> set[str]:
    ids, after = set(), await last_before(bus, EVENT_STREAM, since) if since else 0
    async for event in scan(bus, EVENT_STREAM, subjects.event("*.*", EVERYONE), after=after):
        with suppress(ValidationError):
            ids.add(_Identified.model_validate_json(event.payload).id)
    return ids
