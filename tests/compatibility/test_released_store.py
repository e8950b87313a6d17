"""The released services stop in the middle of their work, and today's carry it on."""

import asyncio
from types import SimpleNamespace

import nats
import pytest

from sayso.contracts import subjects
from tests.compatibility.release import RELEASED_SAYSO, NotesStack
from tests.support.observing import eventually
from tests.support.stack import SERVICES
from tests.support.tab import open_tab

pytestmark = pytest.mark.heavy


async def use_the_release(stack):
    """Leaves one conversation in each state, and returns what their tabs would remember."""
    kept = SimpleNamespace()
    async with open_tab(stack.url, "waiting") as tab:
        await tab.run(await tab.card("milk"), {"id": 41})
        await tab.event("answer.decorated")
        kept.card = await tab.card("eggs")
        kept.events, kept.cursor = tab.events, tab.cursor
    async with open_tab(stack.url, "running") as tab:
        kept.running_card, kept.nonce = await tab.card("tea"), tab.nonce
        kept.approval = await tab.approve(kept.running_card)
    async with open_tab(stack.url, "allowed") as tab:
        card = await tab.card("rice")
        await tab.approve(card, always=True)
        await tab.command("report", call=card["call"], status="ok")
        await tab.answer(1)
        # The release approves both writes at once. No tab claims them yet.
        await tab.send("salt, oil")
        await tab.event("call.approved", call="2-1-2")
    async with open_tab(stack.url, "queued") as tab, await nats.connect(stack.nats.url) as client:

        async def is_queued():
            info = await client.jetstream().stream_info(
                subjects.COMMAND_STREAM, "*.*.user.*.queued"
            )
            return info.state.subjects

        stack.stop(stack["chat-agent"])
        await tab.write("command", id="unanswered", command={"type": "send", "text": "jam"})
        await eventually(is_queued)
    return kept


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with NotesStack(tmp_path_factory.mktemp("store"), RELEASED_SAYSO, result_timeout=600) as stack:
        stack.kept = asyncio.run(use_the_release(stack))
        stack.stop(stack["gateway"], stack["proposal-validator"], stack["decorator"])
        stack.upgrade(*SERVICES)
        yield stack
        assert stack.model.refusals == []


async def test_a_waiting_card_is_approved_from_the_tab_that_stayed_open(stack):
    kept = stack.kept
    async with open_tab(stack.url, "waiting") as fresh:
        assert [event["type"] for event in fresh.events] == [e["type"] for e in kept.events]
    async with open_tab(stack.url, "waiting", cursor=kept.cursor) as tab:
        assert [frame["type"] for frame in tab.frames] == ["ready"]
        assert (await tab.approve(kept.card))["grant"]["arguments"] == {"text": "eggs"}
        await tab.command("report", call=kept.card["call"], status="ok")
        assert await tab.answer(2) == "ok"
    prompt = next(request for request in reversed(stack.model.heard) if request.text == "eggs")
    assert all(words in str(prompt.body["messages"]) for words in ("milk", '"id":41'))


async def test_a_released_call_stays_with_its_tab_and_keeps_its_key(stack):
    kept = stack.kept
    async with open_tab(stack.url, "running") as tab:
        assert (await tab.approve(kept.running_card))["refusal"]["code"] == "taken"

        tab.nonce = kept.nonce
        resent = await tab.approve(kept.running_card, id=kept.approval["id"])
        assert resent["grant"]["idempotency_key"] == kept.approval["grant"]["idempotency_key"]
        await tab.command("report", call=kept.running_card["call"], status="ok")
        assert await tab.answer(1) == "ok"
        assert len(tab.seen("call.released")) == 1


async def test_an_allowance_holds_and_so_do_the_approvals_that_it_gave(stack):
    async with open_tab(stack.url, "allowed") as tab:
        assert (await tab.frame("ready"))["allowed_tools"] == ["addNote"]
        for call in ("2-1-1", "2-1-2"):
            assert (await tab.command("claim", call=call, nonce=tab.nonce))["grant"]
            await tab.command("report", call=call, status="ok")
        assert await tab.answer(2) == "ok, ok"

        approved = await tab.event("call.approved", turn=await tab.send("flour"))
        assert approved["by"] == "always_allow"


async def test_a_queued_command_is_carried_out_once(stack):
    async with open_tab(stack.url, "queued") as tab:
        card = await tab.event("call.validated")
        assert (await tab.command("send", id="unanswered", text="jam"))["refusal"] is None
        await tab.run(card, None)
        assert await tab.answer(1) == "ok"
        assert [event["text"] for event in tab.seen("turn.started")] == ["jam"]


async def test_the_conversations_are_still_listed(stack):
    async with open_tab(stack.url, "queued") as tab:
        await tab.event("call.validated")
        listed = (await tab.ask("list", "conversations"))["conversations"]
    # The list goes by last activity, which the other tests of this store have changed.
    listed.sort(key=lambda each: each["started_at"], reverse=True)
    assert [each["id"] for each in listed] == ["queued", "allowed", "running", "waiting"]
