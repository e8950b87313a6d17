"""The chat inside someone else's page: keys, drafts, the launcher, copying, words and outages."""

import pytest
from playwright.sync_api import expect

from sayso.testing import Call, Reply
from tests.browser.chat import Chat, echo
from tests.browser.checks import accessibility_faults

HOST_SHORTCUTS = """() => {
    window.heard = [];
    for (const type of ["keydown", "keypress", "keyup"]) {
        document.addEventListener(type, ({ key }) => heard.push(key));
    }
}"""


def test_keys_stay_in_the_chat_but_for_those_that_a_dialog_around_it_needs(chat, model):
    model.play([Call("addNote", {"text": "Valves"})])
    chat.page.evaluate(HOST_SHORTCUTS)
    chat.box.press_sequentially("Move the 3/4 inch valves\n")
    chat.click("Say why not")
    chat.page.keyboard.type("s?")
    chat.page.keyboard.press("Escape")
    expect(chat.button("Approve")).to_be_visible()
    assert chat.page.evaluate("heard") == []
    chat.box.press("Escape")
    chat.box.press("Tab")
    assert chat.page.evaluate("heard") == ["Escape", "Tab"]


@pytest.mark.parametrize("composing", [{"isComposing": True}, {"keyCode": 229}], ids=str)
def test_keys_that_an_input_method_is_using_are_left_to_it(chat, model, composing):
    model.play([Call("addNote", {"text": "Valves"})])
    chat.say("Add it")
    chat.box.fill("にほん")
    chat.box.dispatch_event("keydown", {"key": "Enter", **composing})
    for opener, label in (("Say why not", "Reason"), ("Edit", "Note")):
        chat.click(opener)
        field = chat.card("addNote").get_by_role("textbox", name=label)
        field.dispatch_event("keydown", {"key": "Escape", **composing})
        expect(field).to_be_visible()
        field.press("Escape")
    expect(chat.box).to_have_value("にほん")


def test_each_conversation_keeps_its_own_draft_and_the_next_user_sees_none(chat, model, host):
    model.play(echo)
    chat.talk("apples")
    chat.box.fill("Half\nof it")
    chat.reload()
    expect(chat.box).to_have_value("Half\nof it")

    chat.click("New conversation")
    expect(chat.page.get_by_text("How can I help?")).to_be_visible()
    expect(chat.box).to_have_value("")
    chat.box.fill("Not begun")
    chat.click("Conversations")
    chat.page.get_by_role("navigation").get_by_text("apples").click()
    expect(chat.box).to_have_value("Half\nof it")
    chat.click("New conversation")
    expect(chat.box).to_have_value("Not begun")

    host.user += "-next"
    chat.element.evaluate("(chat) => chat.client.reconnect()")
    expect(chat.box).to_have_value("")
    assert "draft" not in chat.page.evaluate("JSON.stringify(sessionStorage)")


def test_the_launcher_opens_a_panel_that_stays_open_and_shows_a_waiting_card(page, host, model):
    host.config["launcher"] = True
    model.play([Call("getMe")])
    page.goto(host.url)
    expect(page.get_by_role("textbox")).to_be_hidden()
    page.get_by_role("button", name="Open the assistant").click()
    expect(page.get_by_role("textbox", name="Message")).to_be_focused()
    chat = Chat(page, f"{host.url}/notes/1")
    chat.say("Who am I?")
    expect(chat.button("Approve")).to_be_in_viewport()
    assert accessibility_faults(page, "sayso-chat") == []

    chat.click("Conversations")
    page.keyboard.press("Escape")
    expect(chat.box).to_be_focused()
    page.keyboard.press("Escape")
    expect(chat.button("Open the assistant. It waits for your decision")).to_be_focused()
    page.set_viewport_size({"width": 360, "height": 640})
    page.keyboard.press("Enter")
    assert page.get_by_role("dialog").bounding_box() == {
        "x": 0,
        "y": 0,
        "width": 360,
        "height": 640,
    }
    chat.click("Close the assistant")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_an_answer_and_its_code_can_be_copied(chat, model, context):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    answer = "Run **this**:\n\n```sh\nmake <run>\n```"
    model.play([answer])
    chat.say("How?")
    for button, text in (("Copy the answer", answer), ("Copy the code", "make <run>")):
        chat.click(button)
        expect(chat.button(button)).to_have_count(0)
        assert chat.page.evaluate("navigator.clipboard.readText()") == text
    expect(chat.button("Copied").first).to_be_visible()


def test_the_servers_words_are_translated_by_their_code(chat, model):
    chat.element.evaluate("""(chat) => {
        const problems = { filtered: "Gefiltert.", too_large: (said) => `Zu lang: ${said}` };
        chat.strings = { problems };
    }""")
    model.play([Reply("No", stop="filtered")])
    chat.say("Hello")
    expect(chat.log.locator("[part~=problem]")).to_contain_text("Gefiltert.")
    chat.say("a" * 16_001)
    alert = chat.page.get_by_role("alert")
    expect(alert).to_contain_text("Zu lang: A message can be at most")
    chat.box.fill("")
    expect(alert).to_have_count(0)
    chat.say("a" * 16_001)
    expect(alert).to_be_visible()
    chat.click("New conversation")
    expect(alert).to_have_count(0)


def test_other_scripts_are_drawn_as_their_readers_expect(chat, model):
    table = "| שם | Count |\n|-|-|\n| ברז<br>גדול | 12 |\n| `<br>` | a<BR/>b |"
    text = "می\u200cخواهم 12\u00a0kg 1\ufe0f\u20e3"
    answer = f"**库存：**还有十二箱。\n\n> שלום\n>\n> Hello\n\n{table}\n\nOutside <br> a table"
    model.play([Reply(answer, Call("addNote", {"text": text}))])
    chat.say("Show me")
    expect(chat.card("addNote")).to_contain_text("kg")
    expect(chat.card("addNote").locator("mark")).to_have_count(0)
    expect(chat.answers.locator("strong")).to_have_text("库存：")

    def directions(selector):
        found = chat.answers.locator(selector)
        return " ".join(found.evaluate_all("all => all.map((e) => getComputedStyle(e).direction)"))

    assert directions("blockquote, blockquote p") == "rtl rtl ltr"
    assert directions("table, th, tbody tr:first-child td") == "rtl rtl ltr rtl rtl"
    assert chat.answers.locator("td").all_inner_texts() == ["ברז\nגדול", "12", "<br>", "a\nb"]
    expect(chat.answers).to_contain_text("Outside <br> a table")


def test_an_outage_is_not_blamed_on_signing_in_and_says_what_is_queued(chat, model, network):
    model.play([Call("getMe"), "Declined.", "Hello."])
    chat.say("Who am I?")
    expect(chat.button("Decline")).to_be_enabled()
    banner = chat.page.locator("[part~=connection]")
    chat.page.route("**/ticket", lambda route: route.abort())
    with network.cut():
        expect(banner).to_be_visible()
        chat.click("Decline")
        chat.say("Hello")
        expect(banner).to_contain_text(
            "The assistant cannot be reached. The app's server did not answer, or refused. "
            "Still trying. Waiting to be sent: your message, your decision."
        )
    chat.page.unroute("**/ticket")
    chat.click("Reconnect")
    expect(chat.messages).to_have_text(["Who am I?", "Hello"])
    expect(banner).to_have_count(0)
    expect(chat.button("Stop")).to_have_count(0)
    assert chat.element.evaluate("(chat) => chat.matches(':focus-within')")
