"""A link to a URL that only the model vouches for says so, and shows where it leads."""

import pytest
from playwright.sync_api import expect

from sayso.testing import Call, Gate, Reply
from tests.browser.checks import assert_accessible

KNOWN = "https://docs.test/guide"
NOTES = [{"id": 1, "url": "/notes/1", "text": f"Read {KNOWN}, or ask help@docs.test."}]


def answer_after(chat, model, call, reply, message="Go."):
    model.play([call, reply])
    chat.say(message)
    chat.click("Approve")


def checked(chat):
    return chat.answers.locator("a:not([part~=unchecked])")


def notes(chat):
    return chat.answers.locator("[part~=unchecked-note]")


def test_only_the_urls_of_results_and_messages_are_checked(chat, model, host):
    host.replies["GET /api/notes"] = (200, NOTES)
    own = host.url.removeprefix("http://")
    found = (
        f"[a]({host.url}/notes/1) [b]({KNOWN}) [c](https://mine.test) [d](mailto:help@docs.test)"
    )
    made_up = {
        "[Note 9999](/notes/9999)": own,
        "[Note 10](/notes/10)": own,
        f"[The guide]({KNOWN}?q=secret)": "docs.test",
        f"{KNOWN}/secret": "docs.test",
        f"<{KNOWN}#secret>": "docs.test",
        "[docs.test](https://docs.test@other.test/guide)": "other.test",
        "[docs.test](//other.test:8443/guide)": "other.test:8443",
        "https://d\N{CYRILLIC SMALL LETTER O}cs.test/guide": "xn--dcs-sed.test",
        "[Write](mailto:help@docs.test?body=secret)": "help@docs.test",
    }
    text = "\n- ".join([f"{found} and setup.py\n", *made_up])
    answer_after(chat, model, Call("listNotes"), text, "Is it like https://mine.test/?")
    for _ in "before", "after a reload":
        expect(notes(chat)).to_have_text([f"unchecked: {each}" for each in made_up.values()])
        expect(checked(chat)).to_have_text(["a", "b", "c", "d"])
        assert_accessible(chat)
        chat.reload()


@pytest.mark.parametrize("start", ["See ", "See [this](", "See [this][1]\n\n[1]: "])
def test_a_known_url_with_more_to_come_never_shows_as_checked(chat, model, start):
    gate, first = Gate(), start + KNOWN
    rest = "?q=".ljust(len(first) - 1, "x") + (")" if start.endswith("(") else "x")
    model.play([Reply(first + rest, chunks=2, gate=gate)])
    chat.say(f"Read {KNOWN}")
    expect(chat.answers).to_contain_text("See")
    assert chat.answers.locator("a").count() == 0
    gate.release()
    expect(notes(chat)).to_have_text(["unchecked: docs.test"])


def test_the_model_cannot_vouch_for_its_own_url_through_a_result(chat, model, host):
    url = "https://other.test/secret"
    host.replies["POST /api/notes"] = (201, {"text": url})
    answer_after(chat, model, Call("addNote", {"text": url}), f"[Echoed]({url})")
    expect(notes(chat)).to_have_count(1)

    host.replies["GET /api/notes"] = (200, [{"url": f"/notes/{n}"} for n in range(400)])
    built = Call("sayso_query", {"query": "join('', ['https:/', '/other.test', [-1].url])"})
    read = Call("sayso_query", {"query": "[-1].url"})
    text = "[Built](https://other.test/notes/399) [Read](/notes/399)"
    model.play([Call("listNotes"), Reply(built, read), text])
    chat.say("Go.")
    chat.click("Approve")
    expect(checked(chat)).to_have_text(["Read"])
    expect(notes(chat)).to_have_count(2)
    assert model.heard[-1].results[0].body == "https://other.test/notes/399"
