"""A large result stays in the browser, where the model queries it, under a strict CSP."""

import json

import pytest
from playwright.sync_api import expect

from sayso.testing import Call
from tests.browser.chat import Chat
from tests.support.servers import wait_until

NOTES = [{"id": n, "text": f"Note {n} " * 9, "due": f"2030-01-{n % 28 + 1:02}"} for n in range(280)]
DUE = "length([?due>='2030-01-07' && due<'2030-01-14'])"
COUNT_STORED = """async () => {
  const settled = (request) => new Promise((resolve) => (request.onsuccess = resolve));
  const { result: database } = (await settled(indexedDB.open("sayso:results:v1"))).target;
  const counted = await settled(database.transaction("results").objectStore("results").count());
  database.close();
  return counted.target.result;
}"""


def script(request):
    """Runs the query that the user types, and answers with what comes back."""
    if request.starts_turn:
        is_query = not request.text.isidentifier()
        return Call("sayso_query", {"query": request.text}) if is_query else Call(request.text)
    [result] = request.results
    if result.name != "sayso_query":
        return "Fetched."
    return f"Got {json.dumps(result.body)}" if result.status == "ok" else result.text


@pytest.fixture(autouse=True)
def many_notes(host, model):
    host.replies["GET /api/notes"] = (200, NOTES)
    model.play(script)


def fetch(chat, tool="listNotes"):
    chat.say(tool)
    chat.click("Approve")
    chat.expect_answer("Fetched.")


def expect_stored(chat, count):
    wait_until(lambda: chat.page.evaluate(COUNT_STORED) == count, f"{count} stored results")


def test_a_query_needs_no_click_and_no_second_request_even_after_a_page_load(
    open_chat, host, notes_stack
):
    host.config["bundle"] = f"{notes_stack['gateway'].http_url}/sayso.js"
    chat, loaded = open_chat(), []
    chat.page.on("request", lambda request: loaded.append(request.url))
    fetch(chat)
    chat.reload()
    assert not any("sayso-query.js" in url for url in loaded)
    chat.say(DUE)
    chat.expect_answer("Got 70")

    expect(chat.log).to_contain_text("Look through a long result")
    expect(chat.log).not_to_contain_text("sayso_query")
    assert host.routes == ["GET /api/notes"]
    assert not any("Note 279" in frame for frame in chat.frames)


def test_no_query_reaches_a_field_that_the_projection_drops(chat, host, model):
    host.replies["GET /api/me"] = (
        200,
        [{"name": f"User {n}", "pin": "hidden"} for n in range(500)],
    )
    fetch(chat, "getMe")
    chat.say("[length(@), length([].pin), length([].*[]), contains(to_string(@), 'hid')]")
    chat.expect_answer("Got [500, 0, 500, false]")
    assert "hidden" not in json.dumps([model.requests, chat.frames])


def test_the_browser_that_has_the_result_answers_and_another_says_that_it_is_gone(
    browser, chat, host
):
    fetch(chat)
    host.config["conversation"] = chat.element.evaluate("chat => chat.client.state.conversation")
    with browser.new_context() as elsewhere:
        other = Chat(elsewhere.new_page(), host.url)
        other.say(DUE)
        other.expect_answer("Got 70")
        chat.page.close()
        other.say(DUE)
        expect(other.answers.last).to_contain_text("call that tool again")


def test_erasing_a_conversation_from_another_tab_deletes_its_results(open_chat):
    chat = open_chat()
    fetch(chat)
    expect_stored(chat, 1)
    other = open_chat()
    chat.page.close()
    other.click("New conversation")
    other.click("Conversations")
    other.click("Delete “listNotes”")
    other.click("Delete")
    expect_stored(other, 0)


def test_the_next_user_of_the_browser_inherits_no_result(chat, host):
    fetch(chat)
    expect_stored(chat, 1)
    host.user = "the-next-user"
    chat.reload()
    expect_stored(chat, 0)


def test_where_storage_is_blocked_a_result_lasts_as_long_as_the_page(context, open_chat):
    context.add_init_script(
        "indexedDB.open = () => { throw new DOMException('', 'SecurityError') }"
    )
    chat = open_chat()
    fetch(chat)
    chat.say(DUE)
    chat.expect_answer("Got 70")
    chat.reload()
    chat.say(DUE)
    expect(chat.answers.last).to_contain_text("call that tool again")
