"""Several cards are decided with one command, and each keeps its own decision and result."""

from sayso.contracts.commands import Approval, Claim, Decide, Edit, Reject, Report, Shown
from tests.support.story import NONCE, Story, refused, types


def decide(story, approve=(), decline=()):
    approvals = [Approval(call=call, revision=1) for call in approve]
    return story.when(Decide(approve=approvals, decline=decline))


def claim_and_report(story, call):
    story.when(Claim(call=call, nonce=NONCE))
    return story.when(Report(call=call, status="ok"))


def statuses(story):
    return [event.status for event in story.events if event.type == "call.closed"]


def test_fifty_writes_take_one_command_and_run_in_order():
    story = Story()
    calls = story.cards(*["write"] * 50)

    assert [(e.type, e.call, e.by) for e in decide(story, calls)] == [
        ("call.approved", call, "user") for call in calls
    ]
    with refused("not_ready"):
        claim_and_report(story, calls[1])
    for call in calls:
        last = claim_and_report(story, call)
    assert types(last) == ["call.closed", "step.requested"]


def test_a_line_that_was_unticked_does_not_stop_the_ones_after_it():
    story = Story()
    first, second, third = story.cards("write", "write", "write")
    decide(story, [first, third], [second])
    claim_and_report(story, first)
    claim_and_report(story, third)
    assert statuses(story) == ["declined", "ok", "ok"]


def test_nothing_is_decided_if_one_line_is_not_what_was_shown():
    story = Story()
    first, second, third = story.cards("write", "write", "write")
    other = Approval(call=third, revision=1, shown=Shown(tool="write", arguments={"a": 1}))
    with refused("changed"):
        story.when(Decide(approve=[Approval(call=second, revision=1), other], decline=[first]))
    with refused("not_open"):
        decide(story, [first], [first])


def test_stopping_a_batch_lets_the_running_call_report():
    story = Story()
    calls = story.cards("write", "write", "write", "write")
    decide(story, calls)
    claim_and_report(story, calls[0])
    story.when(Claim(call=calls[1], nonce=NONCE))

    decide(story, decline=calls)
    story.when(Report(call=calls[1], status="ok"))

    assert statuses(story) == ["ok", "declined", "declined", "ok"]


def test_always_allow_covers_the_reads_that_are_already_waiting():
    story = Story(always_allow=True)
    first, second, third, _write = story.cards("read", "read", "read", "write")
    approved = [e for e in story.approve(second, always=True) if e.type == "call.approved"]
    assert [(e.call, e.by) for e in approved] == [
        (second, "user"),
        (first, "always_allow"),
        (third, "always_allow"),
    ]


def test_always_allow_covers_the_waiting_writes_each_in_its_turn():
    story = Story(always_allow=True)
    calls = story.cards("write", "write", "write")
    story.approve(calls[1], always=True, queue=True)
    for call in calls:
        claim_and_report(story, call)
    assert statuses(story) == ["ok"] * 3


def test_refused_edits_have_a_limit_of_their_own_and_use_up_none_of_the_twenty():
    story = Story()
    (call,) = story.cards("write")

    def edit():
        shown = story.state.turn.calls[call].card.revision
        (proposed,) = story.when(Edit(call=call, revision=shown, arguments={}))
        return Reject(call=call, revision=proposed.revision, reason="No.")

    for _ in range(99):
        story.when(edit())
    for _ in range(19):
        edit()
        story.accept(call)
    story.when(edit())
    with refused("not_allowed"):
        edit()
