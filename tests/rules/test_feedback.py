import pytest

from sayso.contracts.commands import Feedback, Send, Stop
from sayso.contracts.events import FeedbackGiven
from sayso.contracts.limits import FEEDBACK_PER_TURN
from tests.support.story import USER, Story, refused


@pytest.fixture
def story():
    story = Story()
    story.when(Send(text="Go."))
    story.model_says("Gone.")
    return story


def rate(story, rating, note=None, turn=1):
    return story.when(Feedback(turn=turn, rating=rating, note=note))


def test_a_rating_is_an_event_and_changes_nothing_else_even_in_a_later_turn(story):
    story.cards("write")
    before = story.state
    given = FeedbackGiven(turn=1, user=USER, rating="down", note="Too short.")
    assert rate(story, "down", " Too short.\n") == [given]
    assert story.state == before


def test_only_a_change_is_recorded(story):
    assert rate(story, None) == []
    assert rate(story, "up")
    assert rate(story, "up") == rate(story, "up", " ") == []
    assert rate(story, "up", "Thanks.")
    assert rate(story, None)
    assert rate(story, None) == []


def test_a_turn_must_have_ended_and_have_an_answer(story):
    story.when(Send(text="Wait."))
    story.when(Stop(turn=2))
    story.when(Send(text="Write."))
    story.model_says("I will.", story.use("write"))
    for turn in (2, 3, 4):
        with refused("not_open"):
            rate(story, "up", turn=turn)
    story.when(Stop(turn=3))
    assert rate(story, "down", turn=3)


def test_changes_are_limited_but_the_last_can_be_taken_back(story):
    for number in range(FEEDBACK_PER_TURN):
        assert rate(story, "down", f"Note {number}")
    with refused("too_many_changes"):
        rate(story, "up")
    assert rate(story, None)
    with refused("too_many_changes"):
        rate(story, "up")


def test_a_full_store_takes_no_new_rating(story):
    rate(story, "up")
    story.store_full = True
    with refused("store_full"):
        rate(story, "down")
    assert rate(story, None)
