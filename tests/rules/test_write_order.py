"""A step's writes run one at a time, in the order proposed, and stop at the first failure."""

import pytest

from sayso.contracts.commands import Claim, Decline, Expire, Reject, Report, Revoke, Send, Shown
from sayso.contracts.events import for_browsers
from sayso.contracts.results import CallError
from tests.support.story import NONCE, OTHER_NONCE, Story, refused, types


def claim(story, call):
    return story.when(Claim(call=call, nonce=OTHER_NONCE))


@pytest.mark.parametrize("approved_first", [0, 1])
def test_the_second_write_is_released_only_after_the_first_has_succeeded(approved_first):
    story = Story()
    first, second = calls = story.cards("write", "delete")
    story.approve(calls[approved_first], queue=True)
    story.approve(calls[1 - approved_first], queue=True)
    assert [e.call for e in story.events if e.type == "call.released"] == [first]
    with refused("not_ready"):
        claim(story, second)

    assert types(story.when(Report(call=first, status="ok"))) == ["call.closed"]

    assert types(claim(story, second)) == ["call.released"]


def test_a_page_that_cannot_queue_is_refused_and_keeps_its_card():
    story = Story()
    first, second = story.cards("write", "write")
    with refused("not_ready"):
        story.approve(second)
    story.run(first)
    assert types(story.approve(second)) == ["call.approved", "call.released"]


def test_reads_wait_for_nothing_and_nothing_waits_for_them():
    story = Story()
    before, write, after = story.cards("read", "write", "read")
    for call in (write, after, before):
        assert types(story.approve(call))[-1] == "call.released"
    assert types(story.when(Report(call=before, status="error"))) == ["call.closed"]


def test_a_write_waits_for_an_earlier_one_that_is_still_with_the_validator():
    story = Story()
    story.when(Send(text="Go."))
    story.model_says(story.use("write"), story.use("write"))
    story.accept("1-1-2")
    assert types(story.approve("1-1-2", queue=True)) == ["call.approved"]


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (Report(call="1-1-1", status="error", error=CallError(message="No.")), "write, failed"),
        (Report(call="1-1-1", status="unknown"), "write, has an unknown outcome"),
        (Expire(), "write, has an unknown outcome"),
    ],
)
def test_a_write_that_does_not_succeed_cancels_the_later_ones_and_says_why(ending, words):
    story = Story()
    first, approved, waiting = story.cards("write", "write", "delete")
    story.approve(first)
    story.approve(approved, queue=True)
    story.wait(60)

    *closed, requested = story.when(ending)

    assert [(e.call, e.status) for e in closed[1:]] == [
        (approved, "cancelled"),
        (waiting, "cancelled"),
    ]
    assert requested.type == "step.requested"
    assert all(words in event.error.message for event in for_browsers(closed[1:]))
    assert all(words in result["error"]["message"] for result in story.results()[1:])


@pytest.mark.parametrize("tool", ["write", "invented"])
def test_an_invalid_write_cancels_the_later_ones_without_showing_its_name(tool):
    story = Story()
    story.when(Send(text="Go."))
    story.model_says(story.use(tool), story.use("delete"))
    story.accept("1-1-2")

    (cancelled,) = for_browsers(story.when(Reject(call="1-1-1", revision=1, reason="No.")))

    assert (cancelled.call, cancelled.status) == ("1-1-2", "cancelled")
    assert cancelled.error.message.startswith("An earlier request was invalid")


def test_a_decline_takes_back_later_approvals_and_leaves_later_cards():
    story = Story()
    first, approved, waiting = story.cards("write", "write", "write")
    story.approve(approved, queue=True)

    *_, cancelled = story.when(Decline(call=first))

    assert (cancelled.call, cancelled.status) == (approved, "cancelled")
    assert types(story.approve(waiting))[-1] == "call.released"


def allowed_writes():
    story = Story(always_allow=True)
    (call,) = story.cards("write")
    story.approve(call, always=True)
    return story, story.cards("write", "write")


def test_an_allowance_approves_each_write_in_its_turn():
    story, (first, second) = allowed_writes()
    assert [call.phase for call in story.state.turn.open_calls] == ["approved", "waiting"]
    claim(story, first)

    _, approved = story.when(Report(call=first, status="ok"))

    assert (approved.call, approved.by) == (second, "always_allow")


def test_an_allowance_does_not_approve_a_write_behind_one_that_was_declined():
    story, (first, _) = allowed_writes()
    assert types(story.when(Decline(call=first))) == ["call.declined", "call.closed"]


def test_revoking_an_allowance_leaves_what_the_user_approved():
    story, (first, second) = allowed_writes()
    claim(story, first)
    story.approve(second, queue=True)
    assert types(story.when(Revoke(tool="write"))) == ["allowance.changed"]


@pytest.mark.parametrize(
    "shown", [Shown(tool="delete", arguments={}), Shown(tool="write", arguments={"to": "A"})]
)
def test_an_approval_of_other_content_is_refused(shown):
    story = Story()
    (call,) = story.cards("write")
    with refused("changed"):
        story.approve(call, shown=shown)
    assert story.approve(call, shown=Shown(tool="write", arguments={}))


def key_of(story, nonce=NONCE, **arguments):
    story.when(Send(text="Go."))
    story.model_says(story.use("write", **arguments))
    story.accept("1-1-1")
    return story.approve("1-1-1", nonce=nonce)[-1].idempotency_key


def test_a_key_depends_on_the_call_and_its_conversation_and_not_on_who_claims_it():
    elsewhere = Story()
    elsewhere.address = elsewhere.address._replace(conversation="another")

    key = key_of(Story(), to="A")

    assert key == key_of(Story(), OTHER_NONCE, to="A")
    assert key not in (key_of(Story(), to="B"), key_of(elsewhere, to="A"))


def test_the_result_of_another_call_with_the_same_id_is_refused():
    story = Story()
    key, other_key = key_of(story, to="A"), key_of(Story(), to="B")
    with refused("not_released"):
        story.when(Report(call="1-1-1", status="ok", idempotency_key=other_key))
    assert story.when(Report(call="1-1-1", status="ok", idempotency_key=key))
