"""Undo and "try again" are calls of the user's own, in a turn that asks no model."""

import json

import pytest

from sayso.contracts.commands import Decline, Edit, OwnCall, Propose, Reject, Report, Send, Stop
from sayso.contracts.manifest import Removal, Tool
from sayso.contracts.results import CallError
from sayso.contracts.scope import Access
from tests.support.story import ANY_OBJECT, TOOLS, Story, refused, types


def after(status="ok", tool="write", **settings):
    """A story whose first turn is over, with one call, 1-1-1, that set the name to "New"."""
    story = Story(**settings)
    story.when(Send(text="Rename it."))
    story.model_says(story.use(tool, name="New"))
    story.accept("1-1-1")
    story.approve("1-1-1")
    story.when(Report(call="1-1-1", status=status))
    story.model_says("That is all.")
    return story


def propose(story, action, *calls, **arguments):
    own = [OwnCall(call=call, arguments=arguments) for call in calls or ["1-1-1"]]
    return story.when(Propose(action=action, calls=own))


def told_with_the_next_message(story):
    story.when(Send(text="And now?"))
    return " ".join(
        block["text"] for block in story.request()["messages"][-1]["content"] if "text" in block
    )


def test_an_undo_is_validated_shown_approved_and_recorded_without_a_model_step():
    story = after()

    assert types(propose(story, "undo", name="Old")) == ["turn.started", "call.proposed"]
    (card,) = story.accept("2-1-1")
    assert (card.definition.name, card.arguments, card.undoes) == (
        "write",
        {"name": "Old"},
        "1-1-1",
    )
    closed, ended = story.run("2-1-1")

    assert (closed.status, ended.type, ended.outcome) == ("ok", "turn.ended", "completed")


def test_the_model_hears_which_call_was_undone_and_none_of_the_values_that_came_back():
    story = after()
    propose(story, "undo", name="Secret")
    story.accept("2-1-1")
    story.when(Edit(call="2-1-1", revision=1, arguments={"name": "Secret 2"}))
    story.accept("2-1-1")
    story.approve("2-1-1", revision=2)
    story.when(Report(call="2-1-1", status="error", error=CallError(message="Secret is taken.")))

    told = told_with_the_next_message(story)

    assert '{"undo":"write","arguments":{"name":"New"}}' in told
    assert '[{"status":"error"}]' in told
    assert "Secret" not in json.dumps(story.request())


def test_a_create_is_undone_by_the_tool_that_the_manifest_names():
    create = Tool(
        name="create",
        description="Creates.",
        risk="write",
        arguments=ANY_OBJECT,
        undo=Removal(tool="delete"),
    )
    story = after(tool="create", tools=[create, TOOLS["delete"]])
    _, proposed = propose(story, "undo", id=7)
    assert (proposed.tool, proposed.arguments) == ("delete", {"id": 7})


@pytest.mark.parametrize(
    ("status", "tool"), [("error", "write"), ("unknown", "write"), ("ok", "delete"), ("ok", "read")]
)
def test_only_a_success_whose_tool_has_an_undo_can_be_undone(status, tool):
    with refused("not_open"):
        propose(after(status, tool), "undo")


def test_a_late_success_can_be_undone():
    story = after("unknown")
    story.when(Report(call="1-1-1", status="ok"))
    assert types(propose(story, "undo"))[-1] == "call.proposed"


def test_a_call_is_undone_once_and_a_declined_undo_does_not_count():
    story = after()
    propose(story, "undo")
    story.accept("2-1-1")
    story.when(Decline(call="2-1-1"))
    propose(story, "undo")
    story.accept("3-1-1")
    story.run("3-1-1")

    for action, call in [("undo", "1-1-1"), ("undo", "3-1-1"), ("retry", "2-1-1")]:
        with refused("not_open"):
            propose(story, action, call)


def test_an_undo_needs_a_click_even_if_its_tool_is_always_allowed():
    story = Story(always_allow=True)
    (call,) = story.cards("write")
    story.approve(call, always=True)
    story.when(Report(call=call, status="ok"))
    story.model_says("Done.")
    propose(story, "undo")

    (card,) = story.accept("2-1-1")

    assert not card.can_always_allow


def test_an_undo_is_held_to_the_ticket_and_waits_for_an_open_turn():
    story = after()
    story.access = Access(tools=["read"])
    with refused("forbidden"):
        propose(story, "undo")
    story.access = Access()
    story.when(Send(text="More."))
    with refused("not_ready"):
        propose(story, "undo")
    story.when(Stop(turn=2))
    with refused("not_allowed"):
        propose(story, "undo", "1-1-1", "1-1-1")
    with refused("too_large"):
        propose(story, "undo", *["1-1-1"] * 51)


def test_the_user_hears_why_a_call_of_their_own_got_no_card():
    story = after()
    propose(story, "undo")
    ended = story.when(Reject(call="2-1-1", revision=1, reason="'name' is required."))[-1]
    assert (ended.outcome, ended.problem.message) == (
        "failed",
        "This was not run. 'name' is required.",
    )


def test_a_refused_call_is_tried_again_under_a_new_key_and_the_model_hears_the_result():
    story = after("error")
    propose(story, "retry", name="Other")
    (card,) = story.accept("2-1-1")
    story.run("2-1-1", {"id": 7})

    assert (card.retries, card.undoes) == ("1-1-1", None)
    assert len({e.idempotency_key for e in story.events if e.type == "call.released"}) == 2
    told = told_with_the_next_message(story)
    assert '{"retry":"write","arguments":{"name":"Other"}}' in told
    assert '[{"status":"ok","body":{"id":7}}]' in told


@pytest.mark.parametrize("status", ["ok", "unknown"])
def test_a_call_that_may_have_run_is_never_tried_again(status):
    with refused("not_open"):
        propose(after(status), "retry")


def test_once_one_try_has_succeeded_no_other_can_be_repeated():
    story = after("error")
    propose(story, "retry")
    story.accept("2-1-1")
    story.when(Decline(call="2-1-1"))
    propose(story, "retry")
    story.accept("3-1-1")
    story.run("3-1-1")

    for call in ("1-1-1", "2-1-1"):
        with refused("not_open"):
            propose(story, "retry", call)


def test_a_card_carries_only_the_related_tools_that_this_user_may_call():
    story = Story()
    story.cards("write")
    story.access = Access(tools=["write"])
    story.cards("write")
    cards = [event for event in story.events if event.type == "call.validated"]
    assert [card.related for card in cards] == [{"read": TOOLS["read"]}, {}]
