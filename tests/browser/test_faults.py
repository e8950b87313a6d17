"""Reloads, second tabs, lost networks and dead servers: nothing is lost, and nothing runs twice."""

import pytest
from playwright.sync_api import expect

from sayso.testing import Call, Gate, Reply
from tests.support.servers import wait_until

ADD = Call("addNote", {"text": "Call the plumber"})
STORY = "One third, two thirds, the ending."
SO_FAR = "One third, two thirds,"


def start_a_held_call(chat, host):
    host.answering.clear()
    chat.say("Remind me")
    chat.click("Approve")
    wait_until(lambda: host.calls, "the API call")
    expect(chat.card("addNote")).to_contain_text("Running…")


def wait_for_a_stored_result(chat):
    stored = "Object.keys(localStorage).some((key) => key.startsWith('sayso:result'))"
    wait_until(lambda: chat.page.evaluate(stored), "the result to be stored")


def test_a_waiting_card_survives_a_reload(chat, model, host):
    model.play([ADD, "Added."])
    chat.say("Remind me")
    expect(chat.card("addNote")).to_be_visible()
    chat.reload()
    expect(chat.card("addNote")).to_contain_text("Call the plumber")
    chat.click("Approve")
    chat.expect_answer("Added.")
    assert len(host.calls) == 1


def test_the_chat_says_that_it_waits_for_a_busy_model(chat, model):
    model.play([Reply(fault="throttle", retry_after=60), "Hello."])
    chat.say("Tell me")
    notice = chat.page.get_by_text("The model is busy.")
    expect(notice).to_be_visible()
    chat.reload()
    expect(notice).to_be_visible()
    chat.say("Never mind")
    chat.expect_answer("Hello.")
    expect(notice).to_have_count(0)


def test_a_half_streamed_answer_survives_a_reload(chat, model):
    gate = Gate()
    model.play([Reply(STORY, chunks=3, gate=gate)])
    chat.say("Tell me")
    expect(chat.answers).to_have_text(SO_FAR)
    chat.reload()
    expect(chat.answers).to_have_text(SO_FAR)
    gate.release()
    chat.expect_answer(STORY)
    assert len(model.heard) == 1


def test_two_tabs_that_approve_at_once_make_one_call(open_chat, model, host, network):
    model.play([ADD, "Added."])
    chats = [open_chat(), open_chat()]
    chats[0].say("Remind me")
    for chat in chats:
        expect(chat.button("Approve")).to_be_visible()
    with network.stalled():
        for chat in chats:
            chat.click("Approve")
    for chat in chats:
        chat.expect_answer("Added.")
        expect(chat.card("addNote")).to_contain_text("Done")
    assert (len(host.calls), len(model.heard)) == (1, 2)


@pytest.mark.parametrize("reload", [False, True], ids=["same page", "next page"])
def test_a_result_that_could_not_be_sent_is_sent_later(chat, model, host, network, reload):
    model.play([ADD, "Added."])
    start_a_held_call(chat, host)
    with network.cut():
        expect(chat.page.get_by_text("Reconnecting…")).to_be_visible()
        host.answering.set()
        wait_for_a_stored_result(chat)
        if reload:
            chat.page.reload()
    chat.expect_answer("Added.")
    assert (model.heard[-1].results[0].body, len(host.calls)) == ({"id": 2}, 1)


def test_a_message_written_offline_is_sent_once(chat, model, network):
    model.play(["Hello."])
    with network.cut():
        chat.say("Anyone there?")
        expect(chat.messages).to_have_text(["Anyone there?"])
        expect(chat.page.get_by_text("The assistant cannot be reached.")).to_be_visible()
    chat.expect_answer("Hello.")
    expect(chat.messages).to_have_text(["Anyone there?"])


def test_a_card_from_a_dead_gateway_is_approved_through_another(
    open_chat, model, host, network, notes_stack
):
    model.play([ADD, "Added."])
    doomed = notes_stack.start("gateway").ready()
    network.ports.insert(0, doomed.port)
    chat = open_chat()
    chat.say("Remind me")
    expect(chat.button("Approve")).to_be_visible()
    doomed.kill()
    chat.click("Approve")
    chat.expect_answer("Added.")
    assert (len(host.calls), len(network.links)) == (1, 2)


def test_an_open_socket_renews_its_ticket(open_chat, host, network):
    host.ticket_options["lifetime"] = 4
    chat = open_chat()

    def renewed():
        chat.page.evaluate("0")  # Lets Playwright deliver the frames.
        return any('"renewed"' in frame for frame in chat.frames)

    wait_until(renewed, "a renewal")
    assert chat.element.evaluate("(chat) => chat.client.state.connection") == "online"


def test_stop_ends_an_answer(chat, model):
    gate = Gate()
    model.play([Reply(STORY, chunks=3, gate=gate), "Still here."])
    chat.say("Tell me")
    expect(chat.answers).to_have_text(SO_FAR)
    chat.click("Stop")
    expect(chat.log).to_contain_text("Stopped")
    gate.release()
    chat.say("Hello?")
    chat.expect_answer("Still here.")
    expect(chat.answers).to_have_text([SO_FAR, "Still here."])


def test_stop_aborts_a_running_call_and_says_that_it_may_have_run(chat, model, host):
    model.play([ADD])
    start_a_held_call(chat, host)
    with chat.page.expect_event("requestfailed"):
        chat.click("Stop")
    expect(chat.card("addNote")).to_contain_text("It may have run.")


def test_a_write_that_gets_no_response_is_unknown_at_once(chat, model):
    model.play([ADD, "It may have been added."])
    chat.page.route("**/api/notes", lambda route: route.abort("connectionreset"))
    chat.say("Remind me")
    chat.click("Approve")
    chat.expect_answer("It may have been added.")
    expect(chat.card("addNote")).to_contain_text("It may have run.")
    assert model.heard[-1].results[0].status == "unknown"


def test_a_failed_turn_can_be_tried_again(chat, model):
    model.play([Reply("No", stop="filtered"), "Hello."])
    chat.say("Hi")
    expect(chat.log).to_contain_text("A content filter stopped this answer.")
    chat.click("Try again")
    chat.expect_answer("Hello.")
    assert model.heard[-1].text == "Hi"


@pytest.mark.parametrize("agent_settings", [{"result_timeout": 6}], ids=["short"])
class TestPastTheResultDeadline:
    def test_a_reload_during_a_call_makes_no_second_write(self, chat, model, host):
        model.play([ADD, "It may have been added."])
        start_a_held_call(chat, host)
        chat.reload()
        chat.expect_answer("It may have been added.")
        expect(chat.card("addNote")).to_contain_text("Outcome unknown")
        assert (model.heard[-1].results[0].status, len(host.calls)) == ("unknown", 1)

    def test_a_late_result_is_shown_as_a_note(self, chat, model, host, network):
        model.play([ADD, "It may have been added."])
        start_a_held_call(chat, host)
        with network.cut():
            host.answering.set()
            wait_for_a_stored_result(chat)
            wait_until(lambda: len(model.heard) == 2, "the deadline")
        chat.element.evaluate("(chat) => chat.client.reconnect()")
        expect(chat.card("addNote")).to_contain_text("Its result came late: it did run.")
        chat.expect_answer("It may have been added.")


@pytest.mark.parametrize("agent_settings", [{"approval_timeout": 6}], ids=["short"])
def test_an_approval_after_expiry_runs_nothing(chat, model, host, network):
    model.play([ADD, "That expired."])
    chat.say("Remind me")
    expect(chat.button("Approve")).to_be_visible()
    with network.stalled():
        wait_until(lambda: len(model.heard) == 2, "the card to expire")
        chat.click("Approve")
    chat.expect_answer("That expired.")
    expect(chat.card("addNote")).to_contain_text("Expired, not run")
    expect(chat.card("addNote")).to_have_attribute("aria-busy", "false")
    assert (model.heard[-1].results[0].status, host.calls) == ("expired", [])
