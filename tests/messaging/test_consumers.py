"""The middleware around a handler, against a real consumer."""

import asyncio
import signal
from contextlib import asynccontextmanager

import pytest

from sayso.contracts import subjects
from sayso.messaging.app import ConsumerRouter, run_app
from sayso.messaging.bus import Outage, connect
from sayso.messaging.retries import Later
from tests.support.embedded import failing
from tests.support.observing import eventually, stored
from tests.support.servers import NatsServer, wait_until
from tests.support.stack import Stack

PROPOSED = subjects.event("call.proposed", subjects.Address("owner", "conversation"))


@asynccontextmanager
async def worker(bus, handle, concurrency=1):
    async with connect(bus.settings, "test") as own:
        router = ConsumerRouter(own, subjects.VALIDATOR, concurrency=concurrency)
        router.durable_subscriber(handle)
        async with run_app(own, router):
            yield router


async def queue_is(bus, *, running, waiting):
    info = await bus.js.consumer_info(subjects.EVENT_STREAM, subjects.VALIDATOR.name)
    return (info.num_ack_pending, info.num_pending) == (running, waiting)


@pytest.mark.parametrize("slots", [1, 2, 40])
async def test_messages_beyond_the_slots_stay_in_the_stream_and_none_is_lost(bus, slots):
    started, finish = [], asyncio.Event()

    async def handle(number: int):
        started.append(number)
        await finish.wait()

    for number in range(slots + 3):
        await bus.js.publish(PROPOSED, b"%d" % number)
    async with worker(bus, handle, slots):
        await eventually(lambda: len(started) == slots)
        assert await queue_is(bus, running=slots, waiting=3)
        finish.set()
        await eventually(lambda: queue_is(bus, running=0, waiting=0))
    assert started == list(range(slots + 3))


async def test_work_that_outlasts_the_drain_is_given_back_at_once(bus):
    bus.settings = bus.settings.model_copy(update={"drain_timeout": 0.1})
    started = []

    async def hang(number: int):
        started.append(number)
        await asyncio.Event().wait()

    await bus.js.publish(PROPOSED, b"1")
    async with worker(bus, hang):
        await eventually(lambda: started)
    other = await bus.js.pull_subscribe_bind(subjects.VALIDATOR.name, subjects.EVENT_STREAM)
    assert (await other.fetch(timeout=5))[0].data == b"1"


async def test_a_worker_goes_on_after_its_fetch_is_cancelled(bus):
    """nats-py does that by mistake, if the connection is lost at just the wrong moment."""
    started, finish = [], asyncio.Event()

    async def handle(number: int):
        started.append(number)
        await finish.wait()

    async with worker(bus, handle, concurrency=2) as router:
        await bus.js.publish(PROPOSED, b"1")
        await eventually(lambda: started)
        [subscriber] = router.subscribers
        [fetching] = subscriber.tasks
        fetching.cancel()
        await eventually(lambda: subscriber.tasks and fetching not in subscriber.tasks)

        await bus.js.publish(PROPOSED, b"2")
        await eventually(lambda: len(started) == 2)
        finish.set()
        await eventually(lambda: queue_is(bus, running=0, waiting=0))
    assert started == [1, 2]


async def test_being_put_back_and_outages_use_up_no_retries(bus):
    bus.settings = bus.settings.model_copy(update={"max_deliveries": 2})
    outcomes = [KeyError(), Later(0.01), Later(0.01), Outage(), KeyError()]

    async def handle(_: int):
        if outcomes:
            raise outcomes.pop(0)

    await bus.js.publish(PROPOSED, b"1")
    async with worker(bus, handle):
        await eventually(lambda: queue_is(bus, running=0, waiting=0))
    assert (outcomes, await stored(bus, subjects.DEAD_STREAM)) == ([], [])


async def test_a_handlers_own_timeout_is_dead_lettered_even_if_giving_up_fails(bus):
    bus.settings = bus.settings.model_copy(update={"max_deliveries": 2})

    async def give_up(_):
        raise KeyError

    await bus.js.publish(PROPOSED, b"{}")
    async with failing(bus, subjects.VALIDATOR, TimeoutError(), give_up=give_up) as tries:
        await eventually(lambda: queue_is(bus, running=0, waiting=0))
    assert (len(tries), len(await stored(bus, subjects.DEAD_STREAM))) == (2, 1)


def test_a_service_whose_connection_nats_has_closed_says_so_and_can_be_stopped(tmp_path):
    users = tmp_path / "users.conf"
    users.write_text("authorization {users: [{user: a, password: old}]}")
    login = {"nats_user": "a", "nats_password": "old"}
    with (
        NatsServer(tmp_path / "nats", "-c", users) as nats,
        Stack(tmp_path, services=["proposal-validator"], nats_url=nats.url, **login) as stack,
    ):
        validator = stack["proposal-validator"]
        users.write_text("authorization {users: [{user: a, password: new}]}")
        nats.child.send_signal(signal.SIGHUP)

        wait_until(lambda: not validator.is_ready(), "the connection to close")
        with pytest.raises(OSError, match="503"):
            validator.get("/healthz")
        assert validator.terminate() == 0
