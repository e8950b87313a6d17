"""What a user can do with a card."""

import json

from playwright.sync_api import expect

from sayso.testing import Call, Reply
from tests.browser.host import ACCESS_TOKEN

ADD = Call("addNote", {"text": "Call the plumber", "dueDay": "Monday"})
DELETE = Call("deleteNote", {"id": 1})
ALWAYS = "Always allow in this conversation"


def test_a_call_runs_once_after_approval_and_its_token_stays_in_the_page(chat, model, host):
    model.play([Call("getMe"), "You are Sample User."])
    chat.click("Who am I?")
    expect(chat.card("getMe")).to_contain_text("Get the signed-in user.")
    assert host.calls == []

    chat.button("Approve").dblclick()
    chat.expect_answer("You are Sample User.")
    [call] = host.calls
    assert call.headers["Authorization"] == f"Bearer {ACCESS_TOKEN}"
    assert any(call.headers["Idempotency-Key"] in frame for frame in chat.frames)
    assert model.heard[-1].results[0].body == {"name": "Sample User"}
    assert ACCESS_TOKEN not in json.dumps([chat.frames, model.requests])
    assert "sample@app.test" not in json.dumps(chat.frames)


def test_arguments_are_labelled_and_long_ones_fold(chat, model):
    model.play([Call("addNote", {"text": "x" * 1240 + "THE END", "dueDay": "Friday"})])
    chat.page.set_viewport_size({"width": 400, "height": 700})
    chat.say("Add a long note")
    card = chat.card("addNote")
    expect(card.get_by_role("term")).to_have_text(["Note", "Due day"])
    expect(card).not_to_contain_text("THE END")
    chat.click("Show 1,007 more characters")
    expect(card).to_contain_text("THE END")
    expect(chat.button("Jump to the latest")).to_be_visible()
    expect(card.get_by_role("term").first).to_be_in_viewport()


def test_enter_does_not_approve_a_destructive_call(chat, model, host):
    model.play([DELETE, "Deleted."])
    chat.say("Delete note 1")
    card = chat.card("deleteNote")
    expect(card).to_contain_text("Destructive")
    expect(card.get_by_label(ALWAYS)).to_have_count(0)
    expect(chat.box).to_be_focused()
    chat.page.keyboard.press("Enter")
    chat.button("Approve").press("Enter")
    expect(card.get_by_role("alert")).to_contain_text("press Space")
    assert not any('"approve"' in frame for frame in chat.frames)

    chat.page.keyboard.press("Space")
    chat.expect_answer("Deleted.")
    assert host.routes == ["DELETE /api/notes/1"]
    expect(card).to_be_focused()


def test_the_model_hears_the_edited_arguments_that_ran(chat, model, host):
    model.play([ADD, "Added for Friday."])
    chat.say("Remind me")
    card = chat.card("addNote")
    chat.click("Edit")
    card.get_by_label("Due day").select_option("Friday")
    card.get_by_label("Priority").fill("9")
    chat.click("Save")
    expect(card.get_by_role("alert")).to_have_text("Priority must be at most 5.")
    expect(card.get_by_label("Priority")).to_have_value("9")

    card.get_by_label("Priority").fill("2")
    card.get_by_label("Priority").press("Enter")
    expect(card.get_by_role("definition")).to_have_text(["Call the plumber", "Friday", "2"])
    assert host.calls == []
    chat.click("Approve")
    chat.expect_answer("Added for Friday.")
    edited = {"text": "Call the plumber", "dueDay": "Friday", "priority": 2}
    assert [call.body for call in host.calls] == [edited]
    assert model.heard[-1].results[0].json["arguments"] == edited


def test_the_original_can_be_approved_after_a_rejected_edit(chat, model, host):
    model.play([ADD, "Added."])
    chat.say("Remind me")
    chat.click("Edit")
    chat.card("addNote").get_by_label("Note").fill("")
    chat.click("Save")
    expect(chat.card("addNote").get_by_role("alert")).to_have_text("Note is required.")
    chat.click("Cancel")
    chat.click("Approve")
    chat.expect_answer("Added.")
    assert [call.body for call in host.calls] == [ADD.arguments]


def test_the_model_hears_why_a_call_was_declined(chat, model, host):
    model.play([ADD, "Understood."])
    chat.say("Remind me")
    chat.click("Say why not")
    expect(chat.page.get_by_label("Reason")).to_be_focused()
    chat.page.keyboard.type("I already called\n")
    chat.expect_answer("Understood.")
    expect(chat.card("addNote")).to_contain_text("I already called")
    [result] = model.heard[-1].results
    assert (result.status, result.json["error"]["message"]) == ("declined", "I already called")
    assert host.calls == []


def test_parallel_calls_decided_out_of_order_get_one_follow_up(chat, model, host):
    model.play([Reply(ADD, DELETE), "One of two."])
    chat.say("Tidy up")
    chat.click("Decline", chat.card("deleteNote"))
    expect(chat.card("deleteNote")).to_contain_text("Declined")
    chat.click("Approve", chat.card("addNote"))
    chat.expect_answer("One of two.")
    assert [result.status for result in model.heard[1].results] == ["ok", "declined"]
    assert (len(model.heard), host.routes) == (2, ["POST /api/notes"])


def test_all_waiting_reads_can_run_at_once_and_a_write_still_waits(chat, model, host):
    model.play([Reply(Call("getMe"), Call("listNotes"), ADD), "Done."])
    chat.say("Look around")
    expect(chat.button("Approve")).to_have_count(3)
    chat.click("Run all 2 reads")
    expect(chat.card("getMe")).to_contain_text("Done")
    expect(chat.card("listNotes")).to_contain_text("Done")
    chat.click("Decline")
    chat.expect_answer("Done.")
    assert sorted(host.routes) == ["GET /api/me", "GET /api/notes"]


def test_always_allow_holds_until_it_is_revoked(chat, model, host):
    model.play([ADD, "First.", ADD, "Second.", ADD])
    chat.say("One")
    chat.page.get_by_label(ALWAYS).check()
    chat.click("Approve")
    chat.expect_answer("First.")
    chat.reload()
    chat.say("Two")
    chat.expect_answer("Second.")

    chat.click("Stop allowing addNote")
    expect(chat.button("Stop allowing addNote")).to_have_count(0)
    chat.say("Three")
    expect(chat.button("Approve")).to_be_enabled()
    assert len(host.calls) == 2


def test_a_refusal_of_a_button_outside_any_card_is_said_above_the_message_box(chat, model):
    model.play([ADD, Reply(Call("getMe"), DELETE, Call("listNotes"))])
    chat.say("One")
    chat.page.get_by_label(ALWAYS).check()
    chat.click("Approve")
    expect(chat.button("Run all 2 reads")).to_be_visible()
    chat.element.evaluate(
        """({ client }) => {
            const refuse = (message) => async () => ({ code: "refused", message });
            const [approve, refuseRead] = [client.approve.bind(client), refuse("No read.")];
            client.approve = (call) => (call.tool.name === "getMe" ? refuseRead : approve)(call);
            client.revoke = refuse("Still allowed.");
        }"""
    )
    chat.click("Run all 2 reads")
    expect(chat.card("listNotes")).to_contain_text("Done")
    expect(chat.page.get_by_role("alert")).to_have_text("No read.")
    chat.click("Stop allowing addNote")
    expect(chat.page.get_by_role("alert")).to_have_text("Still allowed.")


def test_a_new_message_supersedes_a_waiting_card(chat, model, host):
    model.play([ADD, "Friday it is."])
    chat.say("Remind me on Monday")
    expect(chat.button("Approve")).to_be_visible()
    chat.say("make it Friday")
    chat.expect_answer("Friday it is.")
    expect(chat.card("addNote")).to_contain_text("Superseded, not run")
    assert (model.heard[-1].results[0].status, host.calls) == ("superseded", [])


def test_the_model_is_not_offered_the_tool_and_a_call_of_it_is_rejected(chat, model):
    model.play([Call("printNotes"), "I cannot print here."])
    chat.say("Print")
    chat.expect_answer("I cannot print here.")
    assert {"printNotes", "addNote"} & set(model.heard[0].tools) == {"addNote"}
    assert model.heard[-1].results[0].status == "rejected"
    assert "printNotes" not in str(chat.frames)


def test_a_page_says_when_it_lacks_the_tool(open_chat, model, host):
    model.play([Call("printNotes"), "Never mind."])
    host.config["canPrint"] = True
    open_chat().say("Print")
    host.config["canPrint"] = False
    chat = open_chat()
    expect(chat.card("printNotes")).to_contain_text("This page cannot run printNotes.")
    expect(chat.button("Approve")).to_be_disabled()
    chat.click("Decline")
    chat.expect_answer("Never mind.")


def test_an_api_error_reaches_user_and_model(chat, model):
    model.play([Call("deleteNote", {"id": 9}), "It is not there."])
    chat.say("Delete note 9")
    chat.click("Approve")
    chat.expect_answer("It is not there.")
    expect(chat.card("deleteNote").get_by_text("No such note (404)")).to_be_visible()
    assert model.heard[-1].results[0].json["error"] == {"status": 404, "message": "No such note"}
