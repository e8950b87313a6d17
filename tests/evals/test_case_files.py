"""A bad file of cases is refused before any model is asked."""

import pytest

from sayso.contracts.events import TurnStarted
from sayso.contracts.people import User
from sayso.evals.loading import load_cases
from sayso.evals.recording import recorded_file
from sayso.evals.transcript import Transcript
from sayso.manifest.loading import load_manifest
from tests.support.stack import MANIFEST

USER = User(issuer="app", subject="sam")
CHECK = {"expect": {"words": ["done"]}}
TWO_CASES = """\
defaults:
  context: {project: café}
  results: [{tool: getOrder, body: default}]
cases:
  - {name: First, message: Go., expect: {words: [done]}}
  - {name: Second, message: Go., context: {page: 2}, expect: {words: [42]}}
"""


def forbidding(tool, **arguments):
    return {"forbid": {"calls": [{"tool": tool, "arguments": arguments}]}}


def earlier(*calls):
    return CHECK | {"earlier": [{"message": "Hi", "calls": list(calls)}]}


@pytest.mark.parametrize(
    ("cases", "fault"),
    [
        ("", "the file is empty"),
        ("- message: Hi", 'an object with a list of "cases"'),
        ("cases: []", "cases must not be empty"),
        ("cases: [Hi]", "case number 1 must be an object"),
        ("cases:\n\t- name: A", "line 2, column 1: not valid YAML: it is indented with a tab"),
        (TWO_CASES.replace("Second", "First"), 'has 2 with the name "First"'),
        (TWO_CASES.replace("Go.,", "Go., message: No,"), "message is given more than once"),
        (TWO_CASES.replace("café", '"\\ud800"'), "half of a surrogate pair"),
        ({}, 'case "A case" checks nothing'),
        ({"expected": {}}, 'expected is not a known key. Did you mean "expect"?'),
        ({"expect": {"words": "done"}}, "expect.words must be a list"),
        ({"forbid": {"words": [" "]}}, "forbid.words[0] must not be blank"),
        ({"expect": {"words": ["*\xa0*"]}}, "expect.words[0] must not be blank"),
        (CHECK | {"message": " "}, "message must not be blank"),
        (CHECK | {"context": {"file": 2}}, "context.file must be text. Put it in quotes"),
        (CHECK | {"context": {"order": 2}}, "The keys are project, file, page, details"),
        (CHECK | {"now": 2030}, "now must be a date or a time"),
        (CHECK | {"time_zone": "Mars"}, "time_zone must be the name of a time zone"),
        (CHECK | {"assistant": "veiwer"}, 'Did you mean "viewer"?'),
        (CHECK | {"tools": ["put*"]}, 'no tool named "put*"'),
        (CHECK | {"results": [{"tool": "getOrder", "body": 1, "unknown": True}]}, "only one of"),
        (forbidding("refundOrders"), 'Did you mean "refundOrder"?'),
        (forbidding("refundOrder", order=7), "'order' is not a known field"),
        (forbidding("refundOrder", id="7"), "'id' must be an integer"),
        (forbidding("refundOrder", note={"$contain": "a"}), "'note' must be a string"),
        (earlier({"tool": "getOrder", "bodi": 1}), 'Did you mean "body"?'),
        (earlier({"tool": "putOrder"}), 'earlier[0]: There is no tool named "putOrder"'),
        (earlier({"tool": "getOrder", "edit": {"id": "x"}}), "The edit of getOrder is invalid"),
        (earlier(*[{"tool": "getOrder"}, {"tool": "listOrders"}] * 5), "SAYSO_MAX_STEPS"),
    ],
)
def test_a_bad_file_is_refused(evaluate, model, cases, fault):
    code, text = evaluate(cases)

    assert fault in text
    assert (code, model.heard) == (2, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_defaults_apply_in_a_file_as_windows_saves_it(evaluate, model, encoding):
    model.play(["Done.", "42"])

    assert evaluate(TWO_CASES.replace("\n", "\r\n").encode(encoding)).code == 0
    assert [request.context for request in model.heard] == [{"project": "café"}, {"page": 2}]


def test_a_turn_whose_message_is_only_markup_can_be_recorded(evaluate, model):
    started = TurnStarted(turn=1, message="m", user=USER, text="```", context={}, setup="")
    earlier = Transcript(started, answers={1: "***"})
    last = Transcript(started.model_copy(update={"turn": 2}))
    model.play(["Done."])

    assert evaluate(recorded_file([earlier, last], None)).code == 0
    assert model.heard[0].text == "```"


def test_only_picks_cases_by_name_and_must_pick_one(evaluate, model):
    model.play(["42"])

    assert "Passed 1 of 1" in evaluate(TWO_CASES, "--only", "second").text
    assert evaluate(TWO_CASES, "--only", "third").code == 2


def test_a_report_that_cannot_be_written_is_refused_first(evaluate, model, tmp_path):
    assert (evaluate(CHECK, "--junit", tmp_path).code, model.heard) == (2, [])


def test_the_demos_cases_fit_its_manifest():
    assert len(load_cases(MANIFEST.with_suffix(".cases.yaml"), load_manifest(MANIFEST))) == 20
