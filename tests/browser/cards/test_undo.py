"""What a user can do after a write: undo it or try it again. And the page hears of it."""

from playwright.sync_api import expect

from sayso.testing import Call, Reply
from tests.browser.cards.tracker import close
from tests.browser.checks import assert_accessible


def run(chat, model, *calls, approve="Approve"):
    model.play([Reply(*calls), "That is all."])
    chat.say("Do it")
    chat.click(approve)
    chat.expect_answer("That is all.")


def test_an_undo_gets_a_card_that_warns_of_a_later_change(chat, model, tracker):
    run(chat, model, Call("editIssue", {"id": 1, "title": "Mine"}))
    tracker.issues[1]["title"] = "Theirs"
    chat.reload()
    chat.click("Undo")
    undo = chat.card("Undo: Edit issue 1")
    expect(undo).to_be_focused()
    expect(undo).to_contain_text("Title Theirs → Fault 1")
    expect(undo).to_contain_text("This has changed since")
    expect(chat.page.locator("[part~=own-turn]")).to_have_text("You asked to undo")
    expect(chat.messages).to_have_text(["Do it"])
    assert_accessible(chat)

    chat.click("Approve")
    expect(chat.card("editIssue").first).to_contain_text("Undone")
    assert tracker.issues[1]["title"] == "Fault 1"
    assert_accessible(chat)


def test_undo_deletes_what_was_created(chat, model, tracker):
    run(chat, model, Call("createIssue", {"title": "By mistake"}))
    chat.click("Undo")
    expect(chat.card("Delete issue 51")).to_contain_text("By mistake")
    chat.click("Approve")
    expect(chat.card("createIssue")).to_contain_text("Undone")
    assert 51 not in tracker.issues


def test_a_batch_is_undone_together_once_no_turn_is_open(chat, model, tracker):
    model.play([Reply(*close(1, 2, 3)), *close(4), "That is all."])
    chat.say("Close them")
    chat.click("Approve 3")
    expect(chat.button("Approve")).to_be_enabled()
    expect(chat.button("Undo all")).to_be_disabled()
    chat.button("Undo all").press("Enter")
    expect(chat.page.get_by_role("alert")).to_have_text("First finish or stop what is under way.")
    chat.click("Decline")
    chat.expect_answer("That is all.")

    chat.click("Undo all")
    expect(chat.card("Undo: Edit issue × 3")).to_contain_text("State closed → open")
    chat.click("Approve 3")
    expect(chat.page.locator("[part~=batch]").first).to_contain_text("3 undone")
    assert tracker.closed == []


def test_a_refused_call_can_be_edited_and_tried_again(chat, model, tracker):
    tracker.refusals["POST /api/issues"] = 422, {"detail": "The title is taken"}
    run(chat, model, Call("createIssue", {"title": "Fault 1"}))
    assert_accessible(chat)
    tracker.refusals.clear()
    chat.click("Edit and try again")
    title = chat.page.get_by_role("textbox", name="Title")
    expect(title).to_be_focused()
    title.fill("Another fault")
    chat.click("Save")
    chat.click("Approve")
    expect(chat.card("Another fault")).to_contain_text("Done")
    expect(chat.button("Edit and try again")).to_have_count(0)
    assert tracker.issues[51]["title"] == "Another fault"


def test_an_undo_that_the_validator_rejects_does_not_offer_to_send_a_message(chat, model, tracker):
    tracker.issues[1]["due"] = "soon"  # The page leaves formats to the validator.
    run(chat, model, Call("editIssue", {"id": 1, "due": "2030-01-01"}))
    chat.click("Undo")
    expect(chat.log.locator("[part=problem]")).to_be_visible()
    expect(chat.button("Try again")).to_have_count(0)


def test_every_tab_gets_one_event_for_a_write(open_chat, model):
    chats = [open_chat(), open_chat()]
    run(chats[0], model, *close(1))
    for chat in chats:
        chat.expect_answer("That is all.")
        assert chat.page.evaluate("changed") == [{"id": 1, "state": "closed"}]


def test_an_undo_that_the_api_ignores_is_not_called_undone(chat, model, tracker):
    run(chat, model, Call("editIssue", {"id": 1, "title": "Mine"}))
    tracker.refusals["PATCH /api/issues/1"] = 200, tracker.issues[1]
    chat.click("Undo")
    chat.click("Approve")
    for row in (chat.card("editIssue").first, chat.card("Undo: Edit issue 1")):
        expect(row).to_contain_text("Not fully undone")
        expect(row).to_contain_text("The app did not put back: Title.")


def test_a_batch_names_the_object_whose_undo_the_api_ignored(chat, model, tracker):
    run(chat, model, *close(1, 2, 3), approve="Approve 3")
    tracker.refusals["PATCH /api/issues/2"] = 200, tracker.issues[2]
    chat.click("Undo all")
    chat.click("Approve 3")
    failures = chat.page.locator("[part~=failures]").first
    expect(failures).to_have_text("Fault 2 The app did not put back: State.")
    expect(chat.page.locator("[part~=batch]").first).to_contain_text("2 undone, 1 not fully undone")
