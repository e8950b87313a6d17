"""The short path through nats-py, held against nats-py's own and a real server."""

import asyncio

import pytest
from nats import errors

from sayso.messaging.bus import connect
from sayso.messaging.delivery import Delivery
from sayso.messaging.nats_client import Message
from sayso.runtime.settings import BusSettings
from tests.support.servers import NatsServer


async def heard(bus, subject):
    messages = asyncio.Queue()
    await bus.nats.hear(subject, messages.put_nowait)
    return messages


@pytest.mark.parametrize(
    "payload", [b"", b"\r\nPUB other 0\r\n\r\n", "é".encode() * 100_000], ids=len
)
@pytest.mark.parametrize("headers", [None, {"Nats-Msg-Id": "a: é", "traceparent": "00-1"}])
@pytest.mark.parametrize("reply", ["", "back"])
async def test_each_path_reads_what_the_other_writes(bus, payload, headers, reply):
    ours, theirs = await heard(bus, "to.ours"), await bus.nats.subscribe("to.theirs")

    await bus.nats.publish("to.ours", payload, reply, headers)
    bus.nats.send("to.theirs", payload, reply, headers)

    for got in await ours.get(), await theirs.next_msg(5):
        assert (got.data, got.reply, got.headers or None) == (payload, reply, headers)


def test_one_header_is_found_by_its_whole_name():
    head = b"NATS/1.0\r\nNats-Last-Sequence: 6\r\nNats-Sequence: 7\r\n\r\n"
    message = Message("subject", "", b"", head)
    assert (message.header(b"Nats-Sequence"), message.header(b"Sequence")) == (b"7", b"")
    assert message.status == ""


async def test_a_request_that_nobody_hears_gets_a_status(bus):
    replies = await heard(bus, "back")
    bus.nats.send("nobody", reply="back")
    assert (await replies.get()).status == "503"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("a 0\r\n\r\nPUB b",), errors.BadSubjectError),
        (("",), errors.BadSubjectError),
        (("a", b"", "b c"), errors.BadSubjectError),
        (("a", b"", "", {"Id": "1\r\nOther: 2"}), errors.BadHeaderError),
        (("a", bytes(2**20 + 1)), errors.MaxPayloadError),
        (("a", bytes(2**20), "", {"Id": "1"}), errors.MaxPayloadError),
    ],
    ids=["subject", "no subject", "reply", "header", "payload", "payload and headers"],
)
async def test_what_would_break_the_connection_is_refused(bus, arguments, error):
    with pytest.raises(error):
        bus.nats.send(*arguments)
    await bus.nats.flush()
    assert bus.nats.stats["reconnects"] == 0


async def test_a_receiver_that_fails_stops_no_other(bus):
    await bus.nats.hear("bad", lambda _: 1 / 0)
    good = await heard(bus, "good")
    bus.nats.send("bad")
    bus.nats.send("good")
    assert (await good.get()).subject == "good"


async def test_no_receiver_outlives_its_subscription(bus):
    before = dict(bus.nats._receivers)
    await (await bus.nats.hear("one", print)).unsubscribe()
    await (await bus.nats.hear("two", print)).drain()
    with pytest.raises(errors.BadSubjectError):
        await bus.nats.hear("no good", print)
    assert bus.nats._receivers == before


async def test_an_outage_keeps_receivers_and_a_bounded_buffer(tmp_path):
    with NatsServer(tmp_path) as server:
        async with connect(BusSettings(nats_url=server.url), "test") as bus:
            messages = await heard(bus, "news")
            server.kill()
            while bus.nats.is_connected:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            for _ in range(2):
                bus.nats.send("news", bytes(800_000))
            with pytest.raises(errors.OutboundBufferLimitError):
                bus.nats.send("news", bytes(800_000))
            server.start()
            assert [len((await messages.get()).data) for _ in range(2)] == [800_000] * 2
        with pytest.raises(errors.ConnectionClosedError):
            bus.nats.send("news")


@pytest.mark.parametrize(
    "reply",
    [
        "$JS.ACK.EVENTS.decorator.3.41.50.1700000000.0",
        "$JS.ACK._.ACCOUNT.EVENTS.decorator.3.41.50.1700000000.0",
        "$JS.ACK.hub.ACCOUNT.EVENTS.decorator.3.41.50.1700000000.0.random",
    ],
)
def test_a_delivery_knows_its_count_and_sequence(reply):
    delivery = Delivery(None, Message("subject", reply, b"", b""))
    assert (delivery.count, delivery.sequence) == (3, 41)
