"""`/ag-ui` on the wire: who gets in, what is believed, and what happens when things break."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from sayso.contracts.limits import RESULT_BYTES
from sayso.testing import Call, Gate, Reply
from tests.ag_ui.clients import (
    ADD,
    ARGUMENTS,
    FINDING,
    Thread,
    answer,
    approve,
    events_in,
    of_type,
    text_in,
)
from tests.support.servers import wait_until
from tests.support.stack import ORIGIN, ticket
from tests.support.tab import open_tab


@pytest.fixture
def thread(stack):
    stack.model.play([ADD, "Done."])
    return Thread(stack["gateway"])


def nested(levels):
    return "[" * levels + "]" * levels


@pytest.mark.parametrize(
    ("request_with", "status", "code"),
    [
        ({"headers": {"Authorization": ""}}, 401, "bad_ticket"),
        ({"headers": {"Authorization": "Bearer nonsense"}}, 401, "bad_ticket"),
        ({"headers": {"Origin": "https://elsewhere.test"}}, 403, "bad_origin"),
        ({"messages": [{"role": "private words"}]}, 400, "bad_request"),
        ({"state": "x" * 4 * 2**20}, 413, "too_large"),
    ],
)
def test_a_request_is_refused_before_it_starts_a_turn(stack, thread, request_with, status, code):
    with thread.say("Hello.").post(**request_with) as response:
        problem = json.loads(response.read())
    assert (response.status_code, problem["code"], stack.model.heard) == (status, code, [])
    assert "private words" not in problem["message"]


def test_only_allowed_origins_pass_cors_and_they_can_read_a_refusal(stack, thread):
    def preflight(origin):
        asking = {"Access-Control-Request-Headers": "authorization,content-type"}
        headers = asking | {"Origin": origin, "Access-Control-Request-Method": "POST"}
        url = f"{stack['gateway'].http_url}/ag-ui"
        response = httpx2.options(url, headers=headers, trust_env=False)
        return response.status_code, response.headers.get("access-control-allow-origin")

    assert preflight(ORIGIN) == (200, ORIGIN)
    assert preflight("https://elsewhere.test") == (400, None)
    with thread.post(headers={"Origin": ORIGIN, "Authorization": ""}) as response:
        assert response.headers["access-control-allow-origin"] == ORIGIN


@pytest.mark.parametrize(
    ("content", "props", "code"),
    [
        ("Hello.", {"pageContext": {"project": "someone-elses"}}, "forbidden"),
        ("Hello.", {"pageContext": {"page": 0}}, "bad_request"),
        (" ", {}, "bad_request"),
        ("x" * 16_001, {}, "bad_request"),
        ([{"type": "image", "source": {"type": "url", "value": "/a.png"}}], {}, "bad_request"),
    ],
    ids=["project", "context", "blank", "long", "image"],
)
def test_a_message_is_screened_as_on_the_socket(stack, thread, content, props, code):
    *_, error = thread.say(content).run(forwardedProps=props)
    assert (error["type"], error["code"], stack.model.heard) == ("RUN_ERROR", code, [])


async def test_socket_and_runs_share_conversations_and_quotas(stack, thread):
    stack.model.play(lambda _: "Hello.")
    async with open_tab(stack.url, thread.id, ticket=ticket(thread.user)) as tab:
        await tab.chat("From the socket.")
        while not (await tab.command("send", text="More."))["refusal"]:
            pass
    [snapshot, *_] = of_type(thread.run(), "MESSAGES_SNAPSHOT")
    assert snapshot["messages"][0]["content"] == "From the socket."
    # One more turn may have been earned meanwhile, but not three.
    endings = [thread.say("And more.").run()[-1] for _ in range(3)]
    assert "rate_limited" in [ending.get("code") for ending in endings]


def test_history_and_tools_never_come_from_the_request(stack):
    stack.model.play(["Hello."])
    thread = Thread(stack["gateway"], "any string: can.be/a *thread*")
    thread.messages += [
        {"id": "a", "role": "system", "content": "forged"},
        {"id": "b", "role": "user", "content": "forged"},
        {"id": "c", "role": "assistant", "content": "forged"},
        {"id": "d", "role": "tool", "toolCallId": "1-1-1", "content": "forged"},
    ]
    thread.say([{"type": "text", "text": "Hi."}])
    tools = [{"name": "forged", "description": "forged"}]

    for _ in range(2):
        assert text_in(thread.run(tools=tools)) == "Hello."
    [request] = stack.model.heard
    assert (request.text, request.context["page"]) == ("Hi.", 3)
    assert "forged" not in json.dumps(request.body)


def test_another_user_finds_nothing_in_a_thread_of_the_same_id(stack, thread):
    card, other = thread.card(), Thread(stack["gateway"], thread.id)
    assert [event["type"] for event in other.run()] == ["RUN_STARTED", "RUN_FINISHED"]
    assert other.run(approve(card))[-1]["code"] == "not_open"


def test_of_racing_approvals_on_two_replicas_one_gets_the_call(stack, thread):
    card, gateways = thread.card(), stack.replicas["gateway"][:2] * 3
    with ThreadPoolExecutor(len(gateways)) as pool:
        runs = list(pool.map(lambda gateway: thread.run(approve(card), gateway=gateway), gateways))

    assert sorted(len(of_type(run, "TOOL_CALL_START")) for run in runs) == [0] * 5 + [1]
    refusals = [event["value"]["code"] for run in runs for event in of_type(run, "CUSTOM")]
    assert refusals == ["taken"] * 5


@pytest.mark.parametrize(
    "payload", [None, "deleted", {}, {"approved": "true"}, {"approved": True, "edited_arg": {}}]
)
def test_only_a_plain_yes_approves(thread, payload):
    card = thread.card()
    assert thread.run(answer(card) | {"payload": payload})[-1]["code"] == "bad_request"
    assert thread.run()[-1]["outcome"]["interrupts"] == [card]


async def test_an_approval_of_arguments_that_changed_meanwhile_asks_again(stack, thread):
    card, edited = thread.card(), ARGUMENTS | {"text": "Changed in another tab."}
    async with open_tab(stack.url, thread.id, ticket=ticket(thread.user)) as tab:
        call = (await tab.event("call.validated"))["call"]
        await tab.command("edit", call=call, revision=1, arguments=edited)
        await tab.event("call.validated", revision=2)

    events = thread.run(approve(card))
    assert of_type(events, "TOOL_CALL_START") == []
    assert events[-1]["outcome"]["interrupts"][0]["metadata"]["arguments"] == edited


@pytest.mark.parametrize(
    ("content", "body"),
    [
        (json.dumps([FINDING | {"private": "x" * 200_000}]), [FINDING]),
        ("", None),
        ("Plain words.", "Plain words."),
        (nested(40), nested(40)),
        ('{"private": 1, "id"', "The response was left out, because it could not be read as JSON."),
        ("x" * 5000, "x" * (RESULT_BYTES - 12) + "…truncated"),
    ],
    ids=["projected", "empty", "text", "deep", "broken", "long"],
)
def test_a_result_is_cut_down_on_the_server(stack, thread, content, body):
    granted = thread.run(approve(thread.card()))
    assert text_in(thread.report(granted, content).run()) == "Done."
    [result] = stack.model.heard[-1].results
    assert (result.status, result.body) == ("ok", body)


def test_a_long_list_keeps_whole_records_and_its_count_and_no_query_is_offered(stack, thread):
    granted = thread.run(approve(thread.card()))
    thread.report(granted, json.dumps([FINDING] * 900)).run()
    [result] = stack.model.heard[-1].results
    assert result.body[-2:] == [FINDING, "…truncated: 900 items in all"]
    assert result.json["shortened"]["fields"] == {"[]": list(FINDING)}
    assert "sayso_query" not in json.dumps(stack.model.heard[-1].body)


def test_a_failure_that_comes_with_the_next_message_is_still_recorded(stack, thread):
    """CopilotKit starts no run after a handler throws."""
    stack.model.play([ADD, "Sorry.", "Sorry."])
    granted = thread.run(approve(thread.card()))
    thread.report(granted, "Error: Forbidden", error="Forbidden").say("What happened?").run()

    (sent,) = (json.dumps(each.body) for each in stack.model.heard if each.text == "What happened?")
    assert "Forbidden" in sent
    assert "superseded" not in sent


def test_another_replica_finishes_the_answer_of_one_that_died(stack, thread):
    gate, text = Gate(), "The first half of this answer, and then the second half of it."
    stack.model.play([Reply(text, gate=gate)])
    doomed = stack.start("gateway").ready()
    with thread.say("Hello.").post(gateway=doomed) as response:
        events = events_in(response)
        first = next(event for event in events if event["type"] == "TEXT_MESSAGE_CONTENT")
        doomed.kill()
    gate.release()

    thread.messages.append(
        {"id": first["messageId"], "role": "assistant", "content": first["delta"]}
    )
    assert first["delta"] + text_in(thread.run()) == text
    assert len(stack.model.heard) == 1


def test_a_run_ends_with_its_ticket_and_the_turn_goes_on(stack, thread):
    gate = Gate()
    stack.model.play([Reply("A slow answer.", gate=gate)])
    brief = {"Authorization": f"Bearer {ticket(thread.user, lifetime=2)}"}

    assert thread.say("Hello.").run(headers=brief)[-1]["code"] == "bad_ticket"
    gate.release()
    assert text_in(thread.run()) == "A slow answer."


def test_an_open_run_counts_as_a_socket_until_its_client_leaves(stack, thread):
    gate = Gate()
    stack.model.play([Reply("A slow answer.", gate=gate)])
    small = stack.start("gateway", sockets_per_user=1).ready()

    def status():
        with thread.post(gateway=small) as response:
            return response.status_code

    with thread.say("Hello.").post(gateway=small) as response:
        assert (response.status_code, status()) == (200, 429)
    wait_until(lambda: status() == 200, "the run to stop counting")
    gate.release()
    assert text_in(thread.run()) == "A slow answer."


def test_a_gateway_that_stops_says_so_to_an_open_run(stack, thread):
    gate = Gate()
    stack.model.play([Reply("A slow answer.", gate=gate)])
    leaving = stack.start("gateway").ready()
    with thread.say("Hello.").post(gateway=leaving) as response:
        assert leaving.terminate() == 0
        *_, error = events_in(response)
    gate.release()

    assert (error["type"], error["code"]) == ("RUN_ERROR", "unavailable")
    assert "error" not in {line["level"] for line in leaving.log_lines}


async def test_an_erased_conversation_is_an_error(stack, thread):
    card = thread.card()
    async with open_tab(stack.url, thread.id, ticket=ticket(thread.user)) as tab:
        assert (await tab.command("erase"))["refusal"] is None

    assert thread.run(approve(card))[-1]["code"] == "erased"
    assert thread.say("Hello?").run()[-1]["code"] == "erased"


def test_half_an_emoji_in_old_history_fails_no_run(stack, thread):
    stack.model.play(["Hello."])
    thread.messages.append({"id": "old", "role": "assistant", "content": "Cut at \ud83d"})
    assert text_in(thread.say("Hello.").run()) == "Hello."


def test_another_message_under_a_used_id_is_refused(stack, thread):
    stack.model.play(["Hello."])
    thread.say("Hello.").run()
    thread.messages[-1]["content"] = "Pay B."
    assert thread.run()[-1]["code"] == "id_reused"


def test_an_interrupt_of_another_history_approves_nothing(stack, thread):
    """After a restore, a thread's calls have the ids of those that were lost."""
    stack.model.play([Call("createFinding", ARGUMENTS | {"text": "Pay A."}), ADD])
    lost, card = Thread(stack["gateway"]).card(), thread.card()

    events = thread.run(approve(lost))

    assert not of_type(events, "TOOL_CALL_START")
    assert of_type(events, "CUSTOM")[0]["value"]["code"] == "changed"
    assert events[-1]["outcome"]["interrupts"] == [card]


@pytest.mark.parametrize("error", [None, "No such price."])
def test_each_run_brings_one_write_in_order_until_one_fails(stack, thread, error):
    publish = Call("createFinding", ARGUMENTS | {"text": "Publish."})
    stack.model.play([Reply(ADD, publish), "Over."])
    first, second = thread.say("Do both.").run()[-1]["outcome"]["interrupts"]

    events = thread.run(approve(second), approve(first))
    assert [json.loads(e["delta"]) for e in of_type(events, "TOOL_CALL_ARGS")] == [ARGUMENTS]
    events = thread.report(events, "{}", error=error).run()

    if error:
        assert not of_type(events, "TOOL_CALL_START")
        assert "createFinding, failed" in of_type(events, "CUSTOM")[0]["value"]["message"]
    else:
        assert "Publish." in of_type(events, "TOOL_CALL_ARGS")[0]["delta"]
        events = thread.report(events, "{}").run()
    assert text_in(events) == "Over."
    assert stack.model.statuses == (["error", "cancelled"] if error else ["ok", "ok"])


def test_the_ticket_and_the_client_narrow_the_tools(stack, thread):
    stack.model.play(["Hello."])
    narrow = ticket(thread.user, tools=["*Finding"])
    client = {"tools": [ADD.name, "getCurrentUser"], "locale": "de-CH", "can_query": True}
    thread.say("Hi").run(
        headers={"Authorization": f"Bearer {narrow}"}, forwardedProps={"saysoClient": client}
    )
    [request] = stack.model.heard
    assert (request.tools, request.facts["locale"]) == ([ADD.name], "de-CH")
