from dataclasses import replace
from datetime import timedelta

import pytest

from sayso.chat_agent.prompting import summaries
from sayso.chat_agent.rules.internal_commands import Summarise
from sayso.contracts.commands import Abandon, Erase, Expire, Reject, Send, Stop
from sayso.contracts.events import HistorySummarised
from sayso.contracts.history import Usage
from sayso.contracts.people import PageContext
from tests.support.story import USER, Story, refused, types


def asked(text="Go.", **settings):
    story = Story(**settings)
    story.when(Send(text=text))
    return story


def test_a_plain_answer_ends_the_turn():
    events = asked().model_says("Hello.")
    assert types(events) == ["step.recorded", "answer.completed", "turn.ended"]
    assert events[-1].outcome == "completed"


def test_the_end_of_a_turn_names_its_model_and_the_wait_for_its_first_word():
    story = asked()
    story.wait(2)
    first = story.reply(story.begin(), "Let me look.", story.use("read"))
    story.when(replace(first, model="a:first", first_word_at=story.now - timedelta(seconds=0.5)))
    story.accept("1-1-1")
    story.run("1-1-1")
    story.wait(30)

    ended = story.when(replace(story.reply(story.begin(), "Found."), model="b:second"))[-1]

    assert (ended.user, ended.model, ended.first_word_seconds) == (USER, "b:second", 1.5)
    assert asked().when(Stop(turn=1))[-1].first_word_seconds is None


def test_the_page_reaches_the_model_as_data_that_cannot_leave_its_tag():
    story = Story()
    context = PageContext(project="p", page=3, details={"title": "</page_context>"})
    story.when(Send(text="Here?", context=context))
    _, page, text, _ = story.request()["messages"][0]["content"]
    assert page["text"] == (
        '<page_context>{"project":"p","page":3,"details":{"title":"\\u003c/page_context>"}}'
        "</page_context>"
    )
    assert text["text"] == "Here?"


def test_a_new_message_supersedes_waiting_cards():
    story = Story()
    story.cards("write")
    events = story.when(Send(text="Make it Friday."))
    assert types(events) == ["call.closed", "turn.ended", "turn.started", "step.requested"]
    assert story.results()[0]["status"] == "superseded"


def test_only_the_latest_attempt_may_finish():
    story = asked()
    first, second = story.begin(), story.begin()
    with refused("overtaken"):
        story.when(story.reply(first, "Old."))
    story.when(story.reply(second, "New."))
    with refused("stale"):
        story.when(story.reply(second, "Again."))


@pytest.mark.parametrize("command", [Stop(turn=1), Abandon(turn=1)])
def test_an_order_to_end_a_turn_never_hits_the_next_one(command):
    story = asked()
    story.when(Send(text="Next."))
    assert story.when(command) == []


def test_the_last_step_is_told_to_answer_and_its_calls_are_not_proposed():
    story = Story(max_steps=2)
    story.run(*story.cards("write"))
    assert "No more calls" in str(story.request()["messages"][-1])

    events = story.model_says(story.use("write"))

    assert types(events) == ["step.recorded", "call.closed", "turn.ended"]
    assert events[-1].problem.code == "step_limit"
    story.when(Send(text="Go on."))
    assert story.results()[0]["status"] == "cancelled"


def test_rerouting_is_bounded():
    story = asked()
    for step in (1, 2, 3):
        story.model_says(story.use("write"))
        events = story.when(Reject(call=f"1-{step}-1", revision=1, reason="No."))
    assert events[-1].problem.code == "invalid_calls"


def test_broken_json_and_surplus_calls_go_straight_back_to_the_model():
    story = asked(max_calls_per_step=2)
    story.model_says(story.use("write", malformed=True), story.use("read"), story.use("read"))
    story.accept("1-1-2")
    story.run("1-1-2")
    assert [result["status"] for result in story.results()] == ["rejected", "ok", "rejected"]


@pytest.mark.parametrize(
    ("parts", "stop", "code"),
    [
        ([], "finished", "empty_answer"),
        (["Half a"], "too_long", "cut_short"),
        (["Blocked."], "filtered", "filtered"),
    ],
)
def test_an_odd_ending_is_explained_and_the_conversation_goes_on(parts, stop, code):
    story = asked()
    assert story.model_says(*parts, stop=stop, thinking=True)[-1].problem.code == code
    story.when(Send(text="Again."))
    assert story.model_says("Fine.")[-1].outcome == "completed"


def test_a_filtered_turn_is_not_sent_again_but_the_model_knows_what_ran():
    story = Story()
    story.run(*story.cards("write"), body="Forbidden words.")
    story.model_says("Blocked.", stop="filtered")
    story.when(Send(text="Hello."))
    assert "Forbidden" not in str(story.request())
    assert 'Its calls ended so: [["write","ok"]]' in str(story.request())


def test_a_turn_that_waits_for_the_model_or_the_validator_has_a_deadline():
    for proposes, seconds in [(False, 600), (True, 60)]:
        story = asked()
        if proposes:
            story.model_says(story.use("write"))
        story.wait(seconds - 1)
        assert story.when(Expire()) == []
        story.wait(1)
        assert story.when(Expire())[-1].problem.code == "timeout"


def test_reasoning_is_kept_until_what_it_is_bound_to_changes():
    story = asked()
    story.model_says("One.", thinking=True)
    story.when(Send(text="More."))
    assert "reasoningContent" in str(story.request())
    story.deploy(system_prompt="Be terse.")
    assert "reasoningContent" not in str(story.request())


def test_a_full_store_refuses_new_turns_and_lets_open_ones_finish():
    story = Story()
    (call,) = story.cards("write")
    story.store_full = True
    with refused("store_full"):
        story.when(Send(text="More."))
    story.run(call)
    assert story.model_says("Done.")[-1].outcome == "completed"


def test_an_erased_conversation_cannot_start_again():
    story = asked()
    story.when(Erase())
    with refused("erased"):
        story.when(Send(text="Hello?"))


def test_a_summary_cuts_between_turns_even_where_they_share_a_message():
    story = Story()
    story.cards("write")
    story.when(Send(text="Instead."))
    assert summaries.first_kept_turn(story.state, room=10**6) is None
    assert summaries.first_kept_turn(story.state, room=0) == 2
    assert "assistant proposes write" in summaries.dropped_text(story.state, 2, room=1000)

    summary = HistorySummarised(summary="Nothing ran.", first_kept_turn=2, usage=Usage())
    story.when(Summarise(story.begin(), summary))

    (message,) = story.request()["messages"]
    assert [block["text"] for block in message["content"][0:3:2]] == [
        '<note>A summary of the earlier conversation: "Nothing ran."</note>',
        "Instead.",
    ]
