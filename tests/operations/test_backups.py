"""What `sayso backup` and `sayso restore` do with streams and files. No service is running."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from random import randbytes

import pytest
from nats.aio.client import Client
from pydantic_core import to_json

from sayso.chat_agent.announcing import announce
from sayso.contracts import subjects
from sayso.contracts.events import ConversationErased, StepRequested
from sayso.contracts.log import Entry
from sayso.contracts.subjects import COMMAND_STREAM, EVENT_STREAM, LOG_STREAM, Address
from sayso.event_store.conversation_log import Logged
from sayso.messaging.bus import connect
from sayso.messaging.streams import StreamSettings, stream_configs
from sayso.operations.backups import folder, reconciling, saving
from sayso.runtime.settings import BusSettings
from tests.chaos.cluster import cluster
from tests.deploy.account import ACCOUNT, account_server, operator_env
from tests.support.observing import stored

STREAMS = [config.name for config in stream_configs(StreamSettings())]
ADDRESS = Address("owner", "conversation")
STEP = StepRequested(turn=1, step=1)


@pytest.fixture
def sayso(run_sayso, nats_url):
    return lambda *arguments: run_sayso(*arguments, env={"SAYSO_NATS_URL": nats_url})


async def write(bus, event=STEP, address=ADDRESS):
    """Append one entry and announce it, as a chat-agent does."""
    position = (await bus.js.stream_info(LOG_STREAM)).state.last_seq
    entry = Entry(
        previous=0, command=f"c{position}", time=datetime.now(UTC), announced=0, events=[event]
    )
    sequence = (await bus.js.publish(subjects.log(address), to_json(entry))).seq
    await announce(bus, address, Logged(sequence, entry))


async def delete_streams(bus):
    for stream in STREAMS:
        await bus.js.delete_stream(stream)


@pytest.fixture
async def backup(bus, sayso, tmp_path):
    await write(bus)
    done = await sayso("backup", tmp_path)
    assert done.code == 0, done.err
    (made,) = folder.backups_in(tmp_path)
    return made


def test_every_stream_is_saved():
    assert sorted(saving.ORDER) == sorted(STREAMS)


async def test_a_folder_keeps_the_newest_and_restores_the_newest(bus, sayso, backup, tmp_path):
    (tmp_path / "lost+found").mkdir()
    for _ in range(2):
        await write(bus)
        await sayso("backup", tmp_path, "--keep", 2)
    log = await stored(bus, LOG_STREAM)
    await delete_streams(bus)

    assert (await sayso("restore", tmp_path)).code == 0
    assert await stored(bus, LOG_STREAM) == log
    assert len(folder.backups_in(tmp_path)) == 2
    assert (backup.exists(), (tmp_path / "lost+found").exists()) == (False, True)


async def test_a_failed_backup_leaves_nothing_and_removes_nothing(bus, sayso, backup, tmp_path):
    await bus.js.delete_stream(subjects.DEAD_STREAM)

    assert (await sayso("backup", tmp_path, "--keep", 1)).code == 1
    assert set(tmp_path.iterdir()) == {backup, tmp_path / ".lock"}


async def test_what_a_killed_backup_left_is_never_restored(bus, sayso, backup, tmp_path):
    left = backup.rename(f"{backup}.unfinished")

    assert "neither a backup nor" in (await sayso("restore", tmp_path, "--overwrite")).err
    assert "interrupted" in (await sayso("restore", left, "--overwrite")).err
    assert (await sayso("backup", tmp_path)).code == 0
    assert not left.exists()


async def test_one_backup_at_a_time_is_written_to_a_folder(sayso, tmp_path):
    with folder.locked(tmp_path):
        assert "Another backup is being written" in (await sayso("backup", tmp_path)).err


async def test_a_folder_that_cannot_be_written_is_named(sayso, tmp_path):
    (tmp_path / "file").touch()
    assert f"Cannot write to {tmp_path}" in (await sayso("backup", tmp_path / "file/below")).err


async def test_an_emptied_store_does_not_push_out_a_good_backup(bus, sayso, backup, tmp_path):
    await delete_streams(bus)
    await sayso("provision")

    assert "Restore that" in (await sayso("backup", tmp_path, "--keep", 1)).err
    assert folder.backups_in(tmp_path) == [backup]


def redescribe(backup, **changes):
    description = folder.read_verified(backup).model_copy(update=changes).with_checksum()
    (backup / "backup.json").write_text(description.model_dump_json(warnings=False))


def change_bytes(file, old, new):
    file.write_bytes(file.read_bytes().replace(old, new, 1))


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (
            lambda b: change_bytes(b / "SAYSO_LOG.snapshot", b"", b"x"),
            "LOG.snapshot does not match",
        ),
        (lambda b: (b / "SAYSO_DEAD.snapshot").unlink(), "SAYSO_DEAD.snapshot is missing"),
        (lambda b: (b / "backup.json").unlink(), "backup.json is missing"),
        (lambda b: (b / "backup.json").write_text("{"), "backup.json cannot be read"),
        (
            lambda b: change_bytes(b / "backup.json", b"sayso.log", b"sayso.dog"),
            "json does not match",
        ),
        (lambda b: redescribe(b, version=2), "A later release"),
        (lambda b: redescribe(b, nats_version=(3, 0)), "needs NATS 3.0 or later"),
    ],
)
async def test_a_backup_that_will_not_do_changes_nothing(bus, sayso, backup, damage, said):
    await write(bus)
    damage(backup)

    assert said in (await sayso("restore", backup.parent, "--overwrite")).err
    assert len(await stored(bus, LOG_STREAM)) == 2


async def test_a_record_of_erasures_that_cannot_be_read_changes_nothing(bus, sayso, backup):
    record = backup.parent / "erased.jsonl"
    assert "Cannot read" in (await sayso("restore", backup, "--erased", record)).err
    record.write_bytes(b"\n" + (await stored(bus, EVENT_STREAM))[0].payload)
    assert "Line 2 of" in (await sayso("restore", backup, "--erased", record)).err


async def test_data_is_replaced_only_when_that_is_asked_for(bus, sayso, backup):
    await write(bus)
    events = (await bus.js.stream_info(EVENT_STREAM)).config
    await bus.js.update_stream(replace(events, max_age=30 * 86_400))

    assert "pass --overwrite" in (await sayso("restore", backup)).err
    assert len(await stored(bus, LOG_STREAM)) == 2

    assert (await sayso("restore", backup, "--overwrite")).code == 0
    assert len(await stored(bus, LOG_STREAM)) == 1
    assert (await bus.js.stream_info(EVENT_STREAM)).config.max_age == 30 * 86_400


async def test_overwriting_keeps_the_erasures_that_nats_still_knows(bus, sayso, backup):
    await write(bus, ConversationErased())

    assert "erase 1 conversation again" in (await sayso("restore", backup, "--overwrite")).out
    (queued,) = await stored(bus, COMMAND_STREAM)
    assert queued.subject == subjects.command("operator", ADDRESS)


async def test_an_old_erasure_spares_a_new_conversation_with_its_id(bus, sayso, tmp_path):
    await write(bus, ConversationErased())
    await bus.js.purge_stream(LOG_STREAM)  # As retention does with a tombstone.
    await write(bus)
    await sayso("backup", tmp_path)

    assert (await sayso("restore", tmp_path, "--overwrite")).code == 0
    assert await stored(bus, COMMAND_STREAM) == []


async def test_a_subscriber_resumes_where_it_was_at_the_backup(bus, sayso, tmp_path):
    audit = await bus.js.pull_subscribe("", "subscriber-audit", EVENT_STREAM)
    for _ in range(3):
        await write(bus)
    await (await audit.fetch())[0].ack_sync()
    await sayso("backup", tmp_path)
    for message in await audit.fetch(2):
        await message.ack_sync()
    await delete_streams(bus)
    await sayso("restore", tmp_path)

    assert [each.metadata.sequence.stream for each in await audit.fetch(2)] == [2, 3]


async def test_consumers_that_move_during_a_snapshot_miss_nothing(bus, sayso, tmp_path):
    """The streams are large enough that their snapshots last for many acknowledgements."""
    event, command = subjects.event("call.noted", ADDRESS), subjects.command("user", ADDRESS)
    for _ in range(25):
        await bus.js.publish(event, randbytes(500_000))
        await bus.js.publish(command, randbytes(500_000))
    audit = await bus.js.pull_subscribe("", "subscriber-audit", EVENT_STREAM)
    queue = await bus.js.pull_subscribe_bind(subjects.COMMANDS.name, COMMAND_STREAM)
    for message in await audit.fetch(25):
        await message.ack_sync()
    large_commands = await queue.fetch(25)

    saved = asyncio.ensure_future(sayso("backup", tmp_path))
    for _ in range(100_000):
        for subject, consumer in (event, audit), (command, queue):
            await bus.js.publish(subject, b"{}")
            await (await consumer.fetch())[0].ack_sync()
        if saved.done():
            break
    for message in large_commands:
        await message.ack_sync()
    assert (await saved).code == 0
    await sayso("backup", tmp_path / "next")
    assert await stored(bus, COMMAND_STREAM) == []

    assert (await sayso("restore", tmp_path, "--overwrite")).code == 0
    new = (await bus.js.publish(event, b"{}")).seq
    heard = []
    while new not in heard:
        heard += [each.metadata.sequence.stream for each in await audit.fetch(500)]


async def test_a_list_that_is_rewritten_during_a_snapshot_is_saved(bus, sayso, tmp_path):
    busy = subjects.index("busy")
    for owner in range(40):
        await bus.js.publish(subjects.index(str(owner)), randbytes(500_000))

    saved = asyncio.ensure_future(sayso("backup", tmp_path))
    for _ in range(100_000):
        await bus.js.publish(busy, b"{}")
        if (await asyncio.wait([saved], timeout=0.005))[0]:
            break
    assert len(await stored(bus, subjects.INDEX_STREAM, busy)) == 1

    assert (await sayso("restore", tmp_path, "--overwrite")).code == 0
    assert len(await stored(bus, subjects.INDEX_STREAM, busy)) == 1


async def test_entries_whose_events_have_aged_out_are_announced_again(bus):
    await write(bus)
    since = datetime.now(UTC)
    await write(bus)
    await write(bus)
    _, *latest = [each.payload for each in await stored(bus, EVENT_STREAM)]
    config = (await bus.js.stream_info(EVENT_STREAM)).config
    await bus.js.delete_stream(EVENT_STREAM)
    await bus.js.add_stream(config)
    await bus.js.publish(subjects.event("step.requested", ADDRESS), latest[0])

    await reconciling.announce_missing(bus, since)

    assert [each.payload for each in await stored(bus, EVENT_STREAM)] == latest


async def test_a_chunk_that_nobody_heard_is_sent_again(bus, sayso, backup, monkeypatch):
    """In a cluster, the first chunk can reach one server before it knows who wants it."""
    log, real_request, missed = await stored(bus, LOG_STREAM), Client.request, set()

    def request(client, subject, *arguments, **options):
        if subject.startswith("$JS.SNAPSHOT.RESTORE.") and subject not in missed:
            missed.add(subject)
            subject = "nobody.listens"
        return real_request(client, subject, *arguments, **options)

    monkeypatch.setattr(Client, "request", request)
    restored = await sayso("restore", backup, "--overwrite")

    assert (restored.code, len(missed)) == (0, len(STREAMS)), restored.err
    assert await stored(bus, LOG_STREAM) == log


async def test_an_account_file_from_before_backups_is_named(run_sayso, tmp_path):
    (tmp_path / "nats.conf").write_text(ACCOUNT.read_text().replace('"$JS.SNAPSHOT.>"', ""))
    with account_server(tmp_path / "nats", config=tmp_path / "nats.conf") as server:
        env = operator_env(server)
        assert "nats-account.conf" in (await run_sayso("backup", tmp_path, env=env)).err


@pytest.mark.slow
async def test_a_backup_moves_to_three_replicas_and_back(bus, sayso, run_sayso, backup, tmp_path):
    await bus.js.add_consumer(EVENT_STREAM, durable_name="subscriber-audit")
    await sayso("backup", tmp_path)
    log = await stored(bus, LOG_STREAM)
    (tmp_path / "nats.conf").write_text("jetstream { max_file_store: 100MB }")
    with cluster(tmp_path / "cluster", "--config", tmp_path / "nats.conf") as nodes:
        env = {"SAYSO_NATS_URL": nodes[0].url}
        # The events' stream fits only once the cluster has noticed that the old one is gone.
        three = env | {"SAYSO_STREAM_REPLICAS": "3", "SAYSO_EVENT_MAX_BYTES": "80000000"}
        provisioned = await run_sayso("provision", "--wait", 60, env=three)
        assert provisioned.code == 0, provisioned.err
        restored = await run_sayso("restore", tmp_path, env=env)
        assert restored.code == 0, restored.err
        async with connect(BusSettings(nats_url=nodes[1].url), "test") as there:
            assert await stored(there, LOG_STREAM) == log
            assert {each.config.num_replicas for each in await there.js.streams_info()} == {3}
            audit = await there.js.pull_subscribe_bind("subscriber-audit", EVENT_STREAM)
            assert len((await audit.consumer_info()).cluster.replicas) == 2
            assert len(await audit.fetch(timeout=20)) == 1
            await write(there)
        assert (await run_sayso("backup", tmp_path, env=env)).code == 0

    restored = await sayso("restore", tmp_path, "--overwrite")
    assert restored.code == 0, restored.err
    assert len(await stored(bus, LOG_STREAM)) == 2
