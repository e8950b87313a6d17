"""A tool that moves the page with a full load, and what a page tells of its user."""

from playwright.sync_api import expect

from sayso.testing import Call
from tests.browser.chat import Chat


def test_a_move_needs_no_click_and_its_result_outlives_the_page(chat, model):
    model.play([Call("openNote", {"id": 1}), "Here it is."])
    chat.say("Open note 1")
    chat.page.wait_for_url("**/notes/1")
    chat.expect_answer("Here it is.")
    assert model.heard[-1].results[0].body == {"opened": 1}
    expect(chat.card("openNote")).to_contain_text("Approved automatically")


def test_the_model_is_told_the_browsers_time_zone_and_locale(browser, host, model):
    model.play(["Bonjour."])
    with browser.new_context(timezone_id="Asia/Tokyo", locale="fr-FR") as context:
        chat = Chat(context.new_page(), host.url)
        chat.say("Salut")
        chat.expect_answer("Bonjour.")
    facts = model.heard[0].facts
    assert (facts["time_zone"], facts["now"][-6:]) == ("Asia/Tokyo", "+09:00")
    assert facts["locale"] == "fr-FR"
