"""The manual's lines for Vue and Svelte, built with each one's compiler and used in Chromium."""

import subprocess

import pytest
from playwright.sync_api import expect

from sayso.testing import Call
from tests.browser.host import WEB


@pytest.mark.parametrize("framework", ["vue", "svelte"])
def test_a_call_is_approved_and_the_app_hears_of_it(framework, context, open_chat, host, model):
    build = ["node", "scripts/frameworks.js", framework, host.config["socket"]]
    app = subprocess.check_output(build, cwd=WEB)
    context.route(
        "**/app.js", lambda route: route.fulfill(body=app, content_type="text/javascript")
    )
    model.play([Call("addNote", {"text": "Water"}), "Added."])
    chat = open_chat()
    chat.say("Add it")
    chat.click("Approve")
    chat.expect_answer("Added.")
    assert [call.body for call in host.calls] == [{"text": "Water"}]
    expect(chat.page).to_have_title("Refreshed")
