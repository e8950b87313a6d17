"""Waiting for a model and falling back on another, through the real services."""

import asyncio
import json

import pytest

from sayso.chat_agent.models import failures
from sayso.chat_agent.models.fallback import ModelOrder
from sayso.contracts import subjects
from sayso.testing import (
    BedrockStandIn,
    Call,
    Gate,
    GeminiStandIn,
    OpenAIStandIn,
    Reasoning,
    Refusal,
    Reply,
)
from tests.support.embedded import address_of, embedded, fallback_to

WHO = Call("getCurrentUser")


async def recorded_steps(bus, tab):
    log = await bus.js.subscribe(subjects.log(address_of(tab)), ordered_consumer=True)
    events = []
    while True:
        message = await log.next_msg(30)
        events += json.loads(message.data)["events"]
        if not message.metadata.num_pending:
            await log.unsubscribe()
            return [event for event in events if event["type"] == "step.recorded"]


@pytest.mark.parametrize(
    ("kind", "model_id"),
    [
        (BedrockStandIn, "eu.anthropic.claude"),
        (GeminiStandIn, "gemini-3"),
        (OpenAIStandIn, "magistral"),
        (OpenAIStandIn, "openrouter/auto"),
    ],
)
async def test_the_second_model_takes_over_and_the_first_returns(bus, kind, model_id):
    breaking, held = Gate(), Gate()
    first = [
        Reply(Reasoning("First's thought."), WHO),
        Reply("Half of an answer.", fault="cut", gate=breaking, chunks=2),
        Reply(Reasoning("Back."), "The first again."),
    ]
    second = [
        Reply(Reasoning("Second's thought."), "Once more.", WHO),
        Reply("You are Ada.", chunks=2, gate=held),
    ]
    with kind(second, key="its own key", model_id=model_id) as other:
        settings = {"model_fallbacks": json.dumps([fallback_to(other)]), "model_cooldown": 3}
        async with embedded(bus, first, **settings) as sayso, sayso.tab() as tab:
            await tab.run(await tab.card("Who am I?"), {"name": "Ada"})
            await tab.frame("delta", step=2, text="Half of a")
            breaking.release()
            await tab.frame("delta", step=2, attempt=2, offset=0)
            await tab.run(await tab.event("call.validated", step=2), {"name": "Ada"})
            await tab.frame("delta", step=3, text="You ar")
            held.release()
            assert await tab.answer(1) == "You are Ada."
            await asyncio.sleep(3)
            assert await tab.chat("Thanks.") == "The first again."
            steps = await recorded_steps(bus, tab)

    assert (sayso.model.refusals, other.refusals) == ([], [])
    assert [a["text"] for a in tab.seen("answer.completed", turn=1)] == [
        "Once more.",
        "You are Ada.",
    ]
    assert "First's thought" not in json.dumps(other.requests)
    returned = json.dumps(sayso.model.requests[-1])
    assert ("First's thought" in returned, "Second's thought" in returned) == (True, False)
    assert [step["model"].endswith(model_id) for step in steps] == [False, True, True, False]
    assert len({step["prompt"] for step in steps}) == 1


async def test_a_wait_is_shown_and_holds_no_slot(bus):
    def script(request):
        if request.text == "First." and not throttled:
            throttled.append(request)
            return Reply(fault="throttle", retry_after=5)
        return f"To {request.text}"

    throttled = []
    async with embedded(bus, script, model_concurrency=1, model_attempts=1) as sayso:
        async with sayso.tab() as tab, sayso.tab() as another:
            await tab.send("First.")
            await tab.frame("delta", waiting=True, text="", attempt=2)
            async with sayso.tab(tab.conversation) as late:
                await late.frame("delta", waiting=True)
            assert await another.chat("Second.") == "To Second."
            assert await tab.answer(1) == "To First."

        assert [request.text for request in sayso.model.heard] == ["First.", "Second.", "First."]


async def test_a_wait_past_the_steps_time_fails_at_once(bus):
    script = [Reply(fault="throttle", retry_after=3600)]
    async with embedded(bus, script) as sayso, sayso.tab() as tab:
        await tab.send("Hello.")
        assert "is busy" in (await tab.event("turn.ended"))["problem"]["message"]


async def test_a_fallback_that_is_set_up_wrongly_does_not_end_the_turn(bus):
    with OpenAIStandIn([], key="right") as other:
        fallbacks = [fallback_to(other, api_key="wrong")]
        script = [Reply(fault="unavailable"), "Back."]
        async with embedded(bus, script, model_fallbacks=fallbacks) as sayso, sayso.tab() as tab:
            assert await tab.chat("Hello.") == "Back."
    assert other.refusals == ["Incorrect API key provided."]


async def test_a_mistake_in_the_first_models_settings_is_not_hidden(bus):
    def refuse(request):
        raise Refusal("No Marketplace subscription.", 403, "AccessDeniedException")

    with OpenAIStandIn(["Unused."]) as other:
        async with embedded(bus, refuse, model_fallbacks=[fallback_to(other)]) as sayso:
            async with sayso.tab() as tab:
                await tab.send("Hello.")
                assert "not working" in (await tab.event("turn.ended"))["problem"]["message"]
            sayso.model.refusals.clear()
    assert other.requests == []


async def test_a_masked_answer_stays_in_the_history_without_its_trace(bus):
    guarded = {"model_guardrail_id": "g", "model_guardrail_version": "1"}
    script = [Reply("Hello, {NAME}.", stop="masked"), "Yes."]
    async with embedded(bus, script, **guarded) as sayso, sayso.tab() as tab:
        assert await tab.chat("Greet me.") == "Hello, {NAME}."
        await tab.chat("Again?")
        assert "Unmasked" not in json.dumps(await recorded_steps(bus, tab))
        assert "Hello, {NAME}." in json.dumps(sayso.model.requests[-1])


async def test_a_message_that_azure_flags_costs_one_turn(bus):
    def script(request):
        return Reply(stop="PROMPT_BLOCKED") if "Flag me" in json.dumps(request.body) else "Fine."

    with OpenAIStandIn(script) as azure:
        settings = {"model_endpoint": azure.url, "model_id": "chat", "model_api_key": "k"}
        async with embedded(bus, model="azure", **settings) as sayso, sayso.tab() as tab:
            await tab.send("Flag me.")
            assert (await tab.event("turn.ended"))["problem"]["code"] == "filtered"
            assert await tab.chat("Hello.") == "Fine."


class TestOrder:
    now = 1000

    @pytest.fixture
    def order(self):
        return ModelOrder(["a", "b", "c"], cooldown=30, now=lambda: self.now)

    def fail(self, order, error, attempt=1):
        return order.failed(order.choose(), error, attempt), order.choose().model

    def test_each_takes_over_at_once_until_the_first_has_cooled_down(self, order):
        assert self.fail(order, failures.unavailable()) == (0, "b")
        assert self.fail(order, failures.throttled(), 2) == (0, "c")
        self.now += 30
        assert order.choose().model == "a"

    def test_a_model_is_left_alone_for_as_long_as_it_asks(self, order):
        self.fail(order, failures.throttled().with_details("", 90))
        self.now += 89
        assert order.choose().model == "b"

    def test_when_all_are_throttled_the_shortest_wait_counts(self, order):
        for attempt, asked in enumerate([60, 10, 20], 1):
            seconds, model = self.fail(order, failures.throttled().with_details("", asked), attempt)
        assert (int(seconds), model) == (10, "b")

    def test_one_malformed_reply_moves_nobody(self, order):
        assert self.fail(order, failures.garbled())[1] == "a"
        assert self.fail(order, failures.garbled(), 2) == (0, "b")

    def test_throttling_without_a_stated_wait_is_waited_out_for_a_minute(self):
        alone = ModelOrder(["a"], cooldown=30, now=lambda: self.now)
        assert 60 < sum(self.fail(alone, failures.throttled(), n)[0] for n in (1, 2, 3)) < 70
