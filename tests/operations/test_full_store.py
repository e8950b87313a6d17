"""A NATS server with a small store, the shipped account, and the services as real processes."""

import asyncio
import json
import re
import urllib.error
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import pytest

from sayso.contracts import subjects
from sayso.messaging.bus import Outgoing, StoreFull, connect
from sayso.runtime.settings import BusSettings
from sayso.testing import Call
from tests.deploy.account import (
    ACCOUNT,
    LeastPrivilegeStack,
    account_server,
    credentials,
    operator_env,
)
from tests.operations.scenes import PAGE, address_of, approval_cycle, tab_of
from tests.support.observing import eventually, stored
from tests.support.servers import wait_until
from tests.support.stack import PROJECT, WITHOUT_DECORATOR

LIMIT = 2_000_000
FILLER = subjects.event("call.noted", subjects.Address("someone", "else"))
OPERATOR = credentials("operator")


def server_limit(account):
    return f"{account}\njetstream {{ max_file_store: {LIMIT} }}"


def account_limit(account, more=""):
    return account.replace("jetstream: enabled", f"jetstream {{ max_file: {LIMIT}, {more} }}")


def limits_required(account, more=""):
    return account_limit(account, f"max_bytes_required: true, {more}")


def older_account(account):
    """The account of a release that did not yet measure the store."""
    services, operator = account.split("user: operator")
    assert '"sayso.index.>"' in operator
    services = services.replace('"$JS.API.INFO"', "", 1)
    return server_limit(services + "user: operator" + operator.replace('"sayso.index.>"', ""))


def small_server(folder, configure):
    (folder / "nats.conf").write_text(configure(ACCOUNT.read_text()))
    return account_server(folder / "nats", config=folder / "nats.conf")


@asynccontextmanager
async def small_stack(folder, configure):
    with (
        small_server(folder, configure) as server,
        LeastPrivilegeStack(folder, server, services=WITHOUT_DECORATOR) as stack,
    ):
        async with connect(BusSettings(nats_url=server.url, **OPERATOR), "operator") as bus:
            yield stack, bus


async def nearly_fill(bus):
    await bus.store([Outgoing(FILLER, b"x" * int(LIMIT * 0.46))] * 2)


async def fill(bus):
    """With events, until NATS takes not even an empty one."""
    await nearly_fill(bus)
    for size in 2_000, 0:
        with suppress(StoreFull):
            for _ in range(LIMIT // 2_000):
                await bus.publish(Outgoing(FILLER, b"x" * size))


async def delete_filler(bus):
    for each in await stored(bus, subjects.EVENT_STREAM, FILLER):
        await bus.js.delete_msg(subjects.EVENT_STREAM, each.sequence)


def until(condition, what):
    return asyncio.to_thread(wait_until, condition, what)


def used(agent):
    return float(agent.get("/metrics").partition("\nsayso_store_used_ratio ")[2].split()[0])


def readiness(service):
    try:
        return service.get("/readyz")
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.read().decode()


async def refusal_of_a_new_turn(stack):
    async with tab_of(stack, "newcomer") as tab:
        return (await tab.command("send", text="Hello?"))["refusal"]["code"]


async def doctor(run_sayso, stack):
    env = {name: value for name, value in stack.env().items() if name.startswith("SAYSO_NATS")}
    return await run_sayso("doctor", env=env)


async def events_of(bus, address):
    found = await stored(bus, subjects.EVENT_STREAM, subjects.event("*.*", address))
    return [json.loads(each.payload)["data"]["type"] for each in found]


async def until_events_are(bus, address, types):
    for _ in range(450):
        if (found := await events_of(bus, address)) == types:
            break
        await asyncio.sleep(0.1)
    assert found == types


@pytest.mark.parametrize("configure", [server_limit, account_limit])
async def test_provision_finds_what_nats_allows(tmp_path, run_sayso, configure):
    with small_server(tmp_path, configure) as server:
        env = operator_env(server)
        async with connect(BusSettings(nats_url=server.url, **OPERATOR), "operator") as bus:
            # What a run that was killed while measuring leaves behind.
            await bus.js.add_stream(name="sayso-measuring", max_bytes=LIMIT // 2)
            for _ in "empty", "full":
                done = await run_sayso("provision", env=env | {"SAYSO_EVENT_MAX_BYTES": "900000"})
                assert done.code == 0, done.err

                description = (await bus.js.stream_info(subjects.LOG_STREAM)).config.description
                assert 0.99 * LIMIT <= int(description.split()[2]) <= LIMIT
                assert len(await bus.js.streams_info()) == 5
                await bus.js.publish(FILLER, b"x" * 800_000)


async def test_provision_works_where_it_cannot_measure(tmp_path, run_sayso):
    with small_server(tmp_path, lambda text: account_limit(text, "max_streams: 5")) as server:
        env = operator_env(server)
        done = await run_sayso("provision", env=env)
        report = await run_sayso("doctor", env=env)

    assert (done.code, report.code) == (0, 0)
    assert "store: not measured (maximum number of streams reached)" in done.out
    assert "What NATS allows has not been measured" in report.out


async def stream_limits(bus):
    return {each.config.name: each.config.max_bytes for each in await bus.js.streams_info()}


@pytest.mark.parametrize("more", ["", f"disk_max_stream_bytes: {LIMIT // 2}"])
async def test_provision_shares_out_an_account_that_demands_limits(tmp_path, run_sayso, more):
    with small_server(tmp_path, lambda text: limits_required(text, more)) as server:
        env, runs = operator_env(server), []
        async with connect(BusSettings(nats_url=server.url, **OPERATOR), "operator") as bus:
            # The last run is an earlier revision's, as in a rollback.
            for settings in {}, {"SAYSO_EVENT_MAX_BYTES": "900000"}, {}:
                done = await run_sayso("provision", env=env | settings)
                assert done.code == 0, done.err
                runs.append(await stream_limits(bus))
        report = await run_sayso("doctor", env=env)
        greedy = await run_sayso("provision", env=env | {"SAYSO_EVENT_MAX_BYTES": str(LIMIT)})

    first, changed, last = runs
    assert last == pytest.approx(first, rel=0.02)
    assert changed["SAYSO_EVENTS"] == 900_000
    assert all(0.8 * LIMIT < sum(limits.values()) <= LIMIT for limits in runs)
    assert "The 5 streams are in order" in report.out
    assert "The store is at 0%" in report.out
    assert "leaves none for the log" in greedy.err


async def test_a_log_with_a_limit_never_drops_a_message(tmp_path, run_sayso):
    piece = Outgoing(subjects.file("piece", subjects.Address("someone", "else")), b"x" * 20_000)
    with small_server(tmp_path, limits_required) as server:
        env = operator_env(server)
        await run_sayso("provision", env=env)
        as_gateway = BusSettings(nats_url=server.url, **credentials("gateway"))
        async with connect(as_gateway, "gateway") as gateway:
            with pytest.raises(StoreFull):
                await gateway.store([piece] * (LIMIT * 7 // 10 // 20_000))
        async with connect(BusSettings(nats_url=server.url, **OPERATOR), "operator") as bus:
            full = await stored(bus, subjects.LOG_STREAM)
            assert full[0].sequence == 1
            report = await run_sayso("doctor", env=env)
            assert "New turns are refused" in report.out
            assert "max_file" in report.out

            larger_events = env | {"SAYSO_EVENT_MAX_BYTES": str(LIMIT // 2)}
            assert "NATS refused" in (await run_sayso("provision", env=larger_events)).err
            assert await stored(bus, subjects.LOG_STREAM) == full

            assert (await run_sayso("backup", tmp_path / "backups", env=env)).code == 0

            async def restore_into(settings):
                for stream in await stream_limits(bus):
                    await bus.js.delete_stream(stream)
                await run_sayso("provision", env=settings)
                return await run_sayso("restore", tmp_path / "backups", env=env)

            assert "for SAYSO_LOG, and NATS allows" in (await restore_into(larger_events)).err
            restored = await restore_into(env)
            if bus.nats.connected_server_version.minor == 10:
                needed = re.search(r"max_file to be (\d+)", restored.err)[1]
                config = tmp_path / "nats.conf"
                config.write_text(config.read_text().replace(str(LIMIT), needed))
                server.terminate()
                server.start().ready()
                await eventually(lambda: bus.nats.stats["reconnects"] and bus.nats.is_connected)
                restored = await run_sayso("restore", tmp_path / "backups", env=env)
            assert restored.code == 0, restored.err
            assert await stored(bus, subjects.LOG_STREAM) == full


async def test_provision_sets_back_whatever_it_manages(bus, run_sayso, nats_url):
    async def settings():
        streams = [replace(s.config, description=None) for s in await bus.js.streams_info()]
        consumers = [await bus.js.consumer_info(c.stream, c.name) for c in subjects.CONSUMERS]
        return streams, [each.config for each in consumers]

    env, before = {"SAYSO_NATS_URL": nats_url}, await settings()
    for stream in before[0]:
        await bus.js.update_stream(replace(stream, max_age=3600, max_bytes=10**6, discard="new"))
    await bus.js.add_consumer(subjects.EVENT_STREAM, replace(before[1][-1], ack_wait=99))

    assert (await run_sayso("provision", env=env)).code == 0
    assert await settings() == before


async def test_near_the_limit_only_new_turns_are_refused(tmp_path, run_sayso):
    async with small_stack(tmp_path, server_limit) as (stack, bus), tab_of(stack, "ada") as tab:
        agent = stack["chat-agent"]
        stack.model.play([Call("createFinding", {"projectId": PROJECT, "text": "x"}), "Added."])
        card = await tab.card("Add a finding", context=PAGE)
        await nearly_fill(bus)
        await until(lambda: used(agent) >= 1, "the metric to show it")

        assert await refusal_of_a_new_turn(stack) == "store_full"
        await tab.run(card, {"id": 7})
        assert await tab.answer(1) == "Added."
        assert (await tab.command("erase"))["refusal"] is None

        assert readiness(agent) == "ok"
        (line,) = [each for each in agent.log_lines if each["event"] == "store.full"]
        assert "of what NATS allows" in line["advice"]
        report = await doctor(run_sayso, stack)
        assert report.code == 1
        assert "max_file_store" in report.out

        await delete_filler(bus)
        await until(lambda: used(agent) < 1, "the metric to fall")
        await approval_cycle(stack, "newcomer")


@pytest.mark.parametrize("configure", [account_limit, older_account])
@pytest.mark.slow
async def test_when_nats_refuses_writes(tmp_path, run_sayso, configure):
    async with small_stack(tmp_path, configure) as (stack, bus):
        agent = stack["chat-agent"]
        address = address_of("ada", await approval_cycle(stack, "ada", "word " * 40))
        await fill(bus)

        assert await refusal_of_a_new_turn(stack) == "store_full"
        await until(lambda: "store is full" in readiness(agent), "the agent to turn unready")
        assert used(agent) >= 1
        assert readiness(stack["gateway"]) == "ok"
        report = await doctor(run_sayso, stack)
        assert report.code == 1
        assert "max_file_store" in report.out

        erased = await run_sayso("erase", "--user", "ada", env=stack.env())
        assert erased.code == 0, erased.err
        assert await events_of(bus, address) == ["conversation.erased"]
        assert len(await stored(bus, subjects.LOG_STREAM, subjects.log(address))) == 1

        await delete_filler(bus)
        await until(lambda: used(agent) < 1 and agent.is_ready(), "the agent to recover")
        await approval_cycle(stack, "newcomer")
        assert await stored(bus, subjects.DEAD_STREAM) == []


@pytest.mark.slow
async def test_far_past_the_limit_erasing_frees_room_and_finishes_later(tmp_path, run_sayso):
    """The server's last write can take the store well past its limit."""
    async with small_stack(tmp_path, server_limit) as (stack, bus):
        ada, bob = [address_of(name, await approval_cycle(stack, name)) for name in ("ada", "bob")]
        for _ in range(3):
            await bus.publish(Outgoing(FILLER, b"x" * 900_000))

        unfinished = await run_sayso("erase", "--user", "ada", "--wait", 1, env=stack.env())
        assert unfinished.code == 1
        assert "NATS's store is still full" in unfinished.err
        assert len(await events_of(bus, ada)) == 2

        # An agent that starts on a full store applies retention at once.
        stack["chat-agent"].kill()
        agent = stack.start("chat-agent", retention_days=1e-6)
        await until_events_are(bus, bob, [])

        await delete_filler(bus)
        for address in ada, bob:
            await until_events_are(bus, address, ["conversation.erased"])
        await until(agent.is_ready, "the agent to turn ready")
