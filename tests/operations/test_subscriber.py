import asyncio
import json
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from sayso import subscriber
from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.cloud_events import announcements
from sayso.contracts.events import StepRecorded, StepRequested
from sayso.contracts.log import Entry
from sayso.messaging.bus import connect
from sayso.messaging.streams import StreamSettings, provision
from sayso.runtime.settings import BusSettings
from sayso.subscriber import Subscriber
from tests.operations.scenes import approval_cycle
from tests.support.observing import eventually
from tests.support.servers import NatsServer, Process, program

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples" / "subscribers"
ADDRESS = subjects.Address("owner", "conversation")


@pytest.fixture(autouse=True)
def connection(nats_url, monkeypatch):
    monkeypatch.setenv("SAYSO_NATS_URL", nats_url)


def step_event(step):
    events = (StepRequested(turn=1, step=step),)
    entry = Entry(previous=0, command="c", time=datetime.now(UTC), announced=step, events=events)
    return announcements(ADDRESS, entry)[0].model_dump(mode="json")


async def announce(bus, *events):
    for event in events:
        event = step_event(event) if isinstance(event, int) else event
        subject = subjects.event(event["data"]["type"], ADDRESS)
        await bus.js.publish(subject, json.dumps(event).encode())


def listener(group="tests", before=None, **options):
    member, steps = Subscriber(group, **options), []

    @member.on(StepRequested)
    async def note(event):
        if before:
            await before(event.data.step)
        steps.append(event.data.step)

    return member.running(), steps


async def settled(bus, group="tests"):
    async def nothing_is_pending():
        info = await bus.js.consumer_info(subjects.EVENT_STREAM, f"subscriber-{group}")
        return info.num_pending + info.num_ack_pending == 0

    await eventually(nothing_is_pending)


async def test_a_group_resumes_where_it_stopped(bus):
    await announce(bus, 1, 2)
    (first, before), (second, after) = listener(), listener()
    async with first:
        await settled(bus)
    await announce(bus, 3, 4)
    async with second:
        await settled(bus)
    assert (before, after) == ([1, 2], [3, 4])


async def test_members_share_the_work_and_each_group_gets_everything(bus):
    both_are_busy = asyncio.Barrier(2)

    async def meet(_):
        await both_are_busy.wait()

    await announce(bus, 1, 2)
    (one, ones), (two, twos) = listener(before=meet), listener(before=meet)
    late, lates = listener("late", backlog=False)
    async with one, two, late:
        await announce(bus, 3, 4)
        await settled(bus)
        await settled(bus, "late")
    assert len(ones) == len(twos)
    assert (sorted(ones + twos), lates) == ([1, 2, 3, 4], [3, 4])


async def test_new_fields_types_and_versions_do_no_harm(bus):
    event = step_event(1)
    await announce(
        bus,
        {**event, "type": "sayso.turn.rated.v1", "data": {"type": "turn.rated"}},
        {**event, "type": "sayso.step.requested.v2", "data": {"type": "step.requested"}},
        {**event, "region": "eu", "data": {**event["data"], "mood": "good"}},
    )
    running, steps = listener()
    async with running:
        await settled(bus)
    assert steps == [1]


async def test_an_event_whose_handler_raises_comes_again_and_holds_up_no_other(bus, caplog):
    faults = [RuntimeError("the database is down")]

    async def fail_once(_):
        if faults:
            raise faults.pop()

    await announce(bus, 1, 2)
    running, steps = listener(before=fail_once)
    async with running:
        await settled(bus)
    assert sorted(steps) == [1, 2]
    assert "the database is down" in caplog.text


@pytest.mark.slow
async def test_a_slow_handler_keeps_its_event(bus, monkeypatch):
    monkeypatch.setattr(subscriber, "ACK_WAIT", 1)
    heartbeats = await bus.nats.subscribe(f"$JS.ACK.{subjects.EVENT_STREAM}.>")

    async def outlast_the_ack_wait(_):
        for _ in range(6):
            assert (await heartbeats.next_msg(30)).data == b"+WPI"

    (one, ones), (two, twos) = (listener(before=outlast_the_ack_wait) for _ in range(2))
    async with one, two:
        await announce(bus, 1)
        await settled(bus)
    await heartbeats.unsubscribe()
    assert ones + twos == [1]


async def test_it_leaves_the_stream_as_it_is_and_stops_if_its_group_is_deleted(bus, monkeypatch):
    monkeypatch.setattr(subscriber, "ACK_WAIT", 0.2)
    before = (await bus.js.stream_info(subjects.EVENT_STREAM)).config

    async def lose_the_group():
        async with listener()[0]:
            await bus.js.delete_consumer(subjects.EVENT_STREAM, "subscriber-tests")
            await asyncio.sleep(60)

    with pytest.raises(SaysoError, match="subscriber-tests was deleted"):
        await lose_the_group()
    assert (await bus.js.stream_info(subjects.EVENT_STREAM)).config == before


async def test_it_needs_only_narrow_permissions_and_rides_out_a_restart(tmp_path, monkeypatch):
    verbs = "API.CONSUMER.CREATE", "API.CONSUMER.INFO", "API.CONSUMER.MSG.NEXT"
    allowed = [f"$JS.{verb}.SAYSO_EVENTS.subscriber-tests" for verb in verbs] + ["$JS.ACK.>"]
    permissions = {"publish": allowed, "subscribe": "_INBOX.subscriber.>"}
    users = [{"user": "admin", "password": "a"}]
    users += [{"user": "reader", "password": "r", "permissions": permissions}]
    (tmp_path / "nats.conf").write_text(json.dumps({"authorization": {"users": users}}))
    with NatsServer(tmp_path, "-c", tmp_path / "nats.conf") as server:
        for setting, value in {"URL": server.url, "USER": "reader", "PASSWORD": "r"}.items():
            monkeypatch.setenv(f"SAYSO_NATS_{setting}", value)
        admin = BusSettings(nats_user="admin", nats_password="a")
        with pytest.raises(SaysoError, match="sayso provision"):
            await listener()[0].__aenter__()
        async with connect(admin, "test") as bus:
            await provision(bus.js, StreamSettings())
        running, steps = listener()
        async with running:
            server.terminate()
            server.start().ready()
            async with connect(admin, "test") as bus:
                await announce(bus, 1)
                await settled(bus)
    assert steps == [1]


async def test_mistakes_are_named_before_any_event_is_taken():
    with pytest.raises(SaysoError, match="letters, digits"):
        Subscriber("audit.eu")
    with pytest.raises(SaysoError, match="not a public event"):
        Subscriber("audit").on(StepRecorded)
    with pytest.raises(SaysoError, match="async def"):
        Subscriber("audit").on(StepRequested)(print)
    with pytest.raises(SaysoError, match="Add a handler"):
        await Subscriber("audit").running().__aenter__()


@pytest.mark.parametrize(
    ("example", "printed"),
    [("audit.py", {"tool": "createFinding"}), ("outcomes.mjs", {"status": "ok"})],
)
async def test_the_examples_run_and_resume(stack, name, tmp_path, example, printed):
    assert (EXAMPLES / "node_modules").exists(), f"Run `npm ci --prefix {EXAMPLES}`."
    assert (EXAMPLES / example).read_text() in (EXAMPLES.parents[1] / "events.md").read_text()
    command = [sys.executable if example.endswith(".py") else program("node"), EXAMPLES / example]

    async def run_for(user):
        await approval_cycle(stack, user, conversation=user)
        process = Process(command, None, tmp_path / user, stack.env()).start()
        try:
            await eventually(lambda: user in process.log or process.child.poll() is not None)
            assert process.terminate() == 0, process.log
        finally:
            process.kill()
        return [json.loads(line) for line in process.log.splitlines() if name in line]

    for user in f"{name}-first", f"{name}-second":
        (line,) = await run_for(user)
        assert line.items() >= printed.items()
