"""A worker's slots, against a real consumer."""

import asyncio

from sayso.contracts import subjects
from sayso.messaging import pull
from tests.support.observing import eventually

PROPOSED = subjects.event("call.proposed", subjects.Address("owner", "conversation"))


async def test_messages_beyond_the_slots_wait_and_none_is_lost(bus):
    started, finish = [], asyncio.Event()

    async def process(delivery):
        started.append(delivery.data)
        await finish.wait()
        delivery.ack()

    async def has_unacknowledged(count):
        info = await bus.js.consumer_info(subjects.EVENT_STREAM, subjects.VALIDATOR.name)
        return info.num_ack_pending == count

    sent = [b"%d" % number for number in range(5)]
    for payload in sent:
        await bus.js.publish(PROPOSED, payload)
    puller = pull._Puller(bus, subjects.VALIDATOR, process, slots=2)
    await bus.nats.hear(f"{puller.inbox}.*", puller.receive)
    # As after a freeze, when more was asked for than there are slots.
    bus.nats.send(puller._requests, b'{"batch":5}', f"{puller.inbox}.0")
    await eventually(lambda: has_unacknowledged(5))
    assert started == sent[:2]

    finish.set()

    await eventually(lambda: has_unacknowledged(0))
    assert started == sent
