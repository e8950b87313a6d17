"""A call that needs no click, in a page whose registry lacks its tool."""

import pytest
from playwright.sync_api import expect

from sayso.testing import Call


@pytest.mark.parametrize("agent_settings", [{"auto_approve_reads": True}], ids=["policy"])
def test_a_read_that_no_tab_can_run_closes_and_the_model_hears_why(chat, model):
    model.play([Call("printNotes"), "I cannot print here."])
    chat.say("Print")
    chat.expect_answer("I cannot print here.")
    reason = "Not run. This page has no function for printNotes."
    expect(chat.card("printNotes")).to_contain_text(reason)
    assert model.heard[-1].results[0].json["error"]["message"] == reason
