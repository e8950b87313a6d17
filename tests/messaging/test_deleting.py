"""Deleting one message from a stream."""

import json

import pytest
from nats.js.errors import APIError

from sayso.contracts import subjects
from sayso.event_store.stored import delete
from tests.support.observing import stored

STARTED = subjects.event("turn.started", subjects.Address("owner", "conversation"))


async def test_a_message_can_be_deleted_twice_and_nats_need_not_overwrite_it(bus):
    requests = await bus.nats.subscribe(f"$JS.API.STREAM.MSG.DELETE.{subjects.EVENT_STREAM}")
    for payload in (b"first", b"second"):
        await bus.js.publish(STARTED, payload)
    for _ in range(2):
        await delete(bus, subjects.EVENT_STREAM, 2)
    assert [each.payload for each in await stored(bus, subjects.EVENT_STREAM)] == [b"first"]
    assert json.loads((await requests.next_msg(10)).data) == {"seq": 2, "no_erase": True}


async def test_a_message_that_stays_is_an_error(bus):
    config = (await bus.js.stream_info(subjects.EVENT_STREAM)).config
    await bus.js.update_stream(config, deny_delete=True)
    await bus.js.publish(STARTED, b"first")
    with pytest.raises(APIError):
        await delete(bus, subjects.EVENT_STREAM, 1)
