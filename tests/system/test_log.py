"""The log under repeats, races, lost announcements, lost entries, erasure and retention."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from sayso.chat_agent.conversations import Request
from sayso.chat_agent.retention import sweep
from sayso.chat_agent.rules.state import Refused
from sayso.contracts import subjects
from sayso.contracts.cloud_events import AnyCloudEvent
from sayso.contracts.commands import Approve, Decorate, Erase, QueuedCommand, Send, Stop
from sayso.contracts.links import Decoration
from sayso.event_store.conversation_log import BrokenLog, read_head
from sayso.event_store.listings import read_index
from sayso.messaging.streams import StreamSettings, provision, stream_configs
from sayso.testing import Call
from tests.support.embedded import USER, address_of, embedded, replica
from tests.support.observing import eventually, stored

ADDRESS = subjects.Address(USER.owner, "c")
ME = Call("getCurrentUser")


async def cloud_events(bus):
    messages = await stored(bus, subjects.EVENT_STREAM)
    return [AnyCloudEvent.model_validate_json(message.payload) for message in messages]


async def test_a_command_that_races_itself_on_many_replicas_is_stored_once(bus):
    send = Send(text="Hello.")
    await asyncio.gather(
        *(replica(bus).execute(ADDRESS, Request("same", send, USER)) for _ in range(10))
    )
    assert len(await stored(bus, subjects.LOG_STREAM)) == 1
    assert [event.position for event in await cloud_events(bus)] == [1, 2]


async def test_a_replica_with_a_stale_cache_reads_the_log_before_it_does_nothing(bus):
    stale, other = replica(bus), replica(bus)
    await stale.execute(ADDRESS, Request("a", Send(text="One."), USER))
    await other.execute(ADDRESS, Request("b", Send(text="Two."), USER))

    state = await stale.execute(ADDRESS, Request("c", Stop(turn=2), USER))

    assert (state.turns, state.turn) == (2, None)


async def test_a_service_s_command_is_not_dropped_on_one_read_that_is_behind(bus):
    """A leader that has been replaced can give such a read. Here the entry is simply late."""
    agent, links = replica(bus), Decorate(turn=1, step=1, decoration=Decoration(markdown="Hi."))

    # The first holds the conversation's lock until it has read the empty log.
    await asyncio.gather(
        agent.execute(ADDRESS, Request("links", links)),
        agent.execute(ADDRESS, Request("message", Send(text="One."), USER)),
    )

    assert (await read_head(bus, ADDRESS)).entry.events[0].type == "answer.decorated"


@pytest.mark.parametrize("turns_since", [1, 2, 3])
async def test_a_cache_of_another_history_is_thrown_away(bus, turns_since):
    """With two turns since, the other history ends at the very sequence that the cache has."""
    stale = replica(bus)
    for id, text in {"a": "Start.", "b": "Lost.", "c": "Lost too."}.items():
        await stale.execute(ADDRESS, Request(id, Send(text=text), USER))
    kept, *_ = await stored(bus, subjects.LOG_STREAM)
    await bus.js.delete_stream(subjects.LOG_STREAM)
    await provision(bus.js, StreamSettings())
    await bus.js.publish(kept.subject, kept.payload)
    for number in range(turns_since):
        await replica(bus).execute(ADDRESS, Request(str(number), Send(text="New."), USER))

    state = await stale.execute(ADDRESS, Request("last", Send(text="Last."), USER))

    said = [item.parts[-1].text for item in state.history]
    assert said == ["Start.", *["New."] * turns_since, "Last."]


async def test_the_log_is_never_read_from_a_follower_and_never_evicts(bus):
    config = (await bus.js.stream_info(subjects.LOG_STREAM)).config
    assert not config.allow_direct
    assert (config.max_age, config.max_bytes, config.max_msgs) == (0, -1, -1)


async def test_a_stored_command_is_retried_until_it_is_announced_and_never_dead_lettered(bus):
    bus.settings = bus.settings.model_copy(update={"max_deliveries": 1})
    async with embedded(bus, ["Hello."]) as sayso, sayso.tab() as tab:
        await bus.js.delete_stream(subjects.EVENT_STREAM)
        await tab.write("command", id="once", command={"type": "send", "text": "Hello."})
        await tab.event("turn.started")

        async def redelivered():
            info = await bus.js.consumer_info(subjects.COMMAND_STREAM, subjects.COMMANDS.name)
            return info.delivered.consumer_seq >= 3

        await eventually(redelivered)
        await provision(bus.js, StreamSettings())

        assert await tab.answer(1) == "Hello."
        assert await stored(bus, subjects.DEAD_STREAM) == []


async def test_a_browser_misses_nothing_when_every_republish_is_lost(bus):
    await bus.js.delete_stream(subjects.LOG_STREAM)
    await bus.js.add_stream(replace(stream_configs(StreamSettings())[0], republish=None))
    async with embedded(bus, ["Hello."]) as sayso, sayso.tab() as tab:
        assert await tab.chat("Hello.") == "Hello."
        assert len(tab.events) == 3


@pytest.mark.parametrize("damage", ["missing", "unreadable"])
async def test_a_broken_log_is_an_error_that_stops_neither_retention_nor_erasing(bus, damage):
    writer, healthy = replica(bus), subjects.Address(USER.owner, "healthy")
    for number in "123":
        await writer.execute(ADDRESS, Request(number, Send(text="Hello."), USER))
    if damage == "missing":
        await bus.js.delete_msg(subjects.LOG_STREAM, 2)
    else:
        await bus.js.publish(subjects.log(ADDRESS), b"{}")
    await writer.execute(healthy, Request("1", Send(text="Hello."), USER))

    with pytest.raises(BrokenLog):
        await replica(bus).load(ADDRESS)
    await sweep(bus, replica(bus), datetime.now(UTC))
    for address in (ADDRESS, healthy):
        assert (await read_head(bus, address)).entry.is_tombstone
    await bus.js.publish(subjects.log(ADDRESS), b"{}")
    await replica(bus).execute(ADDRESS, Request("erase", Erase(), USER))
    assert len(await stored(bus, subjects.LOG_STREAM)) == 2


async def test_a_client_cannot_use_up_the_agents_own_command_ids(bus):
    async with embedded(bus, ["Hello."]) as sayso, sayso.tab() as tab:
        assert await tab.chat("Hello.", id="step-1-1") == "Hello."


async def test_only_the_gateway_subject_can_approve(bus):
    async with embedded(bus, [ME]) as sayso, sayso.tab() as tab:
        card = await tab.card("Who am I?")
        approve = Approve(call=card["call"], revision=1, nonce="n" * 16)
        await bus.enqueue(
            "decorator", address_of(tab), QueuedCommand(id="x", command=approve, user=USER)
        )

        async def handled():
            return not await stored(bus, subjects.COMMAND_STREAM)

        await eventually(handled)
        assert (await tab.approve(card))["grant"]


async def test_erasing_leaves_only_a_tombstone_that_a_queued_command_cannot_pass(bus):
    async with embedded(bus, [ME]) as sayso, sayso.tab() as tab, sayso.tab() as other:
        await tab.command("send", id="first", text="A private matter.")
        await tab.event("call.validated")
        listed = await other.ask("list", "conversations")
        assert [each["title"] for each in listed["conversations"]] == ["A private matter."]

        await other.write(
            "command", id="e", command={"type": "erase"}, conversation=tab.conversation
        )
        await other.frame("reply", id="e")

        await tab.event("conversation.erased")
        assert (await other.ask("list", "conversations"))["conversations"] == []
        for id in ("first", "new"):
            reply = await tab.command("send", id=id, text="A private matter.")
            assert reply["refusal"]["code"] == "erased"
    for config in stream_configs(StreamSettings()):
        assert b"private" not in b"".join(m.payload for m in await stored(bus, config.name))
    assert len(await stored(bus, subjects.LOG_STREAM)) == 1
    assert [event.data.type for event in await cloud_events(bus)] == ["conversation.erased"]


async def test_retention_takes_whole_idle_conversations_and_leaves_live_ones_whole(bus):
    conversations = replica(bus)
    idle, live = (subjects.Address(USER.owner, name) for name in ("idle", "live"))
    for address in (live, idle):
        await conversations.execute(address, Request("a", Send(text="Old."), USER))
    cutoff = datetime.now(UTC)
    await conversations.execute(live, Request("b", Send(text="New."), USER))

    await sweep(bus, conversations, cutoff)

    assert len((await replica(bus).load(live)).history) == 2
    assert [each.id for each in (await read_index(bus, USER.owner))[1].conversations] == ["live"]
    with pytest.raises(Refused):
        await conversations.execute(idle, Request("c", Send(text="Back?"), USER))
    await sweep(bus, conversations, datetime.now(UTC) + timedelta(days=1))
    assert await read_head(bus, idle) is None


async def test_a_nearly_full_store_refuses_new_turns_and_lets_open_ones_finish(bus):
    async with embedded(bus, [ME]) as sayso, sayso.tab() as tab:
        card = await tab.card("Who am I?")
    async with embedded(bus, ["Ada."], store_soft_limit="1KB") as sayso:
        async with sayso.tab(tab.conversation) as tab:
            assert (await tab.command("send", text="More."))["refusal"]["code"] == "store_full"
            await tab.run(card, {"name": "Ada"})
            assert await tab.answer(1) == "Ada."
