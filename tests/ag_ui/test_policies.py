"""Stock clients against a Sayso with short deadlines, automatic approval and no decorator."""

import pytest

from sayso.testing import Call, Reply
from tests.ag_ui.clients import ADD, WHO, Page, Thread, approve, cancel, of_type, text_in
from tests.support.servers import wait_until
from tests.support.stack import PROJECT, WITHOUT_DECORATOR, Stack


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(
        tmp_path_factory.mktemp("ag-ui"),
        services=WITHOUT_DECORATOR,
        auto_approve_reads=True,
        approval_timeout=5,
        ag_ui_link_timeout=0.2,
    ) as stack:
        yield stack


def test_an_expired_card_never_runs_and_the_conversation_goes_on(stack, node):
    def script(request):
        return f"It is {request.results[0].status}." if request.results else ADD

    stack.model.play(script)
    pages = [Page(node, client, stack["gateway"]) for client in ("ag-ui", "copilotkit")]
    cards = [page.run("Add a finding.")[0] for page in pages]
    careless = Thread(stack["gateway"])
    late = careless.card()
    wait_until(lambda: len(stack.model.heard) == 6, "the cards to expire")

    for page, card in zip(pages, cards, strict=True):
        assert page.run(resume=[cancel(card)]) == []
        assert (page.ran, page.said[-1]) == ([], "It is expired.")
    events = careless.run(approve(late))
    assert (of_type(events, "TOOL_CALL_START"), text_in(events)) == ([], "It is expired.")


def test_reads_run_without_a_card_and_a_write_beside_them_waits(stack, node, client):
    listing = Call("listFindings", {"projectId": PROJECT})
    stack.model.play([Reply(WHO, listing), Reply(ADD, WHO), "See sheet E1.0."])
    page = Page(node, client, stack["gateway"])

    [card] = page.run("Look, then add.")
    assert [call["name"] for call in page.ran] == [WHO.name, listing.name, WHO.name]

    page.run(resume=[approve(card)])
    assert [call["name"] for call in page.ran[3:]] == [ADD.name]
    assert page.said[-1] == "See sheet E1.0."
