"""Several conversations, long ones, and several users of one browser."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from playwright.sync_api import expect
from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.log import Index, Listing
from sayso.contracts.people import User
from sayso.messaging.bus import connect
from sayso.runtime.settings import BusSettings
from sayso.testing import Call
from tests.browser.chat import echo
from tests.support.stack import ISSUER


def test_a_user_starts_opens_and_deletes_conversations(open_chat, model):
    model.play(echo)
    chat = open_chat()
    chat.talk("apples")
    chat.click("New conversation")
    expect(chat.messages).to_have_count(0)
    chat.talk("pears")
    pears_tab = open_chat()

    chat.click("Conversations")
    titles = chat.page.get_by_role("navigation").locator("bdi")
    expect(titles).to_have_text(["pears", "apples"])
    titles.last.click()
    expect(chat.messages).to_have_text(["apples"])
    pears_tab.reload()
    expect(pears_tab.messages).to_have_text(["pears"])
    pears_tab.box.fill("Half a thought")

    chat.click("Conversations")
    chat.click("Delete “pears”")
    chat.click("Delete")
    expect(titles).to_have_text(["apples"])
    expect(pears_tab.messages).to_have_count(0)
    expect(pears_tab.page.get_by_text("was deleted in another tab")).to_be_visible()
    expect(pears_tab.box).to_have_value("Half a thought")
    chat.click("Delete “apples”")
    chat.click("Delete")
    expect(chat.page.get_by_text("No conversations yet.")).to_be_visible()
    expect(chat.page.get_by_role("alert")).to_have_count(0)
    expect(chat.page.get_by_text("was deleted in another tab")).to_have_count(0)
    expect(chat.page.get_by_role("navigation")).to_be_focused()
    chat.click("Conversations")
    chat.talk("plums")
    expect(chat.messages).to_have_text(["plums"])


def test_the_list_marks_a_card_shows_whole_titles_and_is_searched_and_renamed(chat, model):
    chat.page.set_viewport_size({"width": 360, "height": 640})
    long = "Which of the valves on the second floor were replaced after the last inspection?"
    model.play([Call("getMe"), "You said pears"])
    chat.say(long)
    expect(chat.button("Approve")).to_be_visible()
    chat.click("New conversation")
    chat.talk("pears")

    chat.click("Conversations")
    rows = chat.page.get_by_role("navigation").get_by_role("listitem")
    expect(rows.filter(has_text="Waits for you").locator("bdi")).to_have_text(long)
    assert rows.last.locator("bdi").evaluate("(e) => e.scrollWidth <= e.clientWidth")
    chat.page.get_by_role("searchbox").fill("VALVES floor")
    expect(rows).to_have_count(1)
    chat.page.get_by_role("searchbox").fill("")
    chat.click("Rename “pears”")
    chat.page.keyboard.press("Escape")
    expect(rows.first.get_by_role("button").first).to_be_focused()
    chat.click("Rename “pears”")
    chat.page.keyboard.type("<b>Fruit</b>\n")
    expect(rows.locator("bdi")).to_have_text(["<b>Fruit</b>", long])
    expect(rows.first.get_by_role("button").first).to_be_focused()
    chat.page.keyboard.press("Escape")
    expect(chat.box).to_be_focused()


def test_the_list_goes_on_past_its_first_page(chat, host, notes_stack):
    listed = [
        Listing(id=f"c{n}", title=f"Topic {n}", started_at=datetime.now(UTC)) for n in range(60)
    ]
    subject = subjects.index(User(issuer=ISSUER, subject=host.user).owner)

    async def store_the_list():
        async with connect(BusSettings(nats_url=notes_stack.nats.url), "test") as bus:
            await bus.js.publish(subject, to_json(Index(conversations=listed)))

    with ThreadPoolExecutor() as thread:  # This one's event loop is Playwright's.
        thread.submit(asyncio.run, store_the_list()).result()
    chat.click("Conversations")
    rows = chat.page.get_by_role("navigation").get_by_role("listitem")
    expect(rows).to_have_count(50)
    chat.click("Show more")
    expect(rows).to_have_count(60)
    expect(chat.button("Show more")).to_have_count(0)
    expect(rows.nth(49).get_by_role("button").first).to_be_focused()


def test_older_messages_load_on_demand_and_the_reader_keeps_their_place(chat, model):
    model.play(echo)
    chat.page.set_viewport_size({"width": 400, "height": 400})
    texts = [f"number {n}" for n in range(1, 10)]
    chat.talk(*texts)
    chat.reload()
    expect(chat.messages).to_have_text(texts[5:])
    expect(chat.answers.last).to_be_in_viewport()

    chat.click("Show earlier messages")
    expect(chat.messages).to_have_text(texts[1:])
    expect(chat.page.get_by_text("number 6", exact=True)).to_be_in_viewport()
    expect(chat.messages.first).not_to_be_in_viewport()
    chat.click("Show earlier messages")
    expect(chat.answers).to_have_text([f"You said {text}" for text in texts])
    expect(chat.button("Show earlier messages")).to_have_count(0)
    chat.click("Jump to the latest")
    expect(chat.answers.last).to_be_in_viewport()


def test_the_next_user_of_a_page_sees_nothing_of_the_last(chat, model, host):
    model.play(echo)
    chat.talk("a secret")
    host.user += "-next"
    chat.element.evaluate("(chat) => chat.client.reconnect()")
    expect(chat.messages).to_have_count(0)
    chat.talk("hello")
    assert "secret" not in str(model.requests[-1])


def test_a_refused_message_returns_to_the_box(open_chat, host):
    host.config["context"] = {"project": "not-in-the-ticket"}
    chat = open_chat()
    chat.say("Two\nlines")
    expect(chat.page.get_by_role("alert")).to_contain_text("assistant in this project")
    expect(chat.box).to_have_value("Two\nlines")
    expect(chat.messages).to_have_count(0)
