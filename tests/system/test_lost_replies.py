"""A page that missed the reply to a command sends the command again, and is answered."""

import json

import pytest

from sayso.contracts import subjects
from tests.support.embedded import embedded
from tests.support.observing import stored

NOT_READY = {"code": "not_ready", "message": "Not yet."}


async def test_another_users_slow_command_does_not_hold_back_the_reply(bus):
    # The agent keeps this in the queue for ten minutes, for a replica of a later release.
    slow = b'{"id": "slow", "command": {"type": "not_invented_yet"}}'
    await bus.js.publish(subjects.command("user", subjects.Address("other", "talk")), slow)

    async with embedded(bus, ["Hello."]) as sayso, sayso.tab() as tab:
        await tab.chat("Hello.", id="a")
        async with sayso.tab(tab.conversation) as again:
            assert (await again.command("send", id="a", text="Hello."))["refusal"] is None
            assert len(again.seen("turn.started")) == 1


@pytest.fixture
async def tab(bus):
    """No agent runs, so a test can take its commands and choose when to answer each."""
    async with embedded(bus, without=["chat-agent", "proposal-validator"]) as sayso:
        async with sayso.tab() as tab:
            yield tab


async def send(tab):
    await tab.write("command", id="a", command={"type": "send", "text": "Hello."})
    await tab.ask("ping", "pong")


async def take_from_queue(bus):
    """Returns a function that sends the reply."""
    worker = await bus.js.pull_subscribe_bind(subjects.COMMANDS.name, subjects.COMMAND_STREAM)
    [message] = await worker.fetch(timeout=20)
    await message.ack_sync()
    subject = subjects.reply(json.loads(message.data)["reply_token"])
    return lambda **fields: bus.nats.publish(subject, json.dumps({"id": "a", **fields}).encode())


async def test_a_refusal_that_comes_after_another_copy_was_queued_is_not_passed_on(bus, tab):
    await send(tab)
    answer_first = await take_from_queue(bus)
    await send(tab)
    answer_second = await take_from_queue(bus)

    await answer_first(refusal=NOT_READY)
    await answer_second()
    assert (await tab.frame("reply"))["refusal"] is None


async def test_a_copy_that_crosses_its_refusal_is_not_queued(bus, tab):
    await send(tab)
    await (await take_from_queue(bus))(refusal=NOT_READY)
    await tab.frame("reply")

    assert (await tab.command("send", id="a", text="Hello."))["refusal"] == NOT_READY
    assert await stored(bus, subjects.COMMAND_STREAM) == []
