"""Commands that come again, and users who ask for too much."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from sayso.contracts import subjects
from sayso.testing import Call, Gate, Reply
from tests.support.embedded import embedded
from tests.support.observing import eventually, stored
from tests.support.stack import Stack, ticket
from tests.support.tab import open_tab


def code_of(reply):
    return reply["refusal"] and reply["refusal"]["code"]


async def test_one_id_in_many_conversations_counts_each_time(bus):
    async with embedded(bus, lambda _: "Hello.", turns_per_minute=3) as sayso:
        codes = []
        for _ in range(5):
            async with sayso.tab() as tab:
                codes.append(code_of(await tab.command("send", id="same", text="Hello.")))
    assert codes == [None, None, None, "rate_limited", "rate_limited"]


async def test_another_command_under_a_used_id_is_refused_and_the_same_one_is_not(bus):
    async with embedded(bus, ["Hello."], turns_per_minute=2) as sayso, sayso.tab() as tab:
        await tab.chat("Hello.", id="a")
        assert code_of(await tab.command("stop", id="a", turn=1)) == "id_reused"
        assert code_of(await tab.command("send", id="a", text="Pay B.")) == "id_reused"
        # The user is at the limit by now, but this message was taken before.
        async with sayso.tab(tab.conversation) as again:
            assert code_of(await again.command("send", id="a", text="Hello.")) is None
            assert len(again.seen("turn.started")) == 1


async def test_while_the_agent_is_down_each_message_is_queued_once_and_no_refused_one_runs(bus):
    def send(tab, number):
        return tab.write("command", id=f"m{number}", command={"type": "send", "text": "Hello."})

    limit = {"turns_per_minute": 2}
    async with (
        embedded(bus, without=["chat-agent"], **limit) as one,
        embedded(bus, without=["chat-agent"], **limit) as two,
        AsyncExitStack() as opened,
    ):
        tabs = [await opened.enter_async_context(one.tab(f"c{n}")) for n in range(3)]
        # The same pages again, after they have moved to the other gateway in another order.
        moved = {n: await opened.enter_async_context(two.tab(f"c{n}")) for n in (2, 1, 0)}
        for _ in range(5):
            for number, tab in [*enumerate(tabs), *moved.items()]:
                await send(tab, number)
                await tab.ask("ping", "pong")
        assert len(await stored(bus, subjects.COMMAND_STREAM)) == 3
        assert not any(f["type"] == "reply" for t in [*tabs, *moved.values()] for f in t.frames)

        async with embedded(bus, lambda _: "Hello."):
            codes = [code_of(await tab.frame("reply")) for tab in tabs]
            assert codes == [None, None, "rate_limited"]
            assert await tabs[0].answer(1) == await tabs[1].answer(1) == "Hello."
    logs = {message.subject[-2:] for message in await stored(bus, subjects.LOG_STREAM)}
    assert logs == {"c0", "c1"}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    services = ("chat-agent", "chat-agent", "proposal-validator", "gateway", "gateway")
    settings = {"open_turns_per_user": 3, "model_concurrency": 4}
    with Stack(tmp_path_factory.mktemp("limits"), services=services, **settings) as stack:
        yield stack


async def tabs_of(user, count, stack, opened):
    gateways = stack.replicas["gateway"]
    return [
        await opened.enter_async_context(open_tab(gateways[n % 2].ws_url, ticket=ticket(user)))
        for n in range(count)
    ]


async def test_a_users_open_turns_are_bounded_across_replicas(stack):
    gate = Gate()
    stack.model.play(
        lambda asked: "Quick." if asked.text == "Quiet." else Reply("Slow.", gate=gate)
    )
    async with AsyncExitStack() as opened:
        opened.callback(gate.release)
        tabs = await tabs_of("noisy", 12, stack, opened)
        replies = await asyncio.gather(*(tab.command("send", text="Noisy.") for tab in tabs))
        taken = [tab for tab, reply in zip(tabs, replies, strict=True) if not reply["refusal"]]
        assert len(taken) == 3
        assert {code_of(reply) for reply in replies} == {None, "too_many_turns"}

        async with open_tab(stack.url, ticket=ticket("quiet")) as quiet:
            assert await quiet.chat("Quiet.") == "Quick."

        await taken[0].command("stop", turn=1)
        refused = next(tab for tab in tabs if tab not in taken)
        assert code_of(await refused.command("send", text="Noisy.")) is None


async def test_waiting_cards_do_not_count_and_cannot_take_every_slot_when_they_wake(stack):
    gate = Gate()

    def script(asked):
        if asked.results:
            return Reply("Slow.", gate=gate)
        return "Quick." if asked.text == "Quiet." else Call("getCurrentUser")

    stack.model.play(script)
    async with AsyncExitStack() as opened:
        opened.callback(gate.release)
        tabs = await tabs_of("patient", 10, stack, opened)
        cards = [await tab.card("Who am I?") for tab in tabs]
        for tab, card in zip(tabs, cards, strict=True):
            await tab.command("decline", call=card["call"])
        await eventually(lambda: sum(bool(asked.results) for asked in stack.model.heard) >= 2)

        async with open_tab(stack.url, ticket=ticket("quiet")) as quiet:
            assert await quiet.chat("Quiet.") == "Quick."

        gate.release()
        assert [await tab.answer(1) for tab in tabs] == ["Slow."] * 10
