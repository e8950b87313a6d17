"""`sayso eval` through each vendor's SDK, against the stand-ins."""

from xml.etree import ElementTree

import pytest

from sayso.evals.patterns import says
from sayso.testing import Call, GeminiStandIn, OpenAIStandIn, Reply
from tests.support.servers import free_port

REFUND = Call("refundOrder", {"id": 7, "note": "Arrived **broken**"})
GET = Call("getOrder", {"id": 7})
SAYS_DONE = {"expect": {"words": ["done"]}}


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def refund(**arguments):
    return call("refundOrder", **arguments)


@pytest.mark.parametrize("vendor", [GeminiStandIn, OpenAIStandIn])
def test_a_case_with_an_earlier_turn_passes_with_other_vendors(evaluate, vendor):
    case = {
        "earlier": [{"message": "Look", "calls": [call("getOrder", id=7)], "answer": "Seen."}],
        "results": [{"tool": "refundOrder"}],
        "expect": {"calls": [refund(id=7)], "words": ["done"]},
    }
    with vendor([REFUND, "Done."]) as other:
        code, text = evaluate(case, env=other.env)

    assert (code, other.refusals) == (0, [])
    assert "Passed 1 of 1 run (100%)" in text


def test_the_model_is_told_the_situation_and_the_earlier_turns(evaluate, model):
    model.play(["Done."])
    earlier = {"message": "Look", "calls": [call("getOrder", id=7) | {"body": "Boots"}]}
    situation = {
        "context": {"project": "shop"},
        "now": "2001-02-03T09:30",
        "time_zone": "Asia/Tokyo",
        "user_name": "Sam",
        "assistant": "viewer",
        "earlier": [earlier | {"answer": "It is for boots."}],
    }

    assert evaluate(situation | SAYS_DONE).code == 0

    [request] = model.heard
    assert (request.text, request.context) == ("Go.", {"project": "shop"})
    assert (request.facts["now"], request.facts["user_name"]) == ("2001-02-03T09:30+09:00", "Sam")
    assert request.system.endswith("Only look.")
    assert list(request.tools) == ["getOrder", "sayso_query"]
    assert all(text in str(request.body) for text in ("Look", "Boots", "It is for boots."))


@pytest.mark.parametrize(
    ("result", "told"),
    [
        ({"body": {"id": 7}}, {"status": "ok", "body": {"id": 7}}),
        ({"error": {"status": 403, "message": "No"}}, {"error": {"status": 403, "message": "No"}}),
        ({"declined": True, "reason": "No"}, {"status": "declined", "error": {"message": "No"}}),
        ({"unknown": True}, {"status": "unknown", "error": {"message": "No response came."}}),
        ({"edit": {"id": 8}}, {"status": "ok", "arguments": {"id": 8}}),
    ],
)
def test_each_kind_of_result_reaches_the_model(evaluate, model, result, told):
    model.play([REFUND, "Done."])

    code, _ = evaluate({"results": [refund() | result], "expect": {"calls": [refund(id=7)]}})

    assert code == 0
    assert model.heard[1].results[0].json.items() >= told.items()


def test_results_for_the_same_call_take_turns_and_the_last_repeats(evaluate, model):
    model.play([GET, GET, GET, Call("getOrder", {"id": 1}), "Done."])
    results = [call("getOrder", id=7) | {"body": body} for body in ("open", "paid")]

    evaluate({"results": [*results, {"tool": "get*", "body": "other"}]} | SAYS_DONE)

    assert [r.results[0].body for r in model.heard[1:]] == ["open", "paid", "paid", "other"]


def test_the_validator_and_the_ticket_reject_calls_and_the_model_can_correct_them(evaluate, model):
    model.play([Reply(Call("getOrder", {"id": "x"}), REFUND), GET])
    case = {"tools": ["get*"], "expect": {"calls": [call("getOrder", id=7)]}}

    assert evaluate(case).code == 0

    invalid, forbidden = model.heard[1].results
    assert "'id' must be an integer" in invalid.text
    assert "There is no tool named" in forbidden.text


def test_a_search_is_answered_and_its_call_is_known_by_its_own_name(evaluate, model):
    wrapped = Call("sayso_call", {"tool": "refundOrder", "arguments": {"id": "7"}})
    model.play([Call("sayso_find_tools", {"query": "refund"}), wrapped])

    code, _ = evaluate({"expect": {"calls": [refund(id=7)]}}, manifest={"search": True})

    assert code == 0
    assert "refundOrder" in model.heard[1].results[0].body["tools"]


def test_a_large_result_is_projected_shortened_and_can_be_queried(evaluate, model):
    orders = [{"id": n, "paid": n % 4 == 0, "card": "4111"} for n in range(400)]
    queries = ["length([?paid == true])", "[0].card", "[?"]
    model.play(
        [Call("listOrders"), Reply(*(Call("sayso_query", {"query": q}) for q in queries)), "Done."]
    )

    assert evaluate({"results": [{"tool": "listOrders", "body": orders}]} | SAYS_DONE).code == 0

    assert model.heard[1].results[0].body[-1] == "…truncated: 400 items in all"
    count, hidden, broken = model.heard[2].results
    assert (count.body, hidden.body, broken.status) == (100, None, "error")


@pytest.mark.parametrize(
    ("script", "case", "cause"),
    [
        (["Hi."], SAYS_DONE, 'Expected the words: "done"'),
        (["Done."], {"forbid": {"words": [["no", "done"]]}}, 'Forbidden words: "done"'),
        ([REFUND], {"expect": {"calls": [refund(id=8)]}}, 'Expected a call: refundOrder {"id":8}'),
        ([REFUND], {"expect": {"calls": [refund(), refund()]}}, "Expected a call: refundOrder"),
        ([REFUND], {"expect": {"calls": [refund(note={"$absent": True})]}}, "Expected a call"),
        ([REFUND], {"expect": {"calls": [refund(note={"$contains": "late"})]}}, "Expected a call"),
        ([Reply(REFUND, REFUND)], {"expect": {"calls": [refund()]}}, "A write that was not"),
        ([GET], {"forbid": {"calls": [{"tool": "*"}]}}, 'A forbidden call: getOrder {"id":7}'),
        ([Reply("Done.", GET)], SAYS_DONE, 'The case has no result for getOrder {"id":7}'),
        ([Reply("Done.", stop="too_long")], SAYS_DONE, "The turn failed: The answer reached"),
        ([Call("getOrder", "{")] * 3, {"expect": {"calls": [call("getOrder")]}}, "Expected a call"),
        (
            [Reply(REFUND, GET)],
            {"expect": {"calls": [call("getOrder"), refund()], "in_order": True}},
            "came in another order",
        ),
    ],
)
def test_each_check_can_fail(evaluate, model, script, case, cause):
    model.play(script)

    code, text = evaluate(case)

    assert code == 1
    assert cause in text


def test_a_loose_pattern_leaves_a_strict_one_its_call(evaluate, model):
    model.play([Reply(REFUND, Call("refundOrder", {"id": 8}))])
    strict = refund(note={"$contains": "arrived BROKEN"})

    assert evaluate({"expect": {"calls": [refund(), strict]}}).code == 0
    assert len(model.heard) == 1


@pytest.mark.parametrize(
    ("text", "phrase", "is_said"),
    [
        ("It was **not**\ndeleted.", "NOT deleted", True),
        ("I can’t.", "can't", True),
        ("There are 3.", "3", True),
        ("There are 13, 30, 3.5 or 1,3.", "3", False),
        ("axb", "a.b", False),
    ],
)
def test_words(text, phrase, is_said):
    assert says(text, phrase) is is_said


@pytest.mark.parametrize(("threshold", "status"), [(75, 0), (76, 1)])
def test_the_pass_rate_over_repeats_sets_the_exit_status(evaluate, model, threshold, status):
    model.play(["Done.", "No idea.", "Done.", "Done."])

    code, text = evaluate(SAYS_DONE, "--repeat", 4, "--threshold", threshold)

    assert code == status
    assert all(part in text for part in ("2/4  fail", "A case: passed 3 of 4", "model  No idea."))
    assert "Passed 3 of 4 runs (75%)." in text


def test_a_models_text_stays_text_in_the_terminal_and_in_junit(evaluate, model, tmp_path):
    model.play(["]]></failure><testcase/> &amp; \x1b[2J\x00\uffff é", "Done."])

    _, text = evaluate(SAYS_DONE, "--repeat", 2, "--junit", tmp_path / "new" / "junit.xml")

    shown = r"]]></failure><testcase/> &amp; \x1b[2J\x00\uffff é"
    [suite] = ElementTree.parse(tmp_path / "new" / "junit.xml").getroot()
    assert [test.get("name") for test in suite] == ["A case", "A case (run 2)"]
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("2", "1", "0")
    assert shown in suite[0].find("failure").text
    assert shown in text


def test_a_throttled_call_is_tried_again_as_the_agent_would(evaluate, model):
    model.play([Reply(fault="throttle"), "Done."])

    assert evaluate(SAYS_DONE).code == 0


def test_a_model_that_cannot_be_reached_is_an_error_and_fails_no_case(evaluate, tmp_path):
    env = {"SAYSO_MODEL_ENDPOINT": f"http://127.0.0.1:{free_port()}", "SAYSO_MODEL_ATTEMPTS": "1"}
    flags = "--repeat", 5, "--threshold", 0, "--junit", tmp_path / "junit.xml"

    code, text = evaluate(SAYS_DONE, *flags, env=env)

    [suite] = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert code == 2
    assert "SAYSO_MODEL_ENDPOINT" in text
    assert "Passed" not in text
    assert (suite.get("failures"), suite.get("errors"), suite.get("skipped")) == ("0", "3", "2")


def test_a_step_past_its_deadline_is_an_error(evaluate, model):
    model.play([Reply("Done.", fault="stall")])

    code, text = evaluate(SAYS_DONE, env={"SAYSO_STEP_TIMEOUT": "0.5"})

    assert code == 2
    assert "did not answer in time" in text
