"""The released browser bundle, in Chromium, against today's services."""

import pytest
from playwright.sync_api import expect

from tests.browser import host as notes_host
from tests.browser.chat import Chat
from tests.compatibility.release import NOTES_APP, RELEASE, NotesStack

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def host():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(notes_host.FILES, "/sayso.js", RELEASE / "web/dist/sayso.js")
        patch.setitem(notes_host.FILES, "/app.js", NOTES_APP / "app.js")
        with notes_host.Host() as host:
            yield host


@pytest.fixture(scope="module")
def stack(tmp_path_factory, host):
    with NotesStack(tmp_path_factory.mktemp("page"), allowed_origins=host.url) as stack:
        yield stack


@pytest.fixture
def chat(context, host, stack):
    host.reset(stack.url)
    return Chat(context.new_page(), host.url)


def card(chat, note):
    return chat.card("addNote").filter(has_text=note)


def added(host):
    return [call.body["text"] for call in host.calls]


def test_a_call_is_edited_and_approved_and_another_is_declined(chat, host):
    chat.say("milk")
    chat.click("Edit")
    chat.card("addNote").get_by_label("Note").fill("oat milk")
    chat.click("Save")
    expect(chat.card("addNote").get_by_role("definition")).to_have_text(["oat milk"])
    chat.reload()
    chat.click("Approve")
    chat.expect_answer("ok")

    chat.say("eggs")
    chat.click("Decline")
    chat.expect_answer("declined")
    assert added(host) == ["oat milk"]


def test_of_two_writes_the_second_keeps_its_card_until_the_first_is_done(chat, host):
    chat.say("milk, eggs")
    chat.click("Approve", card(chat, "eggs"))
    expect(chat.page.get_by_role("alert")).to_be_visible()
    assert added(host) == []

    chat.click("Approve", card(chat, "milk"))
    expect(card(chat, "milk")).to_contain_text("Done")
    chat.click("Approve", card(chat, "eggs"))
    chat.expect_answer("ok, ok")
    assert added(host) == ["milk", "eggs"]


def test_a_write_that_fails_cancels_the_next(chat, host):
    host.replies["POST /api/notes"] = 422, {"detail": "The list is full."}
    chat.say("milk, eggs")
    expect(card(chat, "eggs")).to_be_visible()
    chat.click("Approve", card(chat, "milk"))
    chat.expect_answer("error, cancelled")
    expect(chat.button("Approve")).to_have_count(0)
    assert added(host) == ["milk"]


def test_always_allow_runs_later_writes_in_order_without_a_click(chat, host):
    chat.say("milk")
    chat.page.get_by_label("Always allow in this conversation").check()
    chat.click("Approve")
    chat.expect_answer("ok")

    chat.say("eggs, tea, rice")
    chat.expect_answer("ok, ok, ok")
    assert added(host) == ["milk", "eggs", "tea", "rice"]
