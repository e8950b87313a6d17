"""NATS is restored from an earlier copy, under services and tabs that keep running."""

import pytest

from sayso.testing import Call
from tests.support.stack import PROJECT, WITHOUT_DECORATOR, Stack
from tests.support.store_copy import StoreCopy
from tests.support.tab import open_tab


def pay(whom):
    return Call("createFinding", {"projectId": PROJECT, "text": f"pay {whom}"})


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(
        tmp_path_factory.mktemp("restore"), services=WITHOUT_DECORATOR, always_allow=True
    ) as stack:
        yield stack


@pytest.fixture
def backup(stack):
    return StoreCopy(stack)


async def test_a_card_from_before_the_restore_cannot_approve_another_call(stack, backup):
    stack.model.play(["Hello.", pay("A"), pay("B")])
    async with open_tab(stack.url) as tab:
        await tab.chat("Hello.")
        await tab.event("answer.completed")
        backup.take()
        old = await tab.card("Pay A.")
        stale = {"cursor": tab.cursor, "mark": tab.mark}
        backup.restore()

        await tab.frame("reset")
        new = await tab.card("Pay B.")

        assert [event["text"] for event in tab.seen("turn.started")] == ["Hello.", "Pay B."]
        assert (new["call"], new["revision"]) == (old["call"], old["revision"])
        shown = {"tool": "createFinding", "arguments": old["arguments"]}
        assert (await tab.approve(old, shown=shown))["refusal"]["code"] == "changed"

    # A tab that was away comes back with a cursor that the new history has as well.
    assert stale["cursor"] == tab.cursor
    async with open_tab(stack.url, tab.conversation, **stale) as returning:
        assert returning.frames[0]["type"] == "reset"
        assert returning.events == tab.events
    async with open_tab(stack.url, tab.conversation, cursor=tab.cursor, mark=tab.mark) as current:
        assert [frame["type"] for frame in current.frames] == ["ready"]


async def test_a_call_that_is_offered_again_has_its_key_and_the_model_the_whole_history(
    stack, backup
):
    stack.model.play(["Hello.", pay("A"), "Paid.", "Paid again."])
    async with open_tab(stack.url) as tab:
        await tab.chat("The very start.")
        card = await tab.card("Pay A.")
        backup.take()
        first = (await tab.approve(card))["grant"]
        await tab.command("report", call=card["call"], status="ok")
        await tab.answer(2)
    backup.restore()

    async with open_tab(stack.url, tab.conversation) as other:
        second = (await other.approve(card))["grant"]
        await other.command("report", call=card["call"], status="ok")
        assert await other.answer(2) == "Paid again."

    assert second["idempotency_key"] == first["idempotency_key"]
    assert stack.model.requests[-1]["messages"] == stack.model.requests[-2]["messages"]


@pytest.mark.parametrize("cursor", [1, 10**9])
async def test_a_cursor_of_no_history_resets_a_tab_that_sends_no_mark(stack, cursor):
    stack.model.play(["Hello.", "Hello."])
    async with open_tab(stack.url) as elsewhere, open_tab(stack.url) as tab:
        await elsewhere.chat("Hello.")
        await tab.chat("Hello.")
    async with open_tab(stack.url, tab.conversation, cursor=cursor) as lost:
        assert lost.frames[0]["type"] == "reset"
        assert lost.events == tab.events
