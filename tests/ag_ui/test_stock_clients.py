"""`@ag-ui/client` and CopilotKit's core, as published, against a running Sayso."""

import json
import re
import subprocess

import pytest

from sayso.testing import Call, Reply
from tests.ag_ui.clients import (
    ADD,
    ARGUMENTS,
    FINDING,
    FOLDER,
    NO_TELEMETRY,
    WHO,
    Page,
    answer,
    approve,
    cancel,
    of_type,
)
from tests.support.servers import program
from tests.support.stack import PROJECT, ticket

pytestmark = pytest.mark.slow

MANUAL = (FOLDER.parents[1] / "docs" / "ag-ui.md").read_text()
EXAMPLES = re.findall(r"```js\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture
def page(stack, node, client):
    yield Page(node, client, stack["gateway"])
    assert stack.model.refusals == []


def test_a_call_runs_only_after_approval_and_its_answer_has_links(stack, page):
    stack.model.play([Reply("I can add that.", ADD), "Added on sheet E1.0."])

    [card] = page.run("Add a finding.")
    assert page.ran == []
    assert of_type(page.events, "TOOL_CALL_START") == []
    assert (card["metadata"]["risk"], card["metadata"]["arguments"]) == ("write", ARGUMENTS)

    assert page.run(resume=[approve(card)]) == []
    assert [(call["name"], call["args"]) for call in page.ran] == [("createFinding", ARGUMENTS)]
    assert stack.model.heard[-1].results[0].body == FINDING
    assert page.said[:2] == ["Add a finding.", "I can add that."]
    assert f"E1.0](/projects/{PROJECT}/files/2/pages/3/preview" in page.said[2]
    assert [m["role"] for m in page.messages] == ["user", *["assistant"] * 2, "tool", "assistant"]


@pytest.mark.parametrize("decline", [cancel, lambda card: answer(card, approved=False)])
def test_a_declined_call_never_runs(stack, page, decline):
    stack.model.play([ADD, "I left it."])
    [card] = page.run("Add a finding.")

    assert page.run(resume=[decline(card)]) == []
    assert (page.ran, stack.model.statuses, page.said[-1]) == ([], ["declined"], "I left it.")


def test_parallel_calls_are_decided_together_and_answered_once(stack, page):
    delete = Call("deleteFinding", {"projectId": PROJECT, "findingId": 1})
    stack.model.play([Reply(WHO, delete, ADD), "Two of three."])
    first, second, third = page.run("Do three things.")
    assert page.ran == []

    page.run(resume=[approve(first), answer(second, approved=False), approve(third)])
    assert [call["name"] for call in page.ran] == ["getCurrentUser", "createFinding"]
    assert (stack.model.statuses, page.said[-1]) == (["ok", "declined", "ok"], "Two of three.")


def test_a_new_message_supersedes_a_waiting_card(stack, page):
    stack.model.play([ADD, "Hello."])
    [card] = page.run("Add a finding.")

    assert page.run("Never mind.", resume=[cancel(card)]) == []
    assert (page.ran, stack.model.statuses) == ([], ["superseded"])
    assert page.said == ["Add a finding.", "Never mind.", "Hello."]


def test_a_repeated_resume_does_not_run_the_call_again(stack, page):
    stack.model.play([ADD, "Added."])
    [card] = page.run("Add a finding.")
    page.run(resume=[approve(card)])

    assert page.run(resume=[approve(card)]) == []
    assert (len(page.ran), len(stack.model.heard)) == (1, 2)
    assert page.said == ["Add a finding.", "Added."]


def test_an_edit_runs_only_once_it_is_valid(stack, page):
    stack.model.play([ADD, "Added."])
    [card] = page.run("Add a finding.")

    [card] = page.run(resume=[approve(card, editedArgs=ARGUMENTS | {"text": ""})])
    assert page.ran == []
    assert "text" in card["metadata"]["rejectedEdit"]
    assert card["metadata"]["arguments"] == ARGUMENTS

    edited = ARGUMENTS | {"text": "No sign at the east door."}
    assert page.run(resume=[approve(card, editedArgs=edited)]) == []
    assert [call["args"] for call in page.ran] == [edited]


def test_a_rejected_call_appears_nowhere(stack, page):
    stack.model.play([Reply(ADD, Call("dropTables", {"marker": "forbidden"})), "Added."])
    [card] = page.run("Add a finding.")
    first_run = page.events
    page.run(resume=[approve(card)])

    everything = json.dumps([first_run, page.events, page.messages])
    assert stack.model.statuses == ["ok", "rejected"]
    assert "dropTables" not in everything
    assert "forbidden" not in everything


def test_a_second_attempt_replaces_the_text_of_the_first(stack, page):
    broken = Reply("This attempt breaks half-way through.", fault="cut", delay=0.1)
    stack.model.play([broken, Reply("A fresh start, slowly.", delay=0.1)])

    page.run("Hello.")
    assert page.said == ["Hello.", "A fresh start, slowly."]


def test_a_failed_turn_is_an_error_that_leaves_no_interrupt_open(stack, page):
    stack.model.play([ADD, Reply(stop="filtered"), "Hello."])
    [card] = page.run("Add a finding.")

    assert page.run(resume=[cancel(card)]) == []
    assert [error["code"] for error in of_type(page.events, "RUN_ERROR")] == ["filtered"]
    page.run("Hello?")
    assert page.said[-1] == "Hello."


def test_a_reloaded_page_gets_its_history_and_card_but_no_old_call(stack, page, node, client):
    stack.model.play([WHO, "You are Sam.", ADD, "Added."])
    [card] = page.run("Who am I?")
    page.run(resume=[approve(card)])
    [card] = page.run("Add a finding.")

    reloaded = Page(node, client, stack.replicas["gateway"][1], page.thread)
    assert reloaded.run() == [card]
    assert (reloaded.said, reloaded.ran) == (["Who am I?", "You are Sam.", "Add a finding."], [])
    reloaded.run(resume=[approve(card)])
    assert [call["name"] for call in reloaded.ran] == ["createFinding"]
    assert reloaded.said[-1] == "Added."


@pytest.mark.parametrize("example", EXAMPLES, ids=["ag-ui", "copilotkit"])
def test_an_example_from_the_manual_completes_a_cycle(stack, example):
    stack.model.play([Call("listFindings", {"projectId": PROJECT}), "One finding."])
    the_app = f"""
        const gateway = "{stack["gateway"].http_url}", projectId = "{PROJECT}";
        const fetchTicket = async () => "{ticket()}", confirm = () => true;
        const api = {{ listFindings: async () => [{json.dumps(FINDING)}] }};
    """
    command = [program("node"), "--input-type=module", "--eval", the_app + example]
    done = subprocess.run(command, cwd=FOLDER, env=NO_TELEMETRY, capture_output=True, text=True)

    assert (done.stdout, done.stderr) == ("One finding.\n", "")
    assert stack.model.heard[-1].results[0].body == [FINDING]
