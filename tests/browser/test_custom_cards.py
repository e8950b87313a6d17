"""Whatever an app's own card does, the user sees the arguments before they can approve."""

from playwright.sync_api import expect

from sayso.testing import Call, Reply

ADD = Call("addNote", {"text": "Call the plumber", "labels": {"tags": ["b", "a"]}})
ELEMENT = "(props) => Object.assign(document.createElement('p'), props)"
BROKEN = {
    "async": "async () => 'Remember it'",
    "throws": "() => { throw new Error('No'); }",
    "rejects": "() => Promise.reject(new Error('No'))",
    "undefined": "() => {}",
    "object": "() => ({ type: 'div', props: {} })",
    "blank text": "() => ' '",
    "comment": "() => document.createComment('Remember it')",
    "empty fragment": "() => new DocumentFragment()",
    "empty element": f"() => ({ELEMENT})({{ style: 'padding: 1em' }})",
    "hidden element": f"() => ({ELEMENT})({{ hidden: true, textContent: 'Remember it' }})",
    "not a function": "'Remember it'",
}


def set_card(chat, function):
    chat.element.evaluate(f"(chat) => {{ chat.cards = {{ addNote: {function} }}; }}")


def test_a_card_that_shows_nothing_gives_way_to_the_standard_view(chat, model):
    model.play([ADD])
    chat.say("Remind me")
    standard = chat.page.get_by_text("Call the plumber")
    for fault, function in BROKEN.items():
        set_card(chat, "() => 'A card that works'")
        expect(chat.page.get_by_text("A card that works")).to_be_visible()
        expect(standard).to_be_hidden()
        set_card(chat, function)
        expect(standard, fault).to_be_visible()
        expect(chat.page.get_by_text("[object"), fault).to_have_count(0)


def test_a_node_that_is_filled_later_replaces_the_standard_view_then(chat, model):
    model.play([ADD])
    set_card(chat, "() => (window.root = document.createElement('div'))")
    chat.say("Remind me")
    expect(chat.page.get_by_text("Call the plumber")).to_be_visible()
    chat.page.evaluate("root.textContent = 'Remember it'")
    expect(chat.page.get_by_text("Remember it")).to_be_visible()
    expect(chat.page.get_by_text("Call the plumber")).to_be_hidden()


def test_a_card_whose_node_is_taken_for_the_next_still_shows_its_arguments(chat, model):
    model.play([Reply(Call("addNote", {"text": "First"}), Call("addNote", {"text": "Second"}))])
    chat.page.evaluate("window.node = document.createElement('p')")
    set_card(chat, "(call) => Object.assign(node, { textContent: call.arguments.text })")
    chat.say("Remind me")
    expect(chat.button("Approve")).to_have_count(2)
    for text in ("First", "Second"):
        expect(chat.page.get_by_text(text, exact=True)).to_be_visible()


def test_a_card_cannot_change_the_call(chat, model, host):
    model.play([ADD, "Added."])
    set_card(chat, "(call) => call.arguments.labels.tags.sort().join()")
    chat.say("Remind me")
    chat.click("Approve")
    chat.expect_answer("Added.")
    assert [call.body for call in host.calls] == [ADD.arguments]
