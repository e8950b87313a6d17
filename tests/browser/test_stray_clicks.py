"""A click or a key that was meant for something else decides nothing."""

from playwright.sync_api import expect

from sayso.testing import Call, Reply

ADD = Call("addNote", {"text": "Call the plumber"})
DELETE = Call("deleteNote", {"id": 1})

# A real second click, sent from here, would come too late on a busy machine. This one is timed by
# the page: it follows the button's appearance or move, wherever that has put the button.
CLICK_WHEN_IT_ARRIVES = """(chat, [selector, delay]) => {
    const find = () => [...chat.shadowRoot.querySelectorAll(selector)].at(-1);
    const place = () => find()?.offsetWidth ? find().getBoundingClientRect().y : undefined;
    const before = place();
    const click = () => {
        const button = find();
        window.stray = { disabled: button.ariaDisabled };
        button.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
    };
    const watch = () => {
        if (place() === undefined || place() === before) requestAnimationFrame(watch);
        else setTimeout(click, delay);
    };
    watch();
}"""


def click_when_it_arrives(chat, selector, delay_ms=0):
    chat.element.evaluate(CLICK_WHEN_IT_ARRIVES, [selector, delay_ms])


def expect_it_was_ignored(chat, earlier=()):
    stray = chat.page.evaluate("""async () => {
        while (!window.stray) await new Promise(requestAnimationFrame);
        return window.stray;
    }""")
    assert (stray, chat.decisions()) == ({"disabled": "true"}, list(earlier))


def test_a_second_tap_on_save_does_not_approve(chat, model, host):
    model.play([DELETE, "Deleted."])
    chat.say("Delete a note")
    chat.click("Edit")
    click_when_it_arrives(chat, "[part~=approve]", delay_ms=400)
    chat.click("Save")
    expect_it_was_ignored(chat)

    chat.click("Approve")
    chat.expect_answer("Deleted.")
    assert host.routes == ["DELETE /api/notes/1"]


def test_a_double_click_on_cancel_does_not_decline(chat, model):
    model.play([DELETE])
    chat.say("Delete a note")
    chat.click("Edit")
    cancel = chat.button("Cancel").bounding_box()
    # Decline takes the place of this end of Cancel.
    chat.button("Cancel").dblclick(position={"x": cancel["width"] - 4, "y": 10})
    expect(chat.button("Approve")).to_be_enabled()
    assert chat.decisions() == []


def test_a_second_click_on_a_row_of_the_list_does_not_reach_a_card(chat, model):
    model.play([DELETE])
    chat.say("Delete a note")
    expect(chat.button("Approve")).to_be_enabled()
    chat.click("Conversations")
    click_when_it_arrives(chat, "[part~=decline]")
    chat.page.get_by_role("navigation").locator("bdi").click()
    expect_it_was_ignored(chat)


def test_a_second_click_on_the_bin_does_not_delete_the_conversation(chat, model):
    model.play(["Hello."])
    chat.say("Hi")
    chat.expect_answer("Hello.")
    chat.click("Conversations")
    click_when_it_arrives(chat, ".erasing .primary")
    chat.click("Delete “Hi”")
    expect_it_was_ignored(chat)


def test_a_card_that_slides_up_is_not_approved(chat, model):
    model.play([Reply(ADD, DELETE)])
    chat.page.set_viewport_size({"width": 600, "height": 1000})
    chat.say("Tidy up")
    expect(chat.button("Approve", chat.card("addNote"))).to_be_enabled()
    expect(chat.button("Approve", chat.card("deleteNote"))).to_be_enabled()
    click_when_it_arrives(chat, "[part~=approve]")
    chat.click("Decline", chat.card("addNote"))
    expect_it_was_ignored(chat, earlier=["decline"])


def test_enter_that_is_held_does_not_decline(chat, model):
    model.play([DELETE])
    chat.say("Delete a note")
    chat.button("Say why not").focus()
    chat.page.keyboard.down("Enter")
    expect(chat.page.get_by_label("Reason")).to_be_focused()
    expect(chat.button("Decline")).to_be_enabled()
    chat.page.keyboard.down("Enter")
    assert chat.decisions() == []


def test_a_button_that_moves_keeps_the_focus_and_its_keys(chat, model, host):
    model.play([Reply(Call("getMe"), ADD), "Added."])
    chat.say("Remind me")
    approve = chat.button("Approve", chat.card("addNote"))
    expect(approve).to_be_enabled()
    chat.button("Decline", chat.card("addNote")).press("Shift+Tab")
    chat.button("Decline", chat.card("getMe")).evaluate("""(button) => {
        const { client, call } = button.closest("sayso-chat-card");
        return client.decline(call);
    }""")
    expect(chat.card("getMe")).to_contain_text("Declined")
    assert approve.get_attribute("aria-disabled") is None
    chat.page.keyboard.press("Space")
    chat.expect_answer("Added.")


def test_a_key_does_not_approve_what_another_tab_has_just_edited(chat, model):
    model.play([ADD])
    chat.say("Remind me")
    expect(chat.button("Approve")).to_be_enabled()
    chat.button("Decline").press("Shift+Tab")
    chat.button("Approve").evaluate("""async (button) => {
        const { client, call } = button.closest("sayso-chat-card");
        await client.edit(call, { text: "Something else" });
        await new Promise(requestAnimationFrame);
        window.stray = { disabled: button.ariaDisabled };
        button.click();
    }""")
    expect_it_was_ignored(chat)
    expect(chat.button("Approve")).to_be_focused()


def test_the_users_own_scrolling_disables_nothing(chat, model):
    model.play([Reply("A long answer. " * 200, ADD)])
    chat.page.set_viewport_size({"width": 400, "height": 500})
    chat.say("Remind me")
    expect(chat.button("Approve")).to_be_enabled()
    chat.button("Approve").hover()
    chat.page.mouse.wheel(0, -60)
    expect(chat.button("Jump to the latest")).to_be_visible()
    assert chat.button("Approve").get_attribute("aria-disabled") is None
