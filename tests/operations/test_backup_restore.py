"""Backing up and restoring, with real services under the shipped NATS account."""

import asyncio
import json
import shutil

import pytest

from sayso.contracts import subjects
from sayso.contracts.cloud_events import announcements
from sayso.event_store.conversation_log import parse, read_head
from sayso.event_store.listings import read_index
from sayso.event_store.stored import addresses
from sayso.messaging.bus import connect
from sayso.operations.backups import snapshots
from sayso.runtime.settings import BusSettings
from sayso.testing import Call
from tests.deploy.account import LeastPrivilegeStack, account_server, credentials
from tests.operations.scenes import PAGE, address_of, tab_of
from tests.support.files import attach, download, noise
from tests.support.observing import eventually, stored
from tests.support.servers import wait_until
from tests.support.stack import PROJECT, WITHOUT_DECORATOR

EVERY_LOG = subjects.log(subjects.EVERYONE)


def script(request):
    """The stand-in proposes one call in each conversation, and then answers."""
    if request.results:
        return "Added."
    return Call("createFinding", {"projectId": PROJECT, "text": "Exit sign missing"})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with account_server(tmp_path_factory.mktemp("nats")) as server:
        yield server


@pytest.fixture(scope="module")
def stack(server, tmp_path_factory):
    with LeastPrivilegeStack(
        tmp_path_factory.mktemp("stack"),
        server,
        script=script,
        services=WITHOUT_DECORATOR,
        attachments=True,
        turns_per_minute=10_000,
        result_timeout=10,
    ) as stack:
        yield stack


@pytest.fixture
async def bus(server):
    async with connect(
        BusSettings(nats_url=server.url, **credentials("operator")), "operator"
    ) as bus:
        yield bus


async def cycle(stack, user):
    async with tab_of(stack, user) as tab:
        await tab.run(await tab.card("Add a finding", context=PAGE), {"id": 7})
        assert await tab.answer(1) == "Added."
    return address_of(user, tab.conversation)


async def wipe(server, bus):
    server.kill()
    shutil.rmtree(server.log_file.parent / "jetstream")
    reconnected = asyncio.Event()
    bus.on_reconnect.add(reconnected.set)
    server.start().ready()
    await asyncio.wait_for(reconnected.wait(), 30)


async def restore(stack, sayso, *arguments):
    """The validator and the gateway run throughout. Returns what the command printed."""
    stack.replicas["chat-agent"].pop().kill()
    done = await sayso("restore", *arguments)
    assert done.code == 0, done.err
    await asyncio.to_thread(stack.start("chat-agent").ready)
    return done.out


async def test_a_backup_under_load_brings_everything_back(
    stack, server, bus, sayso, tmp_path, monkeypatch
):
    picture = noise(300)
    async with tab_of(stack, "eve") as running:
        await running.approve(await running.card("Add a finding", context=PAGE))
    async with tab_of(stack, "ada") as tab:
        file = await attach(tab, "plan.png", picture)
        card = await tab.card("Add a finding", context=PAGE, files=[file])

        async def keep_busy(user):
            for _ in range(1000):
                await cycle(stack, user)

        async def download_after_a_while(*arguments, **options):
            """As with large streams, turns begin and end between any two snapshots."""
            before = (await arguments[0].js.stream_info(subjects.LOG_STREAM)).state.last_seq

            async def has_moved_on():
                log = await arguments[0].js.stream_info(subjects.LOG_STREAM)
                return log.state.last_seq > before + 20

            await eventually(has_moved_on)
            return await real_download(*arguments, **options)

        real_download = snapshots.download
        monkeypatch.setattr(snapshots, "download", download_after_a_while)
        load = [asyncio.create_task(keep_busy(f"busy-{number}")) for number in range(8)]
        saved = await sayso("backup", tmp_path)
        assert not any(task.done() for task in load)
        for task in load:
            task.cancel()
        await asyncio.gather(*load, return_exceptions=True)
        assert saved.code == 0, saved.err

        first_grant = (await tab.approve(card))["grant"]

    await wipe(server, bus)
    await restore(stack, sayso, tmp_path)

    # The call that ran after the backup is a card again, and its API can tell that it is a repeat.
    async with tab_of(stack, "ada", tab.conversation) as tab:
        assert await tab.event("call.validated") == card
        assert await download(tab, file) == picture
        grant = (await tab.approve(card))["grant"]
        assert grant["idempotency_key"] == first_grant["idempotency_key"]
        await tab.command("report", call=card["call"], status="ok", body={"id": 7})
        assert await tab.answer(1) == "Added."

    async with tab_of(stack, "eve", running.conversation) as running:
        assert (await running.event("call.closed"))["status"] == "unknown"

    conversations = await addresses(bus, subjects.LOG_STREAM, EVERY_LOG)
    assert len(conversations) > 8

    async def nothing_waits_for_a_service():
        heads = [(await read_head(bus, each)).entry for each in conversations]
        return not any(head.open_turn and head.open_turn.working for head in heads)

    async def every_event_is_announced():
        events = await stored(bus, subjects.EVENT_STREAM)
        return {json.loads(each.payload)["id"] for each in events} == {
            event.id
            for each in await stored(bus, subjects.LOG_STREAM, EVERY_LOG)
            for event in announcements(
                subjects.Address.of(each.subject), parse(each.sequence, each.payload).entry
            )
        }

    await eventually(nothing_waits_for_a_service, 25)
    ended = await stored(
        bus, subjects.EVENT_STREAM, subjects.event("turn.ended", subjects.EVERYONE)
    )
    assert {json.loads(each.payload)["data"]["outcome"] for each in ended} == {"completed"}
    await eventually(every_event_is_announced, 25)
    listed = set()
    for owner in {each.owner for each in conversations}:
        _, index = await read_index(bus, owner)
        listed |= {subjects.Address(owner, each.id) for each in index.conversations}
    assert listed == conversations
    assert await stored(bus, subjects.DEAD_STREAM) == []


async def test_what_was_erased_since_the_backup_is_erased_again(
    stack, server, bus, sayso, tmp_path
):
    kept, deleted, gone = [await cycle(stack, user) for user in ("bob", "bob", "leaver")]
    assert (await sayso("backup", tmp_path)).code == 0
    async with tab_of(stack, "bob", deleted.conversation) as tab:
        await tab.command("erase")
    assert (await sayso("erase", "--user", "leaver")).code == 0
    record = await sayso("events", "tail", "--type", "conversation.erased", "--json", "--no-follow")
    (tmp_path / "erased.jsonl").write_text(record.out)

    def has_reconnected():
        return "nats.reconnected" in stack["chat-agent"].log

    await wipe(server, bus)
    assert (await sayso("provision")).code == 0
    await asyncio.to_thread(wait_until, has_reconnected, "the agent to reconnect")
    refused = await sayso("restore", tmp_path)
    assert "Stop every chat-agent" in refused.err
    printed = await restore(stack, sayso, tmp_path, "--erased", tmp_path / "erased.jsonl")

    assert "erase 2 conversations again" in printed

    async def is_only_a_tombstone(address):
        entries = await stored(bus, subjects.LOG_STREAM, subjects.log(address))
        events = await stored(bus, subjects.EVENT_STREAM, subjects.event("*.*", address))
        return len(entries) == len(events) == 1

    for address in deleted, gone:
        await eventually(lambda address=address: is_only_a_tombstone(address))
    _, index = await read_index(bus, kept.owner)
    assert [each.id for each in index.conversations] == [kept.conversation]
    # The count of a user's tokens is no conversation, and goes only when they are erased again.
    assert "leaver" in (await sayso("usage", "--by", "user")).out
    assert (await sayso("erase", "--user", "leaver")).code == 0
    assert "leaver" not in (await sayso("usage", "--by", "user")).out
