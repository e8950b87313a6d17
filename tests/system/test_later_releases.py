"""During a rolling update, this release meets what the next one writes."""

import json

import pytest

from sayso.contracts import subjects
from sayso.contracts.log import Entry
from sayso.event_store.conversation_log import read_head
from tests.support.embedded import address_of, embedded
from tests.support.observing import eventually, stored

UNKNOWN = {"type": "answer.rated", "turn": 1, "stars": 5}


async def append_with(bus, address, *events, **fields):
    head = await read_head(bus, address)
    entry = head.entry.model_dump(mode="json") | {
        "previous": head.sequence,
        "previous_mark": head.entry.mark,
        "command": "later",
        "events": events,
    }
    await bus.js.publish(subjects.log(address), json.dumps(entry | fields).encode())


async def was_left_for_another_agent(bus):
    async def delivered_again():
        info = await bus.js.consumer_info(subjects.COMMAND_STREAM, subjects.COMMANDS.name)
        return info.delivered.consumer_seq - info.delivered.stream_seq >= 3

    await eventually(delivered_again)
    queued = await stored(bus, subjects.COMMAND_STREAM)
    return len(queued) == 1 and not await stored(bus, subjects.DEAD_STREAM)


@pytest.fixture
async def sayso(bus):
    bus.settings = bus.settings.model_copy(update={"max_deliveries": 1})
    async with embedded(bus, ["Hello."]) as sayso:
        yield sayso


async def test_a_gateway_skips_an_event_that_it_does_not_know(sayso, bus):
    async with sayso.tab() as tab:
        await tab.chat("Hello.")
        known = {"type": "answer.decorated", "turn": 1, "step": 1, "markdown": "Hello."}
        await append_with(bus, address_of(tab), UNKNOWN, known)
        await tab.event("answer.decorated")
        async with sayso.tab(tab.conversation) as later:
            assert later.events == tab.events
    assert "answer.rated" not in str(tab.frames)


@pytest.mark.parametrize("newer", [{}, {"version": 2}])
async def test_an_agent_leaves_a_log_that_it_cannot_understand_but_can_erase_it(sayso, bus, newer):
    async with sayso.tab() as tab:
        await tab.chat("Hello.")
    await append_with(bus, address_of(tab), UNKNOWN, **newer)
    entries = await stored(bus, subjects.LOG_STREAM)
    order = {"id": "a", "command": {"type": "stop", "turn": 1}}

    await bus.js.publish(subjects.command("user", address_of(tab)), json.dumps(order).encode())

    assert await was_left_for_another_agent(bus)
    assert await stored(bus, subjects.LOG_STREAM) == entries
    async with sayso.tab() as other:
        await other.write(
            "command", id="e", command={"type": "erase"}, conversation=tab.conversation
        )
        assert (await other.frame("reply"))["refusal"] is None
    assert (await read_head(bus, address_of(tab))).entry.is_tombstone


async def test_an_agent_leaves_a_command_that_it_does_not_know(sayso, bus):
    order = json.dumps({"id": "a", "command": {"type": "rate", "stars": 5}}).encode()
    await bus.js.publish(subjects.command("user", subjects.Address("owner", "c")), order)
    assert await was_left_for_another_agent(bus)


def test_a_damaged_event_of_a_known_type_is_not_taken_for_a_new_one():
    entry = {"previous": 0, "command": "a", "time": "2030-01-01T00:00:00Z", "announced": 0}
    assert Entry(**entry, events=[UNKNOWN])
    with pytest.raises(ValueError, match="Field required"):
        Entry(**entry, events=[{"type": "turn.ended"}])
