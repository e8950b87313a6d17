"""The checker passes an honest run, and names the fault in each forged one."""

from datetime import UTC, datetime

import pytest

from sayso.contracts import commands, events
from sayso.contracts.cloud_events import announcements
from sayso.contracts.history import Usage
from sayso.contracts.log import Entry
from sayso.contracts.manifest import Tool
from sayso.contracts.people import PageContext, User
from sayso.contracts.subjects import Address
from tests.chaos.checker import violations
from tests.chaos.evidence import Evidence, Exchange, View

NOW = datetime(2030, 1, 1, tzinfo=UTC)
USER = User(issuer="https://app.test", subject="ada")
ADDRESS = Address(USER.owner, "talk")
WRITE = Tool(name="write", description="Writes.", risk="write")
READ = Tool(name="write", description="Only reads.", risk="read")
A, B = "1-1-1", "1-1-2"
STOP, ERASE = commands.Stop(turn=1), commands.Erase()


def started(turn=1):
    fields = {"user": USER, "text": "Go.", "context": PageContext(), "setup": ""}
    return events.TurnStarted(turn=turn, message=f"message-{turn}", **fields)


def card(call, text="shown", tool=WRITE):
    fields = {"step": 1, "revision": 1, "expires_at": NOW, "can_always_allow": False}
    return events.CallValidated(
        turn=1, call=call, definition=tool, arguments={"text": text}, **fields
    )


def approved(call, text="shown"):
    fields = {"tool": "write", "user": USER, "by": "user"}
    return events.CallApproved(turn=1, call=call, arguments={"text": text}, **fields)


def released(call, key=None):
    return events.CallReleased(turn=1, call=call, idempotency_key=key or call, deadline=NOW)


def closed(call, status="ok"):
    return events.CallClosed(turn=1, call=call, tool="write", status=status, shown=True)


def noted(call):
    return events.CallNoted(turn=1, call=call, tool="write", status="ok")


def ended(outcome="completed", turn=1):
    return events.TurnEnded(turn=turn, outcome=outcome, usage=Usage())


def ran(key, text="shown", status=201):
    arguments = {"text": text}
    return {"operation": "write", "idempotencyKey": key, "arguments": arguments, "status": status}


def granted(call):
    return approved(call), released(call)


def evidence_of(history, api_calls=()):
    """A log with one entry for each event, all announced, and a tab that saw them all."""
    entries = {
        before + 1: Entry(
            previous=before, command=f"user:c{before + 1}", time=NOW, announced=before, events=[e]
        )
        for before, e in enumerate(history)
    }
    return Evidence(
        views=[View(ADDRESS, list(history))],
        api_calls=list(api_calls),
        log={ADDRESS: entries},
        announced=[each for entry in entries.values() for each in announcements(ADDRESS, entry)],
        listed={ADDRESS},
    )


def turn(*moves, api=()):
    return evidence_of([started(), *moves, ended()], api)


def honest():
    return turn(card(A), *granted(A), closed(A), api=[ran(A)])


def told(evidence, command, id, *, refusal=None, grant=None):
    problem = refusal and events.Problem(code=refusal, message="No.")
    reply = commands.Reply(id=id, refusal=problem, grant=grant)
    evidence.exchanges.append(Exchange(ADDRESS, command, reply))
    return evidence


def erased(evidence):
    tombstone = evidence_of([events.ConversationErased()])
    evidence.log, evidence.announced, evidence.listed = tombstone.log, tombstone.announced, set()
    evidence.views[0].events.append(events.ConversationErased())
    return told(evidence, ERASE, "c1")


def found(evidence):
    return set(violations(evidence))


HONEST = {
    "one write": honest(),
    "an API that refuses": turn(card(A), *granted(A), closed(A, "error"), api=[ran(A, status=404)]),
    "a tab lost before the call": turn(card(A), *granted(A), closed(A, "unknown")),
    "a late result": turn(card(A), *granted(A), closed(A, "unknown"), noted(A), api=[ran(A)]),
    "an edit": turn(card(A, "first"), card(A), *granted(A), closed(A), api=[ran(A)]),
    "writes approved last first": turn(
        *(card(A), card(B), approved(B), *granted(A), closed(A), released(B), closed(B)),
        api=[ran(A), ran(B)],
    ),
    "a write approved after a decline": turn(
        card(A), card(B), closed(A, "declined"), *granted(B), closed(B), api=[ran(B)]
    ),
    "reads that overtake each other": turn(
        *(card(A, tool=READ), card(B, tool=READ), *granted(B), *granted(A), closed(B), closed(A)),
        api=[ran(B), ran(A)],
    ),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_run_passes(name):
    assert violations(HONEST[name]) == {}


FORGED = [
    (
        "calls that ran but closed as not run",
        lambda: turn(card(A), *granted(A), closed(A, "cancelled"), api=[ran(A)]),
    ),
    ("results that the API did not give", lambda: turn(card(A), *granted(A), closed(A))),
    (
        "results that the API did not give",
        lambda: turn(card(A), *granted(A), closed(A), api=[ran(A, status=500)]),
    ),
    (
        "results that the API did not give",
        lambda: turn(card(A), *granted(A), closed(A, "error"), api=[ran(A)]),
    ),
    (
        "results that the API did not give",
        lambda: turn(card(A), *granted(A), closed(A, "unknown"), noted(A)),
    ),
    (
        "calls run with other arguments than their card",
        lambda: turn(card(A), approved(A, "other"), released(A), closed(A), api=[ran(A, "other")]),
    ),
    (
        "calls run with other arguments than their card",
        lambda: turn(card(A), approved(A), card(A, "new"), released(A), closed(A), api=[ran(A)]),
    ),
    (
        "calls released twice",
        lambda: turn(card(A), *granted(A), released(A, "again"), closed(A), api=[ran(A)]),
    ),
    ("calls run twice", lambda: turn(card(A), *granted(A), closed(A), api=[ran(A), ran(A)])),
    ("calls released unapproved", lambda: turn(card(A), released(A), closed(A), api=[ran(A)])),
    (
        "calls released after their result",
        lambda: turn(card(A), closed(A, "declined"), *granted(A)),
    ),
    ("calls run without a release", lambda: turn(card(A), closed(A, "declined"), api=[ran(A)])),
    ("calls without exactly one result", lambda: turn(card(A))),
    (
        "calls without exactly one result",
        lambda: turn(card(A), closed(A, "declined"), closed(A, "expired")),
    ),
    ("turns ended twice", lambda: turn(ended("stopped"))),
    ("stuck turns", lambda: evidence_of([started(), started(2), ended(turn=2)])),
    (
        "writes out of order",
        lambda: turn(
            card(A), card(B), *granted(A), *granted(B), closed(A), closed(B), api=[ran(A), ran(B)]
        ),
    ),
    (
        "writes out of order",
        lambda: turn(
            card(A), card(B), *granted(A), closed(A), *granted(B), closed(B), api=[ran(B), ran(A)]
        ),
    ),
    (
        "writes released after an earlier one did not succeed",
        lambda: turn(
            card(A), card(B), *granted(A), closed(A, "unknown"), *granted(B), closed(B, "unknown")
        ),
    ),
    (
        "writes released after an earlier one did not succeed",
        lambda: turn(
            card(A), card(B), approved(B), closed(A, "declined"), released(B), closed(B, "unknown")
        ),
    ),
]


@pytest.mark.parametrize(("violation", "forge"), FORGED, ids=[name for name, _ in FORGED])
def test_a_forged_history_fails_even_after_it_is_erased(violation, forge):
    assert found(forge()) == {violation}
    assert found(erased(forge())) == {violation}


def test_a_run_in_which_no_turn_succeeded_fails():
    assert found(Evidence()) == {"no turn succeeded"}
    assert found(evidence_of([started(), ended("stopped")])) == {"no turn succeeded"}
    failed = evidence_of([started(), ended("failed")])
    assert found(failed) == {"no turn succeeded", "turns that failed"}


def test_an_answer_must_get_its_links():
    answer = events.AnswerCompleted(turn=1, step=1, text="Hello.", context=PageContext())
    assert found(turn(answer)) == {"answers never decorated"}


def test_what_is_announced_must_be_the_log():
    added, altered, lost = honest(), honest(), honest()
    added.announced.append(added.announced[0].model_copy(update={"id": "another"}))
    altered.announced[1] = altered.announced[1].model_copy(update={"data": card(A, "other")})
    lost.announced.pop()
    assert found(added) == found(altered) == {"announced events that are not in the log"}
    assert found(lost) == {"events never announced"}


def test_the_log_must_be_one_chain():
    evidence = honest()
    entries = evidence.log[ADDRESS]
    entries[3] = entries[3].model_copy(update={"previous": 1})
    assert found(evidence) == {"forks in a log"}


@pytest.mark.parametrize(
    "seen",
    [
        [started(), card(A, "other")],
        [started(), approved(A)],
        [started(), card(A), card(A)],
        [card(A), approved(A)],
        [started(2)],
        [started(), card(A), *granted(A), closed(A), ended(), started(2)],
    ],
    ids=["altered", "gap", "repeat", "no start", "another history", "more than the log"],
)
def test_a_tab_must_have_seen_the_log(seen):
    evidence = honest()
    evidence.views.append(View(ADDRESS, seen))
    assert found(evidence) == {"tabs that saw something other than the log"}


def test_a_tab_may_open_late_or_be_lost_early():
    history = [started(), ended(), started(2), ended(turn=2), started(3), ended(turn=3)]
    evidence = evidence_of(history)
    evidence.views = [View(ADDRESS, history[2:]), View(ADDRESS, history[:3]), View(ADDRESS, [])]
    assert found(evidence) == set()
    assert found(erased(evidence)) == set()


def test_a_reply_must_tell_what_became_of_its_command():
    decline = commands.Decline(call=A)
    assert found(told(honest(), decline, "c2")) == set()
    assert found(told(honest(), decline, "other", refusal="taken")) == set()
    assert found(told(honest(), STOP, "after-the-end")) == set()
    assert found(told(honest(), decline, "other")) == {"acknowledged commands lost"}
    assert found(told(honest(), commands.Stop(turn=2), "other")) == {"acknowledged commands lost"}
    assert found(told(honest(), ERASE, "other")) == {"acknowledged commands lost"}
    assert found(told(honest(), decline, "c2", refusal="taken")) == {
        "refused commands that happened"
    }


def test_a_command_is_carried_out_once():
    evidence = honest()
    entries = evidence.log[ADDRESS]
    entries[3] = entries[3].model_copy(update={"command": entries[2].command})
    assert "commands carried out twice" in found(evidence)


def test_a_grant_goes_to_one_tab():
    grant = commands.Grant(call=A, definition=WRITE, arguments={}, idempotency_key=A, deadline=NOW)
    evidence = told(honest(), commands.Claim(call=A, nonce="a" * 16), "one", grant=grant)
    assert found(evidence) == set()
    told(evidence, commands.Claim(call=A, nonce="b" * 16), "two", grant=grant)
    assert found(evidence) == {"calls granted to two tabs"}


def test_erasing_may_cut_the_last_turn_short():
    history = [started(0), ended(turn=0), started(), card(A), *granted(A)]
    assert found(erased(evidence_of(history, [ran(A)]))) == set()


@pytest.mark.parametrize(
    "leave",
    [
        lambda evidence: evidence.log[ADDRESS].update({0: honest().log[ADDRESS][1]}),
        lambda evidence: evidence.announced.append(honest().announced[0]),
        lambda evidence: evidence.listed.add(ADDRESS),
        lambda evidence: evidence.queued.append(ADDRESS),
    ],
    ids=["entry", "event", "listing", "command"],
)
def test_an_erased_conversation_leaves_nothing(leave):
    evidence = erased(honest())
    assert found(evidence) == set()
    leave(evidence)
    assert "erased conversations that left something" in found(evidence)


def test_nothing_else_may_be_lost_or_given_up():
    unlisted, given_up, unasked = honest(), honest(), erased(honest())
    unlisted.listed.clear()
    given_up.dead_letters.append(ADDRESS)
    unasked.exchanges.clear()
    assert found(unlisted) == {"conversations missing from their user's list"}
    assert found(given_up) == {"dead letters"}
    assert found(unasked) == {"conversations erased unasked"}
