"""A turn from end to end: gateway, agent, validator, NATS, and boto3 against the stand-in."""

import asyncio
import json

import pytest
from structlog.testing import capture_logs

from sayso.contracts import subjects
from sayso.testing import Call, Gate, Reasoning, Reply
from tests.support.embedded import embedded
from tests.support.observing import eventually, stored
from tests.support.stack import PROJECT

ME = Call("getCurrentUser")
CREATE = Call("createFinding", {"projectId": PROJECT, "text": "Exit sign missing"})


async def test_a_result_is_fed_back_with_the_reasoning_intact(bus):
    script = [Reply(Reasoning("Ask the API."), "Let me look.", ME), "You are Ada."]
    async with embedded(bus, script) as sayso, sayso.tab() as tab:
        card = await tab.card("Who am I?", context={"project": PROJECT, "file": "2", "page": 3})
        await tab.run(card, {"name": "Ada", "email": "ada@app.test"})

        assert await tab.answer(1) == "You are Ada."
        first, second = sayso.model.heard
        assert first.context == {"project": PROJECT, "file": "2", "page": 3}
        assert second.results[0].body == {"name": "Ada"}
        assert "Ask the API." in str(second.body["messages"][1])
        assert "Ask the API." not in str(tab.frames)
        assert tab.seen("turn.ended")[0]["usage"]["output_tokens"] > 0


async def test_invalid_arguments_reach_no_frame_and_the_agent_reroutes(bus):
    invalid = Call("createFinding", {"projectId": PROJECT, "text": 8675309})
    async with embedded(bus, [invalid, CREATE]) as sayso, sayso.tab() as live:
        with capture_logs() as logs:
            card = await live.card("Add it.")
        async with sayso.tab(live.conversation) as replayed:
            assert replayed.events == live.events

        assert card["arguments"] == CREATE.arguments
        assert "8675309" not in str(live.frames + replayed.frames)
        assert "1-1-1" not in [event.get("call") for event in live.events]
        (result,) = sayso.model.heard[1].results
        assert result.status == "rejected"
        assert "text" in result.json["error"]["message"]
        assert [line["tool"] for line in logs if "rejected" in line["event"] and "tool" in line]


async def test_a_large_response_reaches_the_model_truncated(bus):
    async with embedded(bus, [CREATE, "Done."]) as sayso, sayso.tab() as tab:
        await tab.run(await tab.card("Add it."), {"text": "é" * 9000})
        await tab.answer(1)
        body = sayso.model.heard[1].results[0].body
        assert body["text"].endswith("é…truncated")
        assert 4000 < len(body["text"].encode()) <= 4096


async def test_parallel_calls_decided_out_of_order_get_one_follow_up(bus):
    async with embedded(bus, [Reply(ME, CREATE), "Done."]) as sayso, sayso.tab() as tab:
        await tab.send("Both.")
        first = await tab.event("call.validated", call="1-1-1")
        second = await tab.event("call.validated", call="1-1-2")
        await tab.command("decline", call=second["call"])
        await tab.run(first, {"name": "Ada"})
        await tab.answer(1)
        assert [[r.status for r in heard.results] for heard in sayso.model.heard] == [
            [],
            ["ok", "declined"],
        ]


async def test_a_call_with_no_input_at_all_has_empty_arguments(bus):
    async with embedded(bus, [Call("getCurrentUser", "")]) as sayso, sayso.tab() as tab:
        assert (await tab.card("Who am I?"))["arguments"] == {}


async def test_empty_responses_each_give_a_valid_follow_up(bus):
    async with embedded(bus, [ME, "Nothing."] * 4) as sayso, sayso.tab() as tab:
        for body in ({"body": []}, {"body": None}, {"body": ""}, {}):
            card = await tab.card("Who am I?")
            await tab.approve(card)
            await tab.command("report", call=card["call"], status="ok", **body)
            assert await tab.answer(card["turn"]) == "Nothing."
            assert sayso.model.heard[-1].results[0].json == {
                "status": "ok",
                "body": body.get("body"),
            }


async def test_history_with_calls_is_valid_at_the_step_limit_and_with_no_tools(bus, tmp_path):
    async with embedded(bus, [ME, ME], max_steps=2) as sayso, sayso.tab() as tab:
        await tab.run(await tab.card("Who am I?"), {"name": "Ada"})
        assert (await tab.event("turn.ended"))["problem"]["code"] == "step_limit"

    empty = tmp_path / "empty.json"
    empty.write_text(json.dumps({"tools": []}))
    async with embedded(bus, ["Ada."], manifest=empty) as sayso, sayso.tab(tab.conversation) as tab:
        assert await tab.chat("Say it again.") == "Ada."
        assert "Ada" in str(sayso.model.requests[0]["messages"])


async def test_a_model_that_keeps_omitting_a_field_ends_the_turn_cleanly(bus):
    async with embedded(bus, lambda _: Call("createFinding")) as sayso, sayso.tab() as tab:
        await tab.send("Add it.")
        assert (await tab.event("turn.ended"))["problem"]["code"] == "invalid_calls"
        assert [event["type"] for event in tab.events] == ["turn.started", "turn.ended"]
        assert len(sayso.model.heard) == 3
        assert "projectId" in sayso.model.heard[-1].results[0].text


def shown_text(frames):
    """Put deltas together as a page does."""
    attempt, text = 0, ""
    for delta in (frame for frame in frames if frame["type"] == "delta"):
        if delta["attempt"] > attempt:
            attempt, text = delta["attempt"], ""
        if delta["offset"] <= len(text):
            text += delta["text"][len(text) - delta["offset"] :]
    return text


@pytest.mark.parametrize(
    "fault", ["throttle", "unavailable", "stream_error", "stall", "cut", "early_end"]
)
async def test_a_passing_fault_is_retried_without_doubled_text(bus, fault):
    gate = Gate()
    script = [
        Reply("First try.", fault=fault, delay=0.05),
        Reply("Second try", chunks=1, gate=gate),
    ]
    async with embedded(bus, script, model_stall_timeout=2) as sayso, sayso.tab() as tab:
        await tab.send("Hello.")
        await tab.frame("delta", attempt=2, text="Second try")
        assert shown_text(tab.frames) == "Second try"
        gate.release()
        assert await tab.answer(1) == "Second try"
        assert len(tab.seen("answer.completed")) == 1


@pytest.mark.parametrize(
    "replies",
    [
        [Reply(fault="throttle")] * 2,
        [Reply("Half", stop="max_tokens")],
        [Reply("No.", stop="guardrail_intervened")],
        [Reply("No.", stop="content_filtered")],
        [Reply(stop="malformed_model_output")] * 2,
        [Reply(stop="malformed_tool_use")] * 2,
        [Reply(stop="model_context_window_exceeded")] * 2,
        [Reply(stop="a_reason_of_tomorrow")] * 2,
        [Call("createFinding", '{"text": "cut sh')] * 3,
        [Call("createFinding", '{"text":' + "[" * 197 + "]" * 197 + "}")] * 3,
    ],
    ids=lambda replies: getattr(replies[0], "stop", "broken JSON"),
)
async def test_a_lasting_fault_is_explained_and_the_conversation_still_works(bus, replies):
    async with embedded(bus, replies, model_attempts=2) as sayso, sayso.tab() as tab:
        await tab.send("Hello.")
        ended = await tab.event("turn.ended")
        assert ended["outcome"] == "failed"
        assert ended["problem"]["code"] != "internal"

        sayso.model.play(["Hello."])
        assert await tab.chat("Hello?") == "Hello."


async def test_an_answer_too_large_to_store_ends_its_turn(bus):
    script = [Reply("x" * bus.nats.max_payload, chunks=8), "Short."]
    async with embedded(bus, script) as sayso, sayso.tab() as tab:
        await tab.send("Everything.")
        assert (await tab.event("turn.ended"))["problem"]["code"] == "too_large"
        assert await tab.chat("Less.") == "Short."


async def test_a_tab_that_joins_in_mid_answer_gets_the_text_so_far(bus):
    gate = Gate()
    script = [Reply("😀 So far.", chunks=1, gate=gate)]
    async with embedded(bus, script) as sayso, sayso.tab() as first:
        await first.send("Hello.")
        await first.frame("delta")
        async with sayso.tab(first.conversation) as second:
            assert (await second.frame("delta", offset=0))["text"] == "😀 So far."
            gate.release()
            assert await second.answer(1) == "😀 So far."


async def test_commands_pass_steps_that_wait_for_the_model_and_stop_frees_a_slot(bus):
    gate = Gate()
    script = [Reply("Never finished.", gate=gate), "Next."]
    async with embedded(bus, script, model_concurrency=1) as sayso:
        async with sayso.tab() as slow, sayso.tab() as waiting:
            await slow.send("Hello.")
            await asyncio.to_thread(gate.reached.wait)
            await waiting.send("Hello.")
            assert (await bus.js.consumer_info(subjects.EVENT_STREAM, "agent-steps")).num_pending

            await slow.command("stop", turn=1)

            assert (await slow.event("turn.ended"))["outcome"] == "stopped"
            assert await waiting.answer(1) == "Next."
        await eventually(lambda: is_empty(bus, subjects.COMMAND_STREAM))


async def is_empty(bus, stream):
    return not await stored(bus, stream)
