"""Fills a store with copies of one real cycle, each under a user and a conversation of its own."""

import asyncio
import json
import secrets

from sayso.contracts import subjects

_TRIGGERS = {consumer.subject.removesuffix(".*.*") for consumer in subjects.CONSUMERS}
_AT_ONCE = 40


async def stored_messages(side):
    """All that the log and the event stream hold, once the side has no work left."""
    await side.settle()
    stored = {}
    for stream in subjects.LOG_STREAM, subjects.EVENT_STREAM:
        state = (await side.js.stream_info(stream)).state
        sequences = range(state.first_seq, state.last_seq + 1)
        stored[stream] = [await side.js.get_msg(stream, sequence) for sequence in sequences]
    return stored


async def fill(side, first_turn, events):
    owner = subjects.Address.of(first_turn[subjects.LOG_STREAM][0].subject).owner
    index = await side.js.get_last_msg(subjects.INDEX_STREAM, subjects.index(owner))
    events_a_copy = sum(len(json.loads(m.data)["events"]) for m in first_turn[subjects.LOG_STREAM])

    async def copy():
        address = subjects.Address(secrets.token_hex(16), secrets.token_hex(8))
        for message in (message for messages in first_turn.values() for message in messages):
            prefix = message.subject.rsplit(".", 2)[0]
            # Stored like the others, but under a type that sets no worker off.
            prefix += "-copy" * (prefix in _TRIGGERS)
            await side.nats.publish(f"{prefix}.{address}", message.data)
        await side.js.publish(subjects.index(address.owner), index.data, timeout=60)

    for _ in range(-(-events // events_a_copy // _AT_ONCE)):
        await asyncio.gather(*(copy() for _ in range(_AT_ONCE)))
        # One acknowledged write to each stream keeps the server from falling behind.
        for stream, (message, *_) in first_turn.items():
            prefix = "sayso.log" if stream == subjects.LOG_STREAM else "sayso.events.turn.ended"
            await side.js.publish(f"{prefix}.filler.filler", message.data, timeout=60)
