"""Reads that run without a click, because the operator's policy approves them."""

import pytest
from playwright.sync_api import expect

from sayso.testing import Call, Gate, Reply

ADD = Call("addNote", {"text": "Call the plumber"})
ALWAYS = "Always allow in this conversation"


@pytest.fixture
def agent_settings():
    return {"auto_approve_reads": True, "always_allow": False}


def test_a_read_that_the_policy_approves_runs_in_one_of_two_tabs(open_chat, model, host):
    model.play([Call("getMe"), ADD])
    chats = [open_chat(), open_chat()]
    chats[0].say("Who am I?")
    for chat in chats:
        expect(chat.button("Approve", chat.card("addNote"))).to_be_visible()
        expect(chat.card("getMe")).to_contain_text("Approved automatically")
        expect(chat.page.get_by_role("alert")).to_have_count(0)
        expect(chat.page.get_by_label(ALWAYS)).to_have_count(0)
    assert host.routes == ["GET /api/me"]


def test_a_read_that_no_tab_can_run_closes_and_the_model_hears_why(host, open_chat, model):
    model.play([Reply(Call("printNotes"), gate=(gate := Gate())), "I cannot print here."])
    host.config["canPrint"] = True
    chat = open_chat()
    chat.say("Print")
    expect(chat.button("Stop")).to_be_visible()
    host.config["canPrint"] = False
    chat.reload()
    gate.release()
    chat.expect_answer("I cannot print here.")
    reason = "Not run. This page has no function for printNotes."
    expect(chat.card("printNotes")).to_contain_text(reason)
    assert model.heard[-1].results[0].json["error"]["message"] == reason


def test_the_next_page_carries_the_turn_on_even_if_it_is_slow_to_come(chat, host, model):
    def answer_slowly(route):
        chat.page.context.new_page().wait_for_timeout(1500)
        route.continue_()

    chat.page.route("**/notes/7", answer_slowly)
    model.play([Call("openNote", {"id": "7"}), Call("getMe"), "Here it is."])
    chat.say("Open note 7")
    chat.page.wait_for_url("**/notes/7")
    chat.expect_answer("Here it is.")
    assert [request.results[0].body for request in model.heard[1:]] == [
        {"opened": 7},
        {"name": "Sample User"},
    ]
    assert [call.headers["Referer"] for call in host.calls] == [f"{host.url}/notes/7"]
