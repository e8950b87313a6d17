"""A card says in plain words what will change, and approves only what it has shown."""

import json
import random

from playwright.sync_api import expect

from sayso.testing import Call
from tests.browser.cards.tracker import close, delete
from tests.browser.checks import ACTIVE, MARKUP, assert_accessible

STALE = "This changed while you were looking"
# Clicks in the very frame in which the notice appears, as the second half of a slow double click.
CLICK_WHEN_STALE = """async (chat) => {
    const find = (selector) => chat.shadowRoot.querySelector(selector);
    while (!find("[part~=stale]") || find("[part~=approve]").disabled) {
        await new Promise(requestAnimationFrame);
    }
    find("[part~=approve]").dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
    find("[part~=approve]").click();
    return find("[part~=approve]").ariaDisabled;
}"""


def test_a_title_names_the_card_and_its_row_and_defaults_show(chat, model, host):
    model.play([Call("createIssue", {"title": "Slow login", "notify": {"team": False}}), "Made."])
    chat.say("File it")
    card = chat.card("createIssue")
    expect(card.locator("[part=card-title]")).to_have_text("Create issue “Slow login”")
    expect(card).to_have_attribute("data-tool", "createIssue")
    expect(card.get_by_role("term")).to_have_text(["Title", "State", "Notify", "Team", "Watchers"])
    values = card.locator("dd:not(:has(dl))")
    expect(values).to_have_text(["Slow login", "open default", "No", "Yes default"])
    expect(card.get_by_text("Create an issue.")).to_be_hidden()
    card.get_by_text("createIssue").click()
    expect(card.get_by_text("Create an issue.")).to_be_visible()
    assert_accessible(chat)

    chat.click("Approve")
    chat.expect_answer("Made.")
    expect(card.locator("summary")).to_have_text("Create issue “Slow login” Done")
    assert host.calls[0].body == {"title": "Slow login", "notify": {"team": False}}


def test_old_stands_beside_new_with_names_for_ids(chat, model, tracker):
    body = "Signing in takes {} seconds on a phone. " + "It was quick before the update. " * 20
    tracker.issues[4]["body"] = body.format("ten")
    changes = {"body": body.format("two"), "milestone": 2, "labels": ["ui"], "state": "open"}
    model.play([Call("editIssue", {"id": 4, **changes})])
    chat.say("Update it")
    card = chat.card("editIssue")
    expect(card.locator("[part=object]")).to_have_text("Fault 4")
    expect(card.locator("del")).to_have_text(["ten", "Spring release (1)", "bug"])
    expect(card.locator("ins")).to_have_text(["two", "Summer release (2)", "ui"])
    expect(card.locator("dd.minor")).to_have_text(["4", "open unchanged"])
    expect(card.locator("del").first).to_have_css("text-decoration-line", "line-through")
    expect(card.locator("ins").first).to_have_css("text-decoration-line", "underline")
    card.get_by_role("button", name="more characters").click()
    expect(card.locator(".diff")).to_have_text(body.format("tentwo"))
    assert_accessible(chat)
    assert "Fault 4" not in json.dumps([chat.frames, model.requests])


def test_a_delete_shows_what_goes_and_its_row_remembers(chat, model):
    model.play([*delete(7), "Deleted."])
    chat.say("Delete it")
    card = chat.card("deleteIssue")
    expect(card).to_contain_text("Also erase its files Yes default")
    expect(card).to_contain_text("What will be deleted")
    expect(card.locator("[part=details] > *")).to_have_text(["State", "open", "Comments", "3"])
    assert_accessible(chat)
    chat.click("Approve")
    chat.expect_answer("Deleted.")
    chat.reload()
    expect(card.locator("summary")).to_have_text("Delete issue 7 Fault 7 Done")


def test_approve_waits_for_the_preview_and_a_failed_one_can_be_read_again(
    chat, model, host, tracker
):
    tracker.refusals["GET /api/issues/1"] = 500, {"detail": "The database is down"}
    host.answering.clear()
    model.play(close(1))
    chat.say("Close it")
    card = chat.card("editIssue")
    expect(card).to_contain_text("Looking it up…")
    assert chat.button("Approve").get_attribute("disabled") is not None
    assert_accessible(chat)

    host.answering.set()
    expect(card).to_contain_text("could not be looked up")
    expect(card).to_contain_text("The database is down (500)")
    expect(chat.button("Approve")).to_be_enabled()
    assert_accessible(chat)

    tracker.refusals["GET /api/issues/1"] = 404, None
    chat.click("Look again")
    expect(card).to_contain_text("This was not found")
    expect(card).to_be_focused()
    tracker.refusals.clear()
    chat.click("Look again")
    expect(card.locator("del")).to_have_text("open")


def test_a_card_that_went_stale_shows_the_new_state_and_asks_again(chat, model, tracker):
    model.play([Call("editIssue", {"id": 1, "title": "Mine"}), "Renamed."])
    chat.say("Rename it")
    card = chat.card("editIssue")
    expect(card.locator("del")).to_have_text("Fault 1")
    tracker.issues[1]["title"] = "Theirs"
    chat.element.evaluate(f"(chat) => {{ window.guarded = ({CLICK_WHEN_STALE})(chat); }}")
    chat.click("Approve")
    assert chat.page.evaluate("guarded") == "true"
    expect(chat.page.get_by_role("alert")).to_contain_text([STALE])
    expect(card.locator("del")).to_have_text("Theirs")
    expect(card).to_be_focused()
    assert_accessible(chat)
    assert (chat.decisions(), tracker.writes) == ([], [])

    chat.click("Approve")
    chat.expect_answer("Renamed.")
    assert tracker.issues[1]["title"] == "Mine"


def test_what_the_api_says_stays_text(chat, model, host, tracker):
    words = random.Random(1).choices("abcdefgh", k=40_000)
    tracker.issues[1] |= {"title": f"pay\u202e001{MARKUP}", "body": " ".join(words)}
    tracker.refusals["GET /api/milestones/2"] = 200, {"title": f"\u200b{MARKUP}"}
    changes = {"title": "x" * 300, "body": " ".join(words[:3000][::-1]), "milestone": 2}
    model.play([Call("editIssue", {"id": 1, **changes})])
    chat.page.set_viewport_size({"width": 360, "height": 640})
    chat.say("Edit it")
    card = chat.card("editIssue")
    expect(card.locator("[part=object]")).to_have_text(f"payU+202E001{MARKUP}")
    expect(card.locator("del").first).to_contain_text("payU+202E001<img")
    expect(card.locator("ins").last).to_have_text(f"U+200B{MARKUP} (2)")
    expect(chat.element.locator(ACTIVE)).to_have_count(0)
    assert len(card.inner_text()) < 2_000
    assert_accessible(chat)
    assert "GET /api/leak" not in host.routes
