"""Editing a call: its inputs, its errors, and what becomes of an edit on a bad link."""

import json
import re

import pytest
from playwright.sync_api import expect

from sayso.testing import Call
from tests.browser.chat import Chat
from tests.browser.checks import assert_accessible
from tests.browser.host import FILES
from tests.support.stack import Stack

pytestmark = pytest.mark.slow

APP = """
import { createClient } from "/sayso.js";

const saveOrder = (order) => fetch("/api/notes", { method: "POST", body: JSON.stringify(order) });
const preview = {
  before: { note: "<b>Old</b> note", customer: 7 },
  names: { customer: { 7: "Ada", 8: "<img src=x> Grace" } },
};
document.querySelector("sayso-chat").client = createClient({
  url: (await (await fetch("/config")).json()).socket,
  ticket: async () => (await fetch("/ticket")).text(),
  tools: { saveOrder },
  previews: { saveOrder: async () => preview },
});
"""
TEXT = {"type": "string"}
LINE = {
    "type": "object",
    "properties": {"product": TEXT, "quantity": {"type": "integer", "minimum": 1}},
    "required": ["product", "quantity"],
}
FIELDS = {
    "orderId": {"title": "Order number", **TEXT, "pattern": "^[A-Za-z0-9_-]{1,64}$"},
    "note": TEXT,
    "customer": {"type": "integer"},
    "speed": {"oneOf": [{"const": 1, "title": "Standard"}, {"const": 2, "title": "Express"}]},
    "extras": {"type": "array", "items": {"enum": ["wrap", "card", "insurance"]}},
    "tags": {"type": "array", "items": TEXT},
    "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
    "deliverAt": {**TEXT, "format": "date-time"},
    "paidAt": {**TEXT, "format": "date-time"},
    "dueOn": {"type": ["string", "null"], "format": "date"},
    "contact": {"type": "object", "properties": {"email": {**TEXT, "format": "email"}}},
    "notify": {"type": "boolean", "default": True},
    "gift": {"type": "boolean", "description": "Leaves the price off the slip."},
    "address": {"type": "object", "properties": {"city": TEXT}},
    "headers": {"type": "object", "additionalProperties": TEXT},
    "anything": {},
}
TOOL = {
    "name": "saveOrder",
    "description": "Save an order.",
    "risk": "write",
    "arguments": {
        "type": "object",
        "properties": FIELDS,
        "required": ["orderId"],
        "$defs": {"Line": LINE},
    },
}
ORDER = {
    "orderId": "A-1",
    "note": "Ring\r\ntwice",
    "customer": 8,
    "speed": 1,
    "extras": ["card"],
    "tags": ["red", "blue"],
    "lines": [{"product": "Tea", "quantity": 2}],
    "deliverAt": "2030-07-01T12:00:00+02:00",
    "paidAt": "2030-01-01T00:00:00.123456Z",
    "dueOn": "2030-08-01",
    "contact": {"email": "ada@example.com"},
}


@pytest.fixture(scope="module")
def notes_stack(tmp_path_factory, host_server):
    folder = tmp_path_factory.mktemp("orders")
    (folder / "app.js").write_text(APP)
    (folder / "tools.json").write_text(json.dumps({"tools": [TOOL]}))
    with (
        pytest.MonkeyPatch.context() as patch,
        Stack(folder, manifest=folder / "tools.json", allowed_origins=host_server.url) as stack,
    ):
        patch.setitem(FILES, "/app.js", folder / "app.js")
        stack.agent_settings = {}
        yield stack


@pytest.fixture
def chat(context, host, model):
    """With the editor open on ORDER, in New York."""
    page = context.new_page()
    zone = {"timezoneId": "America/New_York"}
    context.new_cdp_session(page).send("Emulation.setTimezoneOverride", zone)
    chat = Chat(page, host.url)
    model.play([Call("saveOrder", ORDER), "Saved."])
    chat.say("Save the order")
    chat.click("Edit")
    yield chat
    assert chat.violations == []


def field(chat, label):
    return chat.page.locator("sayso-chat-editor").get_by_label(label, exact=True)


def status(chat):
    return chat.page.locator("sayso-chat-editor").get_by_role("status")


def edits_sent(chat):
    return [frame for frame in chat.frames if '"type":"edit"' in frame]


def approved(chat, host):
    chat.click("Approve")
    chat.expect_answer("Saved.")
    (call,) = host.calls
    return call.body


def test_each_kind_of_value_has_its_input_and_the_untouched_stay_exact(chat, host):
    expect(field(chat, "Order number")).to_be_focused()
    field(chat, "Speed").select_option("Express")
    field(chat, "wrap").check()
    chat.click("Remove Tags 1")
    expect(field(chat, "Tags 1")).to_be_focused()
    chat.click("Add to Tags")
    chat.page.keyboard.type("green")
    chat.click("Add to Lines")
    chat.page.keyboard.type("Jam")
    field(chat, "Quantity").last.fill("3")
    expect(field(chat, "Deliver at")).to_have_value("2030-07-01T06:00")
    field(chat, "Deliver at").fill("2030-07-02T18:30")
    field(chat, "No value: Due on").check()
    chat.click("Leave out: Contact")

    expect(field(chat, "Notify")).to_have_count(0)
    chat.click("Show 5 more fields")
    expect(field(chat, "Notify")).to_be_focused()
    field(chat, "Notify").uncheck()
    field(chat, "Gift").select_option("Yes")
    chat.click("Fill in: Address")
    chat.page.keyboard.type("Oslo")
    chat.click("Fill in: Headers")
    chat.page.keyboard.type("X-Door\n")
    field(chat, "X-Door").fill("back")
    field(chat, "Anything").fill("[1]")
    chat.click("Save")

    assert approved(chat, host) == {k: v for k, v in ORDER.items() if k != "contact"} | {
        "speed": 2,
        "extras": ["card", "wrap"],
        "tags": ["blue", "green"],
        "lines": [*ORDER["lines"], {"product": "Jam", "quantity": 3}],
        "deliverAt": "2030-07-03T00:30:00+02:00",
        "dueOn": None,
        "notify": False,
        "gift": True,
        "address": {"city": "Oslo"},
        "headers": {"X-Door": "back"},
        "anything": [1],
    }


def test_errors_sit_at_their_fields_in_plain_words_and_nothing_is_sent(chat):
    field(chat, "Order number").fill("A/1")
    field(chat, "Customer").fill("9007199254740993")
    field(chat, "Quantity").fill("0")
    field(chat, "Due on").press("Backspace")
    chat.click("Add to Tags")
    chat.click("Save")
    expect(chat.log.get_by_role("alert")).to_have_text(
        [
            "Order number cannot contain “/”.",
            "Customer has too many digits to be sent exactly.",
            "Tags 3 is required.",
            "Quantity must be at least 1.",
            "Due on is not a complete date.",
        ]
    )
    number = field(chat, "Order number")
    expect(number).to_be_focused()
    expect(number).to_have_attribute("aria-invalid", "true")
    expect(number).to_have_accessible_description("Order number cannot contain “/”.")
    expect(field(chat, "Customer")).to_have_value("9007199254740993")
    assert edits_sent(chat) == []

    number.fill("A-2")
    expect(number).not_to_have_attribute("aria-invalid", "true")
    expect(chat.log.get_by_role("alert")).to_have_count(4)


def test_the_servers_refusal_goes_to_its_field(chat):
    field(chat, "Email").fill("ada")
    chat.click("Save")
    words = "Email must be an email address, such as name@example.com."
    expect(field(chat, "Email")).to_have_accessible_description(words)
    expect(field(chat, "Email")).to_be_focused()
    assert edits_sent(chat)


def test_hints_give_the_present_value_and_names_as_text(chat, host):
    expect(field(chat, "Note")).to_have_accessible_description("Now: <b>Old</b> note")
    expect(field(chat, "Customer")).to_have_accessible_description("<img src=x> Grace Now: Ada")
    field(chat, "No value: Note").check()
    chat.click("Save")
    assert approved(chat, host) == ORDER | {"note": ""}


def test_an_edit_that_never_left_the_page_is_withdrawn(chat, host, network):
    with network.cut():
        expect(chat.page.locator("[part~=connection]")).to_be_visible()
        field(chat, "Order number").fill("B-2")
        chat.click("Save")
        chat.click("Cancel")
        expect(chat.button("Approve")).to_be_visible()
    assert approved(chat, host) == ORDER
    assert edits_sent(chat) == []


def test_an_edit_that_was_sent_is_taken_back_before_the_card_returns(chat, host, network):
    with network.stalled():
        field(chat, "Order number").fill("B-2")
        chat.click("Save")
        chat.click("Cancel")
        expect(status(chat)).to_have_text("Taking back your edit…")
        expect(chat.button("Approve")).to_have_count(0)
    assert approved(chat, host) == ORDER
    assert "B-2" in edits_sent(chat)[0]


def test_what_is_typed_while_a_save_is_on_its_way_is_kept(chat, host, network):
    with network.stalled():
        field(chat, "Order number").fill("B-2")
        chat.click("Save")
        field(chat, "Product").fill("Coffee")
    expect(status(chat)).to_contain_text("not saved yet")
    expect(field(chat, "Product")).to_be_focused()
    chat.click("Save")
    lines = [{"product": "Coffee", "quantity": 2}]
    assert approved(chat, host) == ORDER | {"orderId": "B-2", "lines": lines}


def test_typing_outlasts_another_tabs_edit_a_reconnect_and_a_new_element(
    chat, open_chat, host, network
):
    field(chat, "Order number").fill("B-2")
    other = open_chat()
    other.click("Edit")
    field(other, "Order number").fill("C-3")
    field(other, "Customer").fill("7")
    other.click("Save")
    expect(status(chat)).to_contain_text("another tab")
    expect(field(chat, "Customer")).to_have_value("7")

    with network.cut():
        expect(chat.page.locator("[part~=connection]")).to_be_visible()
    chat.wait_until_online()
    expect(field(chat, "Order number")).to_have_value("B-2")

    chat.element.evaluate("""(old) => old.replaceWith(
        Object.assign(document.createElement("sayso-chat"), { client: old.client }))""")
    chat.click("Edit")
    chat.click("Save")
    assert approved(chat, host) == ORDER | {"orderId": "B-2", "customer": 7}


@pytest.mark.parametrize(("scheme", "width"), [("light", 480), ("dark", 360)])
def test_the_form_has_no_accessibility_fault_and_fits(chat, scheme, width):
    chat.page.emulate_media(color_scheme=scheme)
    chat.page.set_viewport_size({"width": width, "height": 2000})
    chat.page.get_by_role("button", name=re.compile("more fields")).click()
    chat.click("Fill in: Headers")
    field(chat, "Quantity").fill("0")
    chat.click("Save")
    expect(chat.log.get_by_role("alert")).to_be_visible()
    assert_accessible(chat)
