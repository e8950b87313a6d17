"""Three or more calls to one tool are one checklist."""

from playwright.sync_api import expect

from sayso.testing import Call, Reply
from tests.browser.cards.tracker import close, delete
from tests.browser.checks import assert_accessible

ALWAYS = "Always allow in this conversation"
RECORD_ANNOUNCEMENTS = """(chat) => {
    window.announced = [];
    new MutationObserver(() => {
        const text = chat.shadowRoot.querySelector(".batch [role=status]")?.textContent;
        if (text && text !== announced.at(-1)) announced.push(text);
    }).observe(chat.shadowRoot, { subtree: true, childList: true, characterData: true });
}"""
# The real client, with the last call of its turn kept from the element until `release()`.
HOLD_BACK_THE_LAST_CARD = """(chat) => {
    const { client } = chat;
    const shorten = (turn) => ({ ...turn, calls: turn.calls.slice(0, 3) });
    const get = () => {
        const state = Reflect.get(Object.getPrototypeOf(client), "state", client);
        return { ...state, turns: state.turns.map(shorten) };
    };
    Object.defineProperty(client, "state", { get, configurable: true });
    window.release = () => delete client.state && chat.requestUpdate();
}"""


def batch(chat):
    return chat.page.locator("[part~=batch]")


def line(chat, number):
    return chat.page.locator("[part~=line]").filter(has=chat.page.get_by_text(f"Fault {number}"))


def test_fifty_calls_take_one_click_and_are_announced_once(chat, model, tracker):
    numbers = list(range(1, 51))
    model.play([Reply(*close(*numbers)), "Closed."])
    chat.page.set_viewport_size({"width": 360, "height": 640})
    chat.element.evaluate(RECORD_ANNOUNCEMENTS)
    chat.say("Close them all")
    expect(batch(chat).locator("[part=object]")).to_have_text([f"Fault {n}" for n in numbers])
    expect(line(chat, 50)).to_contain_text("State open → closed")
    expect(batch(chat)).to_have_attribute("aria-live", "off")
    expect(batch(chat).get_by_role("status")).to_have_text("Edit issue: 50 to approve.")
    chat.page.evaluate("announced.splice(0, announced.length - 1)")

    chat.click("Approve 50")
    chat.expect_answer("Closed.")
    assert tracker.writes == [f"PATCH /api/issues/{n}" for n in numbers]
    expect(batch(chat)).to_be_focused()
    expect(batch(chat).get_by_role("status")).to_contain_text("done")
    assert chat.page.evaluate("announced") == ["Edit issue: 50 to approve.", "Edit issue: 50 done"]


def test_a_line_can_be_unticked_and_another_edited(chat, model, tracker):
    third = Call("editIssue", {"id": 3, "title": "Draft", "state": "closed"})
    model.play([Reply(*close(1, 2), third, *close(4)), "Closed."])
    chat.say("Close them")
    expect(chat.button("Approve 4")).to_be_enabled()
    line(chat, 2).get_by_role("checkbox").uncheck()
    line(chat, 3).get_by_role("button").click()
    assert_accessible(chat)
    chat.click("Edit")
    expect(chat.button("Approve 3")).to_be_disabled()
    line(chat, 3).get_by_role("textbox", name="Title").fill("Mended")
    assert_accessible(chat)
    chat.click("Save")
    expect(line(chat, 3).locator("ins")).to_have_text(["Mended", "closed"])
    expect(chat.page.locator("[part~=line]").nth(2)).to_be_focused()

    chat.click("Approve 3")
    chat.expect_answer("Closed.")
    assert (tracker.closed, tracker.issues[3]["title"]) == ([1, 3, 4], "Mended")
    assert model.statuses == ["ok", "declined", "ok", "ok"]
    chat.page.get_by_role("button", name="3 done, 1 declined").click()
    expect(line(chat, 2).get_by_role("img", name="Declined")).to_be_visible()
    assert_accessible(chat)


def test_decline_all(chat, model, tracker):
    model.play([Reply(*close(1, 2, 3)), "Left open."])
    chat.say("Close them")
    chat.click("Decline all")
    chat.expect_answer("Left open.")
    assert (model.statuses, tracker.writes) == (["declined"] * 3, [])


def test_a_line_that_comes_after_the_user_looked_is_not_approved(chat, model, tracker):
    model.play([Reply(*close(1, 2, 3, 4))])
    chat.element.evaluate(HOLD_BACK_THE_LAST_CARD)
    chat.say("Close them")
    line(chat, 3).get_by_role("button").click()
    chat.page.evaluate("release()")
    expect(line(chat, 4)).to_contain_text("New")
    expect(line(chat, 4).get_by_role("checkbox")).not_to_be_checked()
    chat.click("Approve 3")
    expect(batch(chat)).to_contain_text("Approve 0")
    expect(line(chat, 3).get_by_role("img", name="Done")).to_be_visible()
    assert tracker.closed == [1, 2, 3]


def test_one_stale_line_keeps_the_whole_batch_from_running(chat, model, tracker):
    model.play([Reply(*close(1, 2, 3)), "Closed."])
    chat.say("Close them")
    expect(chat.button("Approve 3")).to_be_enabled()
    tracker.issues[1]["state"] = tracker.issues[2]["state"] = "closed"
    chat.click("Approve 3")
    expect(chat.page.get_by_role("alert")).to_contain_text(["2 changed while you were looking"])
    expect(line(chat, 2)).to_contain_text("closed unchanged")
    assert_accessible(chat)
    assert tracker.writes == []
    chat.click("Approve 3")
    chat.expect_answer("Closed.")


def test_lines_are_numbered_when_other_writes_lie_between_and_stop_declines_the_rest(
    chat, model, tracker
):
    model.play([Reply(*close(1), *delete(9), *close(2, 3)), "Stopped early."])
    chat.say("Tidy up")
    expect(chat.log.locator(".place")).to_have_text(["1", "3", "4", "2"])
    chat.click("Approve 3")
    expect(batch(chat)).to_contain_text("1 of 3 done")
    expect(batch(chat)).to_contain_text("Waits for your decision on another change")
    assert_accessible(chat)

    chat.click("Stop", batch(chat))
    expect(batch(chat)).to_contain_text("1 done, 2 not run")
    expect(batch(chat)).to_be_focused()
    chat.click("Approve")
    chat.expect_answer("Stopped early.")
    assert tracker.writes == ["PATCH /api/issues/1", "DELETE /api/issues/9"]


def test_a_failure_leaves_an_account_and_a_way_to_go_on(chat, model, tracker):
    tracker.refusals["PATCH /api/issues/2"] = 409, {"detail": "It is locked"}
    model.play([Reply(*close(1, 2, 3, 4, 5), *delete(9)), "One is locked."])
    chat.say("Close them")
    chat.click("Approve 5")
    chat.expect_answer("One is locked.")
    expect(batch(chat)).to_contain_text("1 done, 1 failed, 3 not run")
    expect(chat.page.locator("[part=failures]")).to_have_text("Fault 2 It is locked (409)")
    assert_accessible(chat)

    chat.click("Go on with the rest")
    expect(batch(chat).nth(1)).to_be_focused()
    chat.click("Approve 3")
    expect(batch(chat).nth(1).locator("[part=card-status]")).to_have_text("3 done")
    expect(chat.button("Approve", chat.card("deleteIssue").last)).to_be_visible()
    expect(chat.button("Go on with the rest")).to_have_count(0)
    assert tracker.closed == [1, 3, 4, 5]


def test_a_destructive_batch_needs_a_second_step(chat, model, tracker):
    model.play([Reply(*delete(1, 2, 3, 4)), "Deleted."])
    chat.say("Delete them")
    expect(batch(chat)).to_contain_text("The same for all Also erase its files Yes default")
    chat.button("Approve 4").dblclick()
    expect(chat.page.get_by_role("group", name="4 things will be deleted")).to_be_focused()
    assert_accessible(chat)

    line(chat, 4).get_by_role("checkbox").uncheck()
    chat.click("Approve 3")
    chat.button("Yes, delete 3").press("Enter")
    expect(chat.page.get_by_role("alert")).to_contain_text("press Space")
    assert tracker.writes == []
    chat.click("Yes, delete 3")
    chat.expect_answer("Deleted.")
    assert tracker.writes == [f"DELETE /api/issues/{n}" for n in (1, 2, 3)]


def test_always_allow_on_a_batch_spares_unticked_lines_and_covers_the_next(chat, model, tracker):
    model.play([Reply(*close(1, 2, 3)), Reply(*close(4, 5, 6)), "Closed."])
    chat.say("Close them")
    line(chat, 3).get_by_role("checkbox").uncheck()
    chat.page.get_by_label(ALWAYS).check()
    chat.click("Approve 2")
    chat.expect_answer("Closed.")
    assert tracker.closed == [1, 2, 4, 5, 6]


def test_run_all_reads_covers_a_batch_unless_a_line_is_unticked(chat, model, host):
    reads = [Call("getIssue", {"id": number}) for number in (1, 2, 3)]
    model.play([Reply(*reads, Call("getMilestone", {"id": 1})), "Read."])
    chat.say("Look")
    expect(chat.button("Run all 3 reads", batch(chat))).to_be_visible()
    chat.click("Untick all")
    expect(chat.button("Run all 4 reads")).to_be_hidden()
    chat.click("Tick all")
    chat.click("Run all 4 reads")
    chat.expect_answer("Read.")
    assert len(host.calls) == 4


def test_a_line_shows_the_apps_own_card(chat, model):
    model.play([Reply(*close(1, 2, 3))])
    chat.element.evaluate(
        "(chat) => { chat.cards = { editIssue: (call) => `Shut ${call.arguments.id}` }; }"
    )
    chat.say("Close them")
    expect(chat.page.get_by_text("Shut 3")).to_be_visible()
    expect(line(chat, 3)).not_to_contain_text("closed")
    chat.element.evaluate("(chat) => { chat.cards = {}; }")
    expect(line(chat, 3)).to_contain_text("closed")
