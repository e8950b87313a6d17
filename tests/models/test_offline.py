"""The rules that `sayso dev` answers by."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.testing import Call, Request, Result, offline_model

DEMO = ["getCurrentUser", "listFindings", "createFinding", "updateFinding", "deleteFinding"]
CONTEXT = '<page_context>{"project":"p","file":"2","page":3}</page_context>'
PAGE = {"projectId": "p", "fileId": "2", "page": 3}
SEVEN = {"projectId": "p", "findingId": 7}
FINDING = {"id": 7, "text": "Exit sign missing", "sheet": "E1.0", "section": "1013.4"}


def said(text, tools=DEMO, system=""):
    [part] = offline_model(Request(system, tools, [[CONTEXT, text]], [], {})).parts
    return part


def told(tool, outcome, arguments=PAGE):
    result = Result(tool, arguments, json.dumps(outcome))
    [text] = offline_model(Request("", DEMO, [["Go"], []], [result], {})).parts
    return text


def ok(body):
    return {"status": "ok", "body": body}


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("who am I", Call("getCurrentUser")),
        ("Any violations on this page?", Call("listFindings", PAGE)),
        ("List all findings", Call("listFindings", {"projectId": "p"})),
        ("Add a finding: who am I", Call("createFinding", PAGE | {"text": "who am I"})),
        (
            "Add a finding: see listFindings",
            Call("createFinding", PAGE | {"text": "see listFindings"}),
        ),
        ("Delete finding #12", Call("deleteFinding", {"projectId": "p", "findingId": 12})),
        ("Reword finding 7: {a} sign", Call("updateFinding", SEVEN | {"text": "{a} sign"})),
        ("Move finding 7 to sheet a1.0.", Call("updateFinding", SEVEN | {"sheet": "A1.0"})),
        ("Reopen finding 7", Call("updateFinding", SEVEN | {"status": "open"})),
        ("Resolve all findings on this page", Call("listFindings", PAGE)),
        ("Undo that", "To take a change back, press Undo on its row."),
        ('listFindings {"page": "x"} please', Call("listFindings", {"page": "x"})),
        ('listFindings {"page":', Call("listFindings", '{"page":')),
    ],
)
def test_a_message_becomes_a_call(text, call):
    assert said(text) == call


@pytest.mark.parametrize(
    ("verb", "calls"),
    [
        ("Resolve", [Call("updateFinding", SEVEN | {"status": "resolved"})]),
        ("Delete", [Call("deleteFinding", SEVEN), Call("deleteFinding", SEVEN | {"findingId": 8})]),
    ],
)
def test_a_batch_is_made_from_the_list_that_came_back(verb, calls):
    listed = [{"id": 7, "status": "open"}, {"id": 8, "status": "resolved"}, "…truncated"]
    result = Result("listFindings", PAGE, json.dumps(ok(listed)))
    reply = offline_model(Request("", DEMO, [[f"{verb} all findings"], []], [result], {}))
    assert list(reply.parts) == calls


def test_another_manifests_tools_are_listed_and_can_be_named():
    tools = ["list-orders", "refund"]

    assert said("Run LIST-ORDERS.", tools) == Call("list-orders")
    assert "not a language model" in said("Who am I?", tools)
    assert "`list-orders`, `refund`" in said("Who am I?", tools)


def test_a_summary_request_gets_text():
    assert "cannot summarise" in said("Who am I?", tools=[], system="Summarise this conversation.")
    assert "no tool to propose" in said("Who am I?", tools=[])


@pytest.mark.parametrize(
    ("tool", "outcome", "words"),
    [
        ("getCurrentUser", ok({"name": "Sam", "role": "reviewer"}), "You are Sam (reviewer)."),
        ("getCurrentUser", ok({"name": "<b>[x]"}), r"You are \<b\>\[x\]."),
        ("listFindings", ok([FINDING]), "Yes, there are violations on this page (Sheet E1.0)."),
        ("listFindings", ok([FINDING]), "Exit sign missing. See Section 1013.4."),
        ("listFindings", ok([]), "no violations on this page"),
        ("createFinding", ok(FINDING), "I added finding 7 to Sheet E1.0: Exit sign missing"),
        ("deleteFinding", ok(None) | {"arguments": {"findingId": 9}}, "I deleted finding 9."),
        ("updateFinding", ok(FINDING) | {"arguments": {"sheet": "E1.0"}}, "7 to Sheet E1.0."),
        ("refund", ok({"note": "```"}), '````json\n{\n  "note": "```"\n}\n````'),
        ("refund", ok(None), "returned nothing"),
        ("refund", {"status": "error", "error": {"status": 403, "message": "No."}}, "403: No."),
        ("refund", {"status": "rejected", "error": {"message": "id is missing"}}, "id is missing"),
        ("refund", {"status": "declined"}, "You declined `refund`"),
        ("refund", {"status": "expired"}, "expired"),
        ("refund", {"status": "unknown"}, "do not know whether"),
    ],
)
def test_an_answer_is_made_from_the_result(tool, outcome, words):
    assert words in told(tool, outcome)


def test_a_list_that_is_cut_anywhere_is_answered_from_its_whole_findings():
    whole = json.dumps([FINDING, FINDING | {"id": 8, "sheet": "A2.11"}])
    for end in range(whole.index('"id": 8'), len(whole) - 2):
        text = told("listFindings", ok(whole[:end] + "…truncated"))

        assert "(Sheet E1.0)" in text
        assert "truncated" in text


keys = st.sampled_from([*FINDING, "name", "role"])
leaves = st.none() | st.integers() | st.sampled_from(["", "[1,…truncated", "…truncated"])
bodies = st.recursive(leaves, lambda x: st.lists(x) | st.dictionaries(keys, x), max_leaves=6)


@given(st.sampled_from(DEMO), bodies)
def test_a_body_of_any_shape_gets_an_answer(tool, body):
    assert told(tool, ok(body)).strip()
