"""The writes of one step run one at a time, in the order proposed, however they are approved."""

import pytest
from playwright.sync_api import expect

from sayso.testing import Call, Reply
from tests.support.servers import wait_until

ADD = Call("addNote", {"text": "Call the plumber"})
DELETE = Call("deleteNote", {"id": 1})
QUEUED = "Approved, not run yet"


@pytest.fixture
def cards(chat, model):
    model.play([Reply(ADD, DELETE), "That is all."])
    chat.say("Replace my note")
    expect(chat.button("Approve")).to_have_count(2)
    return chat.card("addNote"), chat.card("deleteNote")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["in order", "second first"])
def test_the_second_write_waits_for_a_slow_first(chat, cards, model, host, order):
    host.answering.clear()
    for index in order:
        chat.click("Approve", cards[index])
        expect(cards[index]).to_contain_text(["Running…", QUEUED][index])
    wait_until(lambda: host.calls, "the first write")
    expect(chat.button("Decline", cards[1])).to_be_enabled()
    assert host.routes == ["POST /api/notes"]

    host.answering.set()
    chat.expect_answer("That is all.")
    assert host.routes == ["POST /api/notes", "DELETE /api/notes/1"]
    assert model.statuses == ["ok", "ok"]


def test_a_write_that_was_approved_before_a_reload_runs_in_its_turn(chat, cards, host):
    chat.click("Approve", cards[1])
    expect(cards[1]).to_contain_text(QUEUED)
    chat.reload()
    chat.click("Approve", cards[0])
    chat.expect_answer("That is all.")
    assert host.routes == ["POST /api/notes", "DELETE /api/notes/1"]


def test_a_first_write_that_fails_cancels_the_second_and_its_row_says_why(chat, cards, model, host):
    host.replies["POST /api/notes"] = (409, {"detail": "The list is full"})
    chat.click("Approve", cards[1])
    expect(cards[1]).to_contain_text(QUEUED)
    chat.click("Approve", cards[0])
    chat.expect_answer("That is all.")
    assert (host.routes, model.statuses) == (["POST /api/notes"], ["error", "cancelled"])
    expect(cards[1]).to_contain_text("Cancelled, not run")
    reason = model.heard[-1].results[1].json["error"]["message"]
    expect(cards[1].get_by_text(reason)).to_be_visible()


def test_a_write_that_waits_its_turn_can_be_declined(chat, cards, model, host):
    chat.click("Approve", cards[1])
    expect(cards[1]).to_contain_text(QUEUED)
    chat.click("Decline", cards[1])
    expect(cards[1]).to_contain_text("Declined")
    expect(cards[1]).to_be_focused()
    chat.click("Approve", cards[0])
    chat.expect_answer("That is all.")
    assert (host.routes, model.statuses) == (["POST /api/notes"], ["ok", "declined"])
