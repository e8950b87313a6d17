"""On a phone, nobody can approve without the title and the risk in sight."""

import pytest
from playwright.sync_api import expect

from sayso.testing import Call, Reply
from tests.browser.cards.tracker import delete
from tests.browser.checks import assert_accessible

pytestmark = pytest.mark.slow

LONG = Call("createIssue", {"title": "A very long title indeed. " * 30, "notify": {"team": True}})
# At each scroll position where some of an Approve button shows: do all its title and risk show?
SWEEP = """(card) => {
    const root = card.getRootNode();
    const scroller = root.querySelector(".scroller");
    const edgesInSight = (selector) => {
        const element = card.querySelector(selector);
        const { left, width, top, bottom } = element.getBoundingClientRect();
        const isHit = (y) => element.contains(root.elementFromPoint(left + width / 2, y));
        return [top + 2, bottom - 2].map(isHit);
    };
    const answers = new Set();
    for (let top = 0; top <= scroller.scrollHeight; top += 4) {
        scroller.scrollTop = top;
        if (!edgesInSight("[part~=approve]").includes(true)) continue;
        answers.add(!["[part=card-title]", "[part=risk]"].flatMap(edgesInSight).includes(false));
    }
    return [...answers];
}"""


@pytest.mark.parametrize(("height", "scheme"), [(640, "light"), (380, "dark")])
def test_title_and_risk_are_in_sight_whenever_approve_is(chat, model, tracker, height, scheme):
    tracker.issues[20]["title"] = "Unbroken" * 40
    chat.page.emulate_media(color_scheme=scheme)
    chat.page.set_viewport_size({"width": 360, "height": height})
    model.play([Reply(LONG, *delete(*range(1, 21)), Call("editIssue", {"id": 20, "body": "x"}))])
    chat.say("Do it all")
    expect(chat.button("Approve 20")).to_be_enabled()
    chat.card("createIssue").get_by_role("button", name="more characters").click()
    chat.click("Approve 20")
    cards = chat.page.locator("[part~=card]")
    expect(cards).to_have_count(3)
    assert [card.evaluate(SWEEP) for card in cards.all()] == [[True]] * 3
    assert_accessible(chat)
