"""The count of tokens, and the budget that rests on it. The model is a stand-in."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

from sayso.chat_agent.counting import count_call
from sayso.contracts import subjects
from sayso.contracts.history import Usage
from sayso.contracts.subjects import Address
from sayso.contracts.usage import DailyUsage
from sayso.operations.erasure import erase_user
from sayso.operations.usage import read_usage, total, totals_by
from sayso.testing import Call, Gate, OpenAIStandIn, Reply
from tests.ag_ui.clients import Thread, of_type
from tests.support.embedded import USER, address_of, embedded, fallback_to
from tests.support.observing import announced, eventually, stored
from tests.support.stack import Stack, ticket
from tests.support.tab import open_tab


async def counted(bus):
    return await read_usage(bus, datetime.now(UTC) - timedelta(days=1))


def call_of(tokens, day=None):
    day, usage = day or datetime.now(UTC).date(), Usage(input_tokens=tokens)
    return DailyUsage(day=day, assistant=None, model="m", calls=1, usage=usage, estimated_tokens=0)


async def test_the_count_is_what_the_vendor_said_with_summaries_and_outlives_the_conversation(bus):
    async with embedded(bus, lambda _: "Noted.", context_budget=1000) as sayso, sayso.tab() as tab:
        for _ in range(3):
            await tab.chat("A message that is long enough for a summary. " * 40)
        await tab.command("stop", turn=3)
        events = await announced(bus, "turn.ended", "history.summarised")
        await tab.command("erase")

    whole = total(await counted(bus), None)
    assert whole.calls == len(events) == len(sayso.model.requests) > 3
    assert whole.usage == sum((Usage(**event["usage"]) for event in events), Usage())
    assert whole.estimated_tokens == 0


async def test_a_turn_with_two_models_counts_for_each_and_its_end_names_the_last(bus):
    with OpenAIStandIn(["You are Ada."]) as other:
        script = [Call("getCurrentUser"), Reply(fault="unavailable")]
        async with embedded(bus, script, model_fallbacks=[fallback_to(other)]) as sayso:
            async with sayso.tab() as tab:
                await tab.run(await tab.card("Who am I?"), {"name": "Ada"})
                await tab.answer(1)
            [ended] = await eventually(lambda: announced(bus, "turn.ended"))

    by_model = totals_by(lambda row: row.used.model, await counted(bus), None)
    calls = {model.split(":")[0]: each.calls for model, each in by_model.items()}
    assert calls == {"bedrock": 1, "openai": 1}
    assert (ended["user"], ended["model"].split(":")[0]) == (dict(USER), "openai")
    assert ended["first_word_seconds"] > 0
    assert not {"user", "model", "first_word_seconds"} & set(tab.seen("turn.ended")[0])


async def test_replies_that_break_off_are_empty_or_are_stopped_count_too(bus):
    script = [
        Reply("Half of an answer.", fault="cut"),
        Reply(),
        Reply("Slowly", chunks=2, gate=Gate()),
    ]
    async with embedded(bus, script) as sayso, sayso.tab() as tab:
        await tab.send("Go.")
        await tab.frame("delta", attempt=3, text="Slo")
        assert total(await counted(bus), None).calls == 2
        await tab.command("stop", turn=1)

        async def has_all():
            return total(await counted(bus), None).calls == 3

        await eventually(has_all)
    whole = total(await counted(bus), None)
    assert 0 < whole.estimated_tokens < whole.usage.total


async def test_a_step_and_a_message_that_come_again_add_nothing(bus):
    async with embedded(bus, ["One.", "Two."]) as sayso, sayso.tab() as tab:
        await tab.command("send", id="first", text="Go.")
        await tab.answer(1)
        before = await counted(bus)
        requested = subjects.event("step.requested", address_of(tab))
        [step] = await stored(bus, subjects.EVENT_STREAM, requested)

        await bus.js.publish(step.subject, step.payload)
        await tab.command("send", id="first", text="Go.")

        async def is_handled():
            info = await bus.js.consumer_info(subjects.STEPS.stream, subjects.STEPS.name)
            return not (info.num_pending or info.num_ack_pending)

        await eventually(is_handled)
        assert await counted(bus) == before


async def test_counts_that_race_are_all_kept(bus):
    address = Address(USER.owner, "c")
    await asyncio.gather(*(count_call(bus, address, USER, call_of(10)) for _ in range(40)))
    [row] = await counted(bus)
    assert (row.used.calls, row.used.usage.total) == (40, 400)


async def test_yesterdays_tokens_leave_todays_budget_whole(bus):
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    await count_call(bus, Address(USER.owner, "c"), USER, call_of(10**9, yesterday))
    async with embedded(bus, ["Hello."], user_daily_tokens=1) as sayso, sayso.tab() as tab:
        assert await tab.chat("Hello.") == "Hello."
        assert (await tab.command("send", text="Again."))["refusal"]["code"] == "budget_spent"


async def test_erasing_a_user_removes_every_month_and_a_late_call_has_no_name(bus):
    async with embedded(bus, ["Hello."]) as sayso, sayso.tab() as tab:
        await tab.chat("Hello.")
        earlier = datetime.now(UTC).date() - timedelta(days=40)
        await count_call(bus, address_of(tab), USER, call_of(10, earlier))

        assert await erase_user(bus, USER.owner, 30) == (1, True)

    assert await read_usage(bus, datetime(2020, 1, 1, tzinfo=UTC)) == []
    await count_call(bus, address_of(tab), USER, call_of(10))
    assert [row.user for row in await counted(bus)] == [None]


async def test_two_gateways_and_two_agents_hold_one_user_to_their_budget(tmp_path):
    budget, tabs = 20_000, 4
    services = ("chat-agent", "chat-agent", "gateway", "gateway")
    settings = {"user_daily_tokens": budget, "turns_per_minute": 1000}
    with Stack(tmp_path, lambda _: "Noted.", services=services, **settings) as stack:
        gateways = stack.replicas["gateway"]

        async def spend(gateway):
            """Each conversation is deleted after its one turn, which must refund nothing."""
            while True:
                async with open_tab(gateway.ws_url) as tab:
                    if refusal := (await tab.command("send", text="Go."))["refusal"]:
                        return refusal
                    await tab.answer(1)
                    await tab.command("erase")

        async with asyncio.timeout(120):
            refusals = await asyncio.gather(*(spend(gateways[n % 2]) for n in range(tabs)))

        used = json.loads(stack.sayso("usage", "--json"))["total"]
        assert used["calls"] == len(stack.model.requests)
        one_turn = used["total_tokens"] / used["calls"]
        assert budget <= used["total_tokens"] < budget + tabs * one_turn
        assert {refusal["code"] for refusal in refusals} == {"budget_spent"}
        for agent in stack.replicas["chat-agent"]:
            assert "turn.ended" in agent.log, "One of the agents did all the work."

        thread = Thread(gateways[1])
        thread.user = USER.subject
        events = thread.say("Go.").run()
        assert (events[-1]["type"], events[-1]["code"]) == ("RUN_ERROR", "budget_spent")
        assert [event["value"] for event in of_type(events, "CUSTOM")] == refusals[:1]

        for other in (ticket("someone-else"), ticket(daily_tokens=10 * budget)):
            async with open_tab(stack.url, ticket=other) as tab:
                assert await tab.chat("Go.") == "Noted."
