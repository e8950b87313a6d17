"""Pipelined requests, with a responder that answers only some."""

import asyncio

import pytest
from nats import errors

from sayso.messaging.requests import TIMEOUT


async def test_each_unanswered_batch_times_out_and_no_other_does(bus):
    await bus.nats.hear("silent", lambda _: None)
    await bus.nats.hear("echo", lambda message: bus.nats.send(message.reply, message.data))

    async def ask(after, *subjects):
        await asyncio.sleep(after)
        return await bus.requester.send([(subject, b'{"a":1}', None) for subject in subjects])

    outcomes = await asyncio.gather(
        ask(0, "echo", "echo"),
        ask(0.1, "silent"),
        ask(0.3, "echo", "silent"),
        ask(TIMEOUT, "echo"),
        return_exceptions=True,
    )

    late = errors.TimeoutError
    named = [type(each) if isinstance(each, Exception) else each for each in outcomes]
    assert named == [[{"a": 1}] * 2, late, late, [{"a": 1}]]


async def test_a_request_that_nobody_hears_fails_at_once(bus):
    with pytest.raises(errors.NoRespondersError):
        await bus.requester.send([("nobody", b"", None)])
