"""Whatever a model, an API or a user writes stays text."""

from playwright.sync_api import expect

from sayso.testing import Call
from tests.browser.checks import ACTIVE, MARKUP


def test_markdown_makes_no_script_image_or_dangerous_link(chat, model, host):
    lines = [
        MARKUP,
        "[a](javascript:alert(1)) [b](JaVa&#x53;cript:alert(1)) <javascript:alert(1)>",
        "[c](data:text/html,x) [d](data:image/png;base64,AA) [e](file:///x) [f](app:open)",
        "![a chart](/api/leak?data=1) ![g][ref]",
        "[ref]: /api/leak",
        f"```html\n{MARKUP}\n```",
        "| left | right |\n|:-|-:|\n| **1** | [safe](https://docs.test/a) |",
    ]
    model.play(["\n\n".join(lines)])
    chat.say(MARKUP)
    expect(chat.log.get_by_role("link")).to_have_text(["safe"])
    expect(chat.log.get_by_role("link")).to_have_attribute("rel", "noopener noreferrer")
    expect(chat.answers).to_contain_text(MARKUP)
    expect(chat.answers).to_contain_text("a chart")
    expect(chat.log.get_by_role("cell").last).to_have_css("text-align", "right")
    expect(chat.messages).to_have_text(MARKUP)
    expect(chat.element.locator(ACTIVE)).to_have_count(0)
    assert host.calls == []


def test_arguments_and_results_show_all_that_they_hold(chat, model, host):
    arguments = {"text": f"pay\u202e001\u200b{MARKUP}", "labels": {"a\u2066": ["\U000e0041"]}}
    host.replies["POST /api/notes"] = (200, {"echo": MARKUP})
    model.play([Call("addNote", arguments), "Added."])
    chat.say("Add it")
    card = chat.card("addNote")
    expect(card.locator("mark")).to_have_text(["U+202E", "U+200B", "U+2066", "U+E0041"])
    expect(card).to_contain_text(MARKUP)
    chat.click("Approve")
    chat.expect_answer("Added.")
    expect(card.locator("[part=result]")).to_contain_text("<script>")
    expect(chat.element.locator(ACTIVE)).to_have_count(0)
    assert [call.body for call in host.calls] == [arguments]
