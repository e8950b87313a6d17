"""An answer links the objects of a result, whichever way the result came in."""

import json

import pytest

from sayso.testing import Call
from tests.ag_ui.clients import Thread, approve, of_type
from tests.support.stack import ORIGIN, Stack
from tests.support.tab import open_tab

SECOND = "https://admin.app.test"
RULE = {"objects": "items", "names": ["#{number}"], "url": "{url}", "title": "{title}"}
TOOL = {"name": "listTickets", "description": "Lists.", "risk": "read", "links": [RULE]}
ANSWER = "See #300, #301, #302 and #9999."
LINKED = f"See [#300]({ORIGIN}/t/300), [#301]({SECOND}/t/301), #302 and #9999."


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """With no source of plans."""
    folder = tmp_path_factory.mktemp("objects")
    (manifest := folder / "tools.json").write_text(json.dumps({"tools": [TOOL]}))
    settings = {"allowed_origins": f"{ORIGIN},{SECOND}", "ag_ui_link_timeout": 30}
    with Stack(folder, manifest=manifest, **settings) as stack:
        yield stack


def test_at_ag_ui_the_gateway_reads_the_whole_result(stack):
    stack.model.play([Call("listTickets"), ANSWER])
    urls = [*(f"/t/{n}" for n in range(301)), f"{SECOND}/t/301", "https://other.test/t/302"]
    items = [{"number": n, "url": url} for n, url in enumerate(urls)]
    thread = Thread(stack["gateway"])
    thread.report(thread.run(approve(thread.card())), json.dumps({"items": items}))
    events = thread.run(headers={"Origin": ORIGIN})
    assert of_type(events, "MESSAGES_SNAPSHOT")[-1]["messages"][-1]["content"] == LINKED
    assert "/t/300" not in stack.model.heard[-1].results[0].text


async def test_a_pages_objects_are_held_to_the_apps_origins_and_sent_to_no_browser(stack):
    stack.model.play([Call("listTickets"), ANSWER])
    origins = {300: ORIGIN, 301: SECOND, 302: "https://other.test", 303: ORIGIN}
    objects = [{"names": [f"#{n}"], "url": f"{origin}/t/{n}"} for n, origin in origins.items()]
    async with open_tab(stack.url) as tab:
        card = await tab.card("List them.")
        await tab.approve(card)
        report = {"call": card["call"], "status": "ok", "objects": objects}
        reply = await tab.command("report", **report, omitted_names=["AAAA", "AAAA"])
        assert reply["refusal"]["code"] == "bad_frame"
        await tab.command("report", **report)
        assert (await tab.event("answer.decorated"))["markdown"] == LINKED
        assert not any("objects" in event for event in tab.events)
