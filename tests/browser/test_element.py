"""How the element fits into an app: its bundle, links, theme, words, cards and accessibility."""

import re

import pytest
from playwright.sync_api import expect

from sayso.testing import Call, Reply
from tests.browser.checks import assert_accessible

ADD = Call("addNote", {"text": "Call the plumber", "dueDay": "Monday"})


def test_a_script_tag_can_load_the_bundle_from_the_gateway(open_chat, model, host, notes_stack):
    host.config["bundle"] = f"{notes_stack['gateway'].http_url}/sayso.js"
    model.play(["Hello."])
    chat = open_chat()
    chat.box.press_sequentially("Two")
    chat.box.press("Shift+Enter")
    chat.box.press_sequentially("lines\n")
    chat.expect_answer("Hello.")
    assert model.heard[0].text == "Two\nlines"
    assert model.heard[0].context == {"project": "san-jose-multi-file3", "file": "2", "page": 3}


def test_the_app_can_take_over_its_own_links(chat, model, host):
    model.play(["See [note 1](/notes/1?tab=2#top)."])
    chat.say("Is it at /notes/1?tab=2#top?")
    chat.expect_answer("See note 1.")
    chat.page.evaluate("""() => addEventListener("sayso-navigate", (event) => {
        event.preventDefault();
        document.title = event.detail.url;
    }, { once: true })""")
    chat.page.get_by_role("link").click()
    expect(chat.page).to_have_title("/notes/1?tab=2#top")
    assert chat.page.url == f"{host.url}/"

    chat.page.get_by_role("link").click()
    expect(chat.page).to_have_url(f"{host.url}/notes/1?tab=2#top")
    chat.expect_answer("See note 1.")


def test_links_arrive_after_the_answer_without_moving_it(chat, model, notes_stack):
    text = "🙂 The sign on **Sheet E1.0** is not on Sheet E9.9. See this page."
    model.play([text])
    notes_stack["decorator"].freeze()
    try:
        chat.say("Where is the sign?")
        chat.expect_answer(text.replace("*", ""))
        before = chat.answers.locator("strong").bounding_box(), chat.answers.bounding_box()
    finally:
        notes_stack["decorator"].thaw()

    links = chat.answers.get_by_role("link")
    expect(links).to_have_text(["Sheet E1.0", "this page"])
    expect(links.first).to_have_attribute("title", re.compile("Lighting Plan"))
    expect(chat.page.get_by_title("was not found")).to_have_text("Sheet E9.9")
    assert (chat.answers.locator("strong").bounding_box(), chat.answers.bounding_box()) == before


def test_the_app_sets_theme_words_and_cards(chat, model, host):
    model.play([Reply(ADD, Call("deleteNote", {"id": 1}))])
    chat.element.evaluate("""(chat) => {
        chat.className = "themed";
        chat.strings = { title: "Helfer", approve: "Ausführen" };
        chat.cards = {
            addNote: (call) => `Remember: ${call.arguments.text}`,
            deleteNote: () => null,
        };
    }""")
    chat.say("Remind me")
    expect(chat.page.get_by_role("heading", name="Helfer")).to_have_css("color", "rgb(4, 5, 6)")
    approve = chat.button("Ausführen", chat.card("addNote"))
    expect(approve).to_have_css("background-color", "rgb(1, 102, 3)")
    expect(chat.page.get_by_text("Remember: Call the plumber")).to_be_visible()
    expect(chat.page.get_by_text("Due day")).to_be_hidden()
    expect(chat.page.get_by_text("Note number")).to_be_visible()


@pytest.mark.parametrize(("scheme", "width"), [("light", 900), ("dark", 320)])
def test_no_view_has_an_accessibility_fault_or_scrolls_sideways(chat, model, scheme, width):
    chat.page.emulate_media(color_scheme=scheme)
    chat.page.set_viewport_size({"width": width, "height": 2000})

    assert_accessible(chat)
    text = f"# Plan\n\n- a [link](/notes/1)\n- `{'code' * 30}`\n\n| a | b |\n|-|-|\n| 1 | 2 |"
    calls = [Call("getMe"), Call("deleteNote", {"id": 9}), Call("listNotes"), ADD]
    model.play([Reply(text, *calls, Call("addNote", {"text": "long\u200b" * 99}))])
    chat.say("Do it all")
    expect(chat.button("Approve")).to_have_count(5)
    assert_accessible(chat)

    chat.click("Approve", chat.card("getMe"))
    expect(chat.card("getMe")).to_contain_text("Done")
    chat.click("Approve", chat.card("addNote").last)
    expect(chat.card("addNote").last).to_contain_text("Approved, not run yet")
    chat.card("getMe").get_by_text("Done").click()
    chat.click("Say why not", chat.card("listNotes"))
    chat.click("Edit", chat.card("addNote").first)
    assert_accessible(chat)

    chat.click("Approve", chat.card("deleteNote"))
    expect(chat.card("deleteNote")).to_contain_text("Failed")
    expect(chat.card("addNote").last).to_contain_text("Cancelled, not run")
    assert_accessible(chat)

    chat.click("Conversations")
    chat.click("Delete “Do it all”")
    assert_accessible(chat)
