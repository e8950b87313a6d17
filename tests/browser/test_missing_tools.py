"""A page whose registry lacks a tool."""

import pytest
from playwright.sync_api import expect

from sayso.testing import Call, Gate, Reply


def test_the_model_is_not_offered_the_tool_and_a_call_of_it_is_rejected(chat, model):
    model.play([Call("printNotes"), "I cannot print here."])
    chat.say("Print")
    chat.expect_answer("I cannot print here.")
    assert {"printNotes", "addNote"} & set(model.heard[0].tools) == {"addNote"}
    assert model.heard[-1].results[0].status == "rejected"
    assert "printNotes" not in str(chat.frames)


@pytest.mark.parametrize("agent_settings", [{"auto_approve_reads": True}], ids=["policy"])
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
