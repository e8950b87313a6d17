"""Thumbs up and down under an answer, and the refusal of a user whose budget is spent."""

import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from sayso.contracts.limits import FEEDBACK_PER_TURN
from tests.browser.chat import Chat
from tests.browser.checks import ACTIVE, MARKUP, assert_accessible

READERS = "The app’s team can read your feedback and this conversation."


@pytest.fixture
def answered(chat, model):
    model.play(["On Tuesday."])
    chat.say("When is it due?")
    chat.expect_answer("On Tuesday.")
    return chat


def expect_rating(chat, name):
    """Waits until the server has it, too."""
    pressed = chat.log.get_by_role("button", pressed=True)
    expect(pressed).to_have_count(1 if name else 0)
    if name:
        expect(pressed).to_have_accessible_name(name)
        expect(chat.log).to_contain_text(f"Thank you. {READERS}")


def stored_feedback(stack, chat):
    conversation = chat.element.evaluate("(chat) => chat.client.state.conversation")
    lines = stack.sayso("conversations", "show", conversation, "--json").splitlines()
    events = [json.loads(line)["data"] for line in lines]
    return [(e["rating"], e.get("note")) for e in events if e["type"] == "feedback.given"]


def test_a_thumbs_down_and_its_note_need_only_the_keyboard_and_survive_a_reload(
    answered, notes_stack
):
    chat, keyboard = answered, answered.page.keyboard
    chat.button("Copy the answer").focus()
    for key in "Tab", "Tab", "Space", "Tab":
        keyboard.press(key)
    expect(chat.page.get_by_role("textbox", name="Your note (optional)")).to_be_focused()
    keyboard.type(f"{MARKUP}\n")
    expect(chat.button("Edit the note")).to_be_focused()

    chat.reload()

    expect_rating(chat, "Bad answer")
    expect(chat.page.locator("[part=feedback]")).to_contain_text(MARKUP)
    expect(chat.element.locator(ACTIVE)).to_have_count(0)
    assert stored_feedback(notes_stack, chat) == [("down", None), ("down", MARKUP)]


@pytest.mark.slow
def test_a_rating_can_be_changed_and_taken_back_and_every_tab_follows(
    answered, open_chat, notes_stack
):
    chat, other = answered, open_chat()
    chat.click("Good answer")
    expect_rating(other, "Good answer")
    other.click("Bad answer")
    expect_rating(chat, "Bad answer")
    chat.click("Bad answer")
    expect_rating(other, None)
    expect(other.page.locator("[part=feedback]")).to_have_count(0)
    assert stored_feedback(notes_stack, chat) == [("up", None), ("down", None), (None, None)]


def test_feedback_given_offline_waits_and_leaves_the_focus_where_the_user_has_gone(
    answered, network
):
    chat = answered
    with network.cut():
        expect(chat.page.locator("[part~=connection]")).to_be_visible()
        chat.click("Good answer")
        expect(chat.log).to_contain_text("Saving…")
        expect(chat.page.locator("[part~=connection]")).to_contain_text("a change")
        chat.click("Add a note")
        chat.page.get_by_role("textbox", name="Your note").press_sequentially("Spot on\n")
        chat.box.focus()
    expect(chat.button("Edit the note")).to_be_visible()
    expect_rating(chat, "Good answer")
    expect(chat.box).to_be_focused()


def test_a_refusal_is_said_in_the_apps_words_and_keeps_the_note_that_was_typed(answered):
    chat = answered
    chat.element.evaluate(
        """async (chat, times) => {
            const [turn] = chat.client.state.turns;
            for (let time = 1; time <= times; time++) await chat.client.rate(turn, "up", `${time}`);
            chat.strings = {
                feedbackNotSaved: (reason) => `Nicht gespeichert. ${reason}`,
                problems: { too_many_changes: "Zu oft geändert." },
            };
        }""",
        FEEDBACK_PER_TURN,
    )
    chat.click("Edit the note")
    note = chat.page.get_by_role("textbox", name="Your note")
    note.fill("One more thing")
    note.press("Enter")
    expect(chat.page.get_by_role("alert")).to_have_text("Nicht gespeichert. Zu oft geändert.")
    expect(note).to_have_value("One more thing")

    chat.click("Bad answer")
    expect_rating(chat, "Good answer")


@pytest.mark.parametrize(("scheme", "width"), [("light", 900), ("dark", 320)])
def test_feedback_has_no_accessibility_fault(answered, scheme, width):
    chat = answered
    chat.page.emulate_media(color_scheme=scheme)
    chat.page.set_viewport_size({"width": width, "height": 800})

    def check():
        expect_rating(chat, "Bad answer")
        assert_accessible(chat)

    chat.click("Bad answer")
    check()
    chat.page.get_by_role("textbox", name="Your note").fill("long" * 100)
    chat.click("Send the note")
    expect(chat.button("Edit the note")).to_be_visible()
    check()


def test_a_spent_budget_says_when_it_lifts_in_the_users_zone(browser, host, model):
    host.ticket_options["daily_tokens"] = 1
    zone = "Asia/Kathmandu"
    with browser.new_context(timezone_id=zone, locale="de-DE") as context:
        chat = Chat(context.new_page(), host.url)
        model.play(["Hello."])
        chat.say("Hi")
        chat.expect_answer("Hello.")
        chat.say("One more question")

        expect(chat.page.get_by_role("alert")).to_contain_text("You have reached your daily limit.")
        (until,) = {json.loads(f)["refusal"]["until"] for f in chat.frames if "budget_spent" in f}
        lifts = datetime.fromisoformat(until).astimezone(ZoneInfo(zone))
        assert timedelta(0) < lifts - datetime.now(UTC) <= timedelta(days=1)
        expect(chat.page.get_by_role("alert")).to_contain_text(f"on {lifts:%d.%m.%Y, %H:%M}.")
        expect(chat.box).to_have_value("One more question")
