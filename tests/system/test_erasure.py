"""Erasing one conversation leaves the work that waits for others as it is."""

import pytest

from sayso.contracts import subjects
from sayso.contracts.subjects import Address
from sayso.event_store import erasure

ERASED, OTHER = Address("owner", "erased"), Address("owner", "other")


@pytest.mark.parametrize("consumer", [subjects.COMMANDS, subjects.DEADLINES], ids=lambda c: c.name)
async def test_a_message_that_waits_for_another_try_still_gets_it(bus, consumer):
    """With a purge, NATS 2.15 takes the first message here for acknowledged."""
    prefix = consumer.subject.removesuffix(".*.*").replace("*", "user")
    worker = await bus.js.pull_subscribe_bind(consumer.name, consumer.stream)

    async def delivered(address, payload):
        await bus.js.publish(f"{prefix}.{address}", payload)
        [message] = await worker.fetch()
        return message

    waiting = await delivered(OTHER, b"waiting")
    await delivered(ERASED, b"being worked on")
    later = [await delivered(OTHER, b"later") for _ in range(2)]
    await erasure.purge(bus, ERASED, tombstone=1)
    await later[0].ack_sync()

    await waiting.nak()
    [again] = await worker.fetch(timeout=20)
    assert again.data == b"waiting"
