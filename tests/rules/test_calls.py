import pytest

from sayso.chat_agent.rules.calls import grant
from sayso.contracts.commands import (
    Accept,
    Approve,
    Claim,
    Decline,
    Edit,
    Expire,
    Reject,
    Report,
    Revoke,
    Send,
    Stop,
)
from sayso.contracts.events import for_browsers
from sayso.contracts.results import CallError
from tests.support.story import NONCE, OTHER_NONCE, TOOLS, Story, refused, types

CHANGED_WRITE = TOOLS["write"].model_copy(update={"risk": "destructive"})


def granted(story, call, nonce):
    return grant(story.state, Claim(call=call, nonce=nonce), story.policy, story.now)


def test_an_approval_releases_the_call_to_its_nonce_alone():
    story = Story()
    (call,) = story.cards("write")
    assert granted(story, call, NONCE) is None

    assert types(story.approve(call)) == ["call.approved", "call.released"]

    assert granted(story, call, NONCE).call == call
    assert granted(story, call, OTHER_NONCE) is None
    assert story.approve(call) == []
    with refused("taken"):
        story.approve(call, nonce=OTHER_NONCE)
    assert NONCE not in str(story.events)


@pytest.mark.parametrize(("seconds", "report"), [(0, True), (60, False)])
def test_the_grant_is_not_repeated_after_a_result_or_the_deadline(seconds, report):
    story = Story()
    call, _ = story.cards("write", "write")
    story.approve(call)
    story.wait(seconds)
    if report:
        story.when(Report(call=call, status="ok"))
    assert granted(story, call, NONCE) is None


def test_no_two_calls_share_an_idempotency_key():
    story = Story()
    keys = [story.approve(c)[-1].idempotency_key for _ in "12" for c in story.cards("read", "read")]
    assert len(set(keys)) == 4


def test_parallel_results_return_together_in_the_order_proposed():
    story = Story()
    first, second = story.cards("write", "delete")

    assert types(story.when(Decline(call=second, reason="Keep it"))) == [
        "call.declined",
        "call.closed",
    ]
    assert types(story.run(first, {"id": 1})) == ["call.closed", "step.requested"]

    ran, declined = story.results()
    assert ran == {"status": "ok", "body": {"id": 1}}
    assert (declined["status"], declined["error"]) == ("declined", {"message": "Keep it"})


def test_results_are_projected_and_truncated_whatever_the_browser_did():
    story = Story()
    small, large, failed = story.cards("read", "write", "write")
    story.run(small, [{"name": "Ada", "password": "x"}])
    story.run(large, ["é" * 5000])
    story.approve(failed)
    story.when(Report(call=failed, status="error", body=1, error=CallError(message="x" * 5000)))

    projected, truncated, error = story.results()
    assert projected["body"] == [{"name": "Ada"}]
    assert truncated["body"] == ["é" * 2023 + "…truncated"]
    assert error == {"status": "error", "error": {"message": "x" * 4084 + "…truncated"}}


def test_a_rejected_call_leaves_nothing_for_a_browser():
    story = Story()
    story.when(Send(text="Go."))
    story.model_says(story.use("write", secret="s3"))

    events = story.when(Reject(call="1-1-1", revision=1, reason="text is required"))

    assert types(events) == ["call.rejected", "call.closed", "step.requested"]
    assert types(for_browsers(story.events)) == ["turn.started"]
    assert story.results()[0]["error"] == {"message": "text is required"}


def test_a_call_cannot_be_approved_before_its_verdict():
    story = Story()
    story.when(Send(text="Go."))
    story.model_says(story.use("write"))
    with refused("not_open"):
        story.approve("1-1-1")


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (Approve(call="9-9-9", revision=1, nonce=NONCE), "not_open"),
        (Claim(call="1-1-1", nonce=NONCE), "not_ready"),
        (Report(call="9-9-9", status="ok"), "not_released"),
        (Report(call="1-1-1", status="ok"), "not_released"),
        (Accept(call="1-1-1", revision=1, definition=TOOLS["write"]), "stale"),
    ],
)
def test_a_move_out_of_turn_is_refused(command, code):
    story = Story()
    story.cards("write")
    with refused(code):
        story.when(command)


@pytest.mark.parametrize("command", [Stop(turn=1), Send(text="Never mind."), Expire()])
def test_a_released_call_can_only_close_as_unknown_and_a_late_result_is_a_note(command):
    story = Story()
    (call,) = story.cards("write")
    story.approve(call)
    story.wait(60)

    assert story.when(command)[0].status == "unknown"
    assert types(story.when(Report(call=call, status="ok", body={"id": 7}))) == ["call.noted"]
    with refused("not_released"):
        story.when(Report(call=call, status="ok"))

    story.when(Send(text="Did it work?"))
    told = str(story.request()["messages"][-1])
    assert "may have run" in told
    assert 'has now reported: {"status":"ok","body":{"id":7}}' in told


def test_a_tab_can_say_at_once_that_it_does_not_know():
    story = Story()
    (call,) = story.cards("write")
    story.approve(call)
    lost = Report(call=call, status="unknown", error=CallError(message="Network lost."))

    assert story.when(lost)[0].status == "unknown"
    assert story.when(lost) == []
    assert "may have run" in story.results()[0]["note"]


def test_an_overdue_card_cannot_be_approved_even_before_its_timer_fires():
    story = Story()
    (call,) = story.cards("write")
    story.wait(3599)
    assert story.when(Expire()) == []
    story.wait(1)

    with refused("expired"):
        story.approve(call)

    assert types(story.when(Expire())) == ["call.closed", "step.requested"]
    assert story.results()[0]["status"] == "expired"


def test_an_edit_is_validated_and_the_model_hears_what_really_ran():
    story = Story()
    (call,) = story.cards("write")
    story.when(Edit(call=call, revision=1, arguments={"day": "Friday"}))
    with refused("not_ready"):
        story.approve(call, revision=2)
    story.accept(call)
    with refused("changed"):
        story.approve(call, revision=1)

    story.approve(call, revision=2)

    assert granted(story, call, NONCE).arguments == {"day": "Friday"}
    story.when(Report(call=call, status="ok"))
    assert story.results()[0]["arguments"] == {"day": "Friday"}


@pytest.mark.parametrize("verdict", [Reject(call="1-1-1", revision=2, reason="No."), Expire()])
def test_a_failed_edit_leaves_the_card_as_it_was(verdict):
    story = Story()
    (call,) = story.cards("write")
    story.when(Edit(call=call, revision=1, arguments={"bad": 1}))
    story.wait(60)

    assert types(story.when(verdict)) == ["edit.rejected"]

    story.approve(call, revision=1)
    assert granted(story, call, NONCE).arguments == {}


@pytest.mark.parametrize("tools", [[], [CHANGED_WRITE]])
def test_a_waiting_call_whose_tool_changed_or_went_is_not_run(tools):
    story = Story()
    (call,) = story.cards("write")
    story.deploy(tools)

    assert types(story.approve(call)) == ["call.closed", "step.requested"]

    assert story.events[-2].status == "cancelled"
    assert "The tool changed" in str(story.request())


def approvers(story, *tools):
    known = len(story.events)
    story.cards(*tools)
    return {e.tool: e.by for e in story.events[known:] if e.type == "call.approved"}


def test_nothing_is_approved_automatically_by_default():
    story = Story()
    assert approvers(story, "read", "write", "delete") == {}
    with refused("not_allowed"):
        story.approve("1-1-1", always=True)


def test_the_policy_approves_only_reads_and_the_first_claim_wins():
    story = Story(auto_approve_reads=True)
    assert approvers(story, "read", "write", "delete") == {"read": "policy"}
    assert types(story.when(Claim(call="1-1-1", nonce=NONCE))) == ["call.released"]
    with refused("taken"):
        story.when(Claim(call="1-1-1", nonce=OTHER_NONCE))


def test_always_allow_lasts_until_it_is_revoked_and_never_covers_destruction():
    story = Story(always_allow=True)
    write, delete = story.cards("write", "delete")
    story.approve(write, always=True)
    with refused("not_allowed"):
        story.approve(delete, always=True)

    assert approvers(story, "read", "write", "delete") == {"write": "always_allow"}
    story.when(Revoke(tool="write"))
    assert approvers(story, "write") == {}


def test_always_allow_ends_when_the_operator_turns_it_off():
    story = Story(always_allow=True)
    story.approve(*story.cards("write"), always=True)
    story.deploy(always_allow=False)
    assert approvers(story, "write") == {}


def test_always_allow_never_repeats_a_call_whose_outcome_is_unknown():
    story = Story(always_allow=True)
    story.approve(*story.cards("write"), always=True)
    story.when(Report(call="1-1-1", status="unknown"))
    story.model_says(story.use("write"))
    assert types(story.accept("1-2-1")) == ["call.validated"]


def test_revoking_cancels_what_no_tab_has_claimed():
    story = Story(always_allow=True)
    story.approve(*story.cards("write"), always=True)
    (call,) = story.cards("write")
    story.when(Revoke(tool="write"))
    with refused("not_open"):
        story.when(Claim(call=call, nonce=NONCE))


def test_edits_are_bounded():
    story = Story()
    (call,) = story.cards("write")
    for revision in range(1, 21):
        story.when(Edit(call=call, revision=revision, arguments={}))
        story.accept(call)
    with refused("not_allowed"):
        story.when(Edit(call=call, revision=21, arguments={}))
