"""NATS is restored from an earlier copy of its store while a tab is open."""

import pytest
from playwright.sync_api import expect

from sayso.testing import Call, Reply
from tests.browser.host import APP
from tests.support.stack import WITHOUT_DECORATOR, Stack
from tests.support.store_copy import StoreCopy


@pytest.fixture(scope="module")
def notes_stack(tmp_path_factory, host_server):
    """A stack of its own, since the shared one must not lose its store."""
    with Stack(
        tmp_path_factory.mktemp("restores"),
        services=WITHOUT_DECORATOR,
        manifest=APP / "manifest.json",
        allowed_origins=host_server.url,
    ) as stack:
        stack.agent_settings = {}
        yield stack


@pytest.fixture
def backup(notes_stack):
    return StoreCopy(notes_stack)


def add_a_note(request):
    if request.results:
        return Reply("Noted.")
    return Reply(Call("addNote", {"text": request.text}))


def test_the_tab_resets_and_pays_only_what_its_card_shows(chat, model, host, backup):
    model.play(add_a_note)
    backup.take()
    chat.say("pay A")
    card = chat.card("addNote")
    expect(card).to_contain_text("pay A")
    chat.click("Edit")
    card.get_by_label("Note").fill("pay A twice")

    backup.restore()
    chat.say("pay B")
    expect(card.get_by_role("definition")).to_have_text(["pay B"])
    expect(chat.messages).to_have_text(["pay B"])
    assert host.calls == []
    chat.click("Approve")
    chat.expect_answer("Noted.")
    assert [call.body for call in host.calls] == [{"text": "pay B"}]


def test_an_approval_made_offline_does_not_land_on_the_call_that_took_its_id(
    open_chat, model, host, network, notes_stack, backup
):
    model.play(add_a_note)
    stale = open_chat()
    backup.take()
    stale.say("pay A")
    expect(stale.button("Approve")).to_be_enabled()
    with network.cut():
        expect(stale.page.locator("[part~=connection]")).to_be_visible()
        stale.click("Approve")
        backup.restore()
        host.config["socket"] = notes_stack.url
        host.config["conversation"] = stale.element.evaluate("(e) => e.client.state.conversation")
        other = open_chat()
        other.say("pay B")
        expect(other.card("addNote")).to_contain_text("pay B")
    stale.element.evaluate("(chat) => chat.client.reconnect()")
    expect(stale.card("addNote")).to_contain_text("pay B")
    stale.click("Decline")
    stale.expect_answer("Noted.")
    assert host.calls == []


def test_a_call_that_ran_before_the_restore_does_not_run_again(chat, model, host, backup):
    model.play(add_a_note)
    chat.say("pay A")
    expect(chat.button("Approve")).to_be_enabled()
    backup.take()
    chat.click("Approve")
    chat.expect_answer("Noted.")

    backup.restore()
    chat.click("Approve")
    chat.expect_answer("Noted.")
    assert (len(host.calls), model.heard[-1].results[0].body) == (1, {"id": 2})
