import json

import pytest

from sayso.chat_agent.prompting import summaries
from sayso.testing import Call, Reasoning, Reply
from tests.support.embedded import address_of, embedded, replica

BUDGET = 4000


def talkative(request):
    if request.system == summaries.INSTRUCTIONS:
        return "The user keeps counting."
    if request.starts_turn and request.text.endswith("0"):
        return Reply(Reasoning("Every tenth turn needs a call."), Call("getCurrentUser"))
    return Reply(Reasoning("Count."), f"That was {request.text}.", chunks=1)


async def count(tab, numbers):
    for number in numbers:
        turn = await tab.send(f"number {number}")
        if number % 10 == 0:
            await tab.run(await tab.event("call.validated", turn=turn), {"name": "Ada"})
        assert await tab.answer(turn) == f"That was number {number}."
        tab.frames.clear()
        tab.events.clear()


@pytest.mark.slow
async def test_a_thousand_turns_stay_within_the_budget_and_load_only_what_is_sent(bus):
    unlimited = {"turns_per_minute": 10**6, "frames_per_minute": 10**6}
    async with embedded(bus, talkative, context_budget=BUDGET, **unlimited) as sayso:
        async with sayso.tab() as tab:
            await count(tab, range(1, 1000))
        largest = max(len(json.dumps(body["messages"])) for body in sayso.model.requests)
        assert largest / 4 < BUDGET

    before = bus.nats.stats["out_msgs"]
    state = await replica(bus).load(address_of(tab))
    reads = bus.nats.stats["out_msgs"] - before
    assert reads < 5 * len({item.turn for item in state.history}) < 300

    async with embedded(bus, talkative, context_budget=BUDGET) as sayso:
        async with sayso.tab(tab.conversation) as tab:
            assert len(tab.seen("turn.started")) == 20
            await count(tab, [1000])
        assert "The user keeps counting." in str(sayso.model.requests[-1]["messages"][0])


async def test_a_model_that_says_the_history_is_too_long_gets_a_summary(bus):
    script = ["One " * 200, "Two.", Reply(fault="overflow"), "It was one.", "Three."]
    async with embedded(bus, script) as sayso, sayso.tab() as tab:
        for expected in script[:2] + script[-1:]:
            assert await tab.chat("Next.") == expected
        sent = str(sayso.model.requests[-1]["messages"])
        assert "It was one." in sent
        assert "One One" not in sent


async def test_older_turns_come_in_whole_pages(bus):
    async with embedded(bus, lambda _: Call("getCurrentUser"), replay_turns=2) as sayso:
        async with sayso.tab() as live:
            for _ in range(5):
                await live.card("Who am I?")
        async with sayso.tab(live.conversation) as tab:
            pages, older = [tab.events], (await tab.frame("ready"))["older"]
            while older:
                page = await tab.ask("load_older", "older", before=older)
                pages.insert(0, page["events"])
                older = page["older"]

    assert [sorted({event["turn"] for event in page}) for page in pages] == [[1], [2, 3], [4, 5]]
    assert [event for page in pages for event in page] == live.events
