"""Real processes that are killed, stopped and restarted."""

import asyncio
import shutil
import subprocess

import pytest

from sayso.testing import Call, Gate, Reply
from tests.support.servers import NatsServer, wait_until
from tests.support.stack import PROJECT, SAYSO, WITHOUT_DECORATOR, Stack
from tests.support.tab import open_tab

ME = Call("getCurrentUser")


@pytest.fixture(scope="module")
def shared_stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("stack"), services=WITHOUT_DECORATOR) as stack:
        yield stack


@pytest.fixture
def stack(shared_stack):
    yield shared_stack
    assert shared_stack.model.refusals == []


async def reached(gate):
    assert await asyncio.to_thread(gate.reached.wait, 60)


async def test_the_agent_dies_between_a_call_and_its_result(stack):
    stack.model.play([ME, "Second.", "Third."])
    async with open_tab(stack.url) as tab:
        card = await tab.card("Who am I?")
        await tab.approve(card)
        stack["chat-agent"].kill()
        stack["chat-agent"].start().ready()

        assert await tab.chat("Hello?") == "Second."
        assert await tab.chat("Again?") == "Third."

    blocks = [key for m in stack.model.requests[-1]["messages"] for b in m["content"] for key in b]
    assert blocks.count("toolUse") == blocks.count("toolResult") == 1
    assert stack.model.heard[1].results[0].status == "unknown"


async def test_a_step_that_a_killed_agent_held_is_finished_by_another(stack):
    stack.model.play([Reply("Lost.", gate=(gate := Gate())), "Found."])
    async with open_tab(stack.url) as tab:
        await tab.send("Hello.")
        await reached(gate)
        stack["chat-agent"].kill()
        stack["chat-agent"].start()
        assert await tab.answer(1) == "Found."
        assert len(tab.seen("answer.completed")) == 1


async def test_sigterm_lets_a_running_step_finish(stack):
    stack.model.play([Reply("Finished.", gate=(gate := Gate()))])
    agent = stack["chat-agent"]
    async with open_tab(stack.url) as tab:
        await tab.send("Hello.")
        await reached(gate)
        agent.child.terminate()
        wait_until(lambda: not agent.is_ready(), "the drain")
        gate.release()
        assert await tab.answer(1) == "Finished."
    assert agent.child.wait(30) == 0
    agent.start().ready()


async def test_two_tabs_that_race_get_one_grant_and_one_model_call(stack):
    stack.model.play([ME, "Done."] * 25)
    second_agent, second_gateway = stack.start("chat-agent"), stack.start("gateway")
    second_agent.ready()
    async with (
        open_tab(stack.url) as one,
        open_tab(second_gateway.ready().ws_url, one.conversation) as two,
    ):
        for turn in range(1, 26):
            card = await one.card("Who am I?")
            replies = await asyncio.gather(one.approve(card), two.approve(card))
            assert sorted(bool(reply["grant"]) for reply in replies) == [False, True]
            await one.command("report", call=card["call"], status="ok")
            assert await one.answer(turn) == await two.answer(turn) == "Done."
        assert one.events == two.events
    assert len(stack.model.requests) == 50
    assert second_agent.terminate() == second_gateway.terminate() == 0


async def test_an_answer_to_a_call_never_issued_or_released_changes_nothing(stack):
    stack.model.play([ME])
    async with open_tab(stack.url) as tab:
        card = await tab.card("Who am I?")
        replies = [
            await tab.approve({"call": "9-9-9", "revision": 1}),
            await tab.command("report", call="9-9-9", status="ok"),
            await tab.command("report", call=card["call"], status="ok"),
        ]
    assert [r["refusal"]["code"] for r in replies] == ["not_open", "not_released", "not_released"]
    async with open_tab(stack.url, tab.conversation) as again:
        assert again.cursor == tab.cursor


async def test_a_waiting_card_rides_out_the_death_of_nats(stack):
    stack.model.play([ME, "Ada."])
    async with open_tab(stack.url) as tab:
        card = await tab.card("Who am I?")
        stack.nats.kill()
        wait_until(lambda: not stack["gateway"].is_ready(), "the gateway to notice")
        stack.nats.start()
        await tab.run(card, {"name": "Ada"})
        assert await tab.answer(1) == "Ada."


async def test_logs_carry_ids_and_no_content(stack):
    arguments = {"projectId": PROJECT, "text": "private argument"}
    invalid = Call("createFinding", {**arguments, "page": "private value"})
    stack.model.play([invalid, Call("createFinding", arguments), "private answer"])
    cookie = {"Cookie": "session=private-cookie"}
    async with open_tab(stack.url, additional_headers=cookie) as tab:
        await tab.run(await tab.card("private question"), {"text": "private result"})
        await tab.answer(1)

    assert "private" not in "".join(stack[name].log for name in WITHOUT_DECORATOR)
    for name in ("chat-agent", "proposal-validator"):
        ids = [(n.get("conversation"), n.get("turn"), n.get("call")) for n in stack[name].log_lines]
        assert (tab.conversation, 1, "1-1-1") in ids


def test_a_service_that_starts_before_the_streams_exist_waits_for_them(tmp_path):
    with Stack(tmp_path, services=()) as stack:
        stack.nats.terminate()
        shutil.rmtree(tmp_path / "nats" / "jetstream")
        stack.nats.start().ready()
        validator = stack.start("proposal-validator")
        wait_until(lambda: "Waiting for `sayso provision`" in validator.log, "its warning")
        assert not validator.is_ready()
        stack.sayso("provision")
        validator.ready()


@pytest.mark.slow
async def test_services_start_before_nats_and_a_card_expires_with_no_one_watching(tmp_path):
    nats = NatsServer(tmp_path / "nats")
    stack = Stack(tmp_path, [ME, "Expired."], services=(), nats_url=nats.url, approval_timeout=2)
    with nats, stack:
        nats.kill()
        services = [stack.start(name) for name in WITHOUT_DECORATOR]
        wait_until(lambda: all("nats.error" in each.log for each in services), "a failed attempt")
        nats.start()
        for service in services:
            service.ready()

        async with open_tab(stack.url) as tab:
            card = await tab.card("Who am I?")
        stack["chat-agent"].kill()
        stack["chat-agent"].start()
        wait_until(lambda: len(stack.model.heard) == 2, "the expiry")

        assert "expired, and was not run" in stack.model.heard[1].results[0].text
        async with open_tab(stack.url, tab.conversation) as tab:
            assert (await tab.approve(card))["refusal"]["code"] == "not_open"


def test_a_bad_manifest_stops_start_up_with_file_tool_and_cause(stack, tmp_path):
    manifest = tmp_path / "bad.json"
    manifest.write_text('{"tools": [{"name": "wipe", "description": "Wipes.", "risk": "mild"}]}')
    command = [SAYSO, "serve", "proposal-validator"]
    done = subprocess.run(command, env=stack.env(manifest=manifest), capture_output=True, text=True)
    assert done.returncode == 1
    assert all(word in done.stderr for word in ("bad.json", "wipe", "risk"))
    assert "Traceback" not in done.stderr
