"""A turn that real services stored becomes a case, and the model is sent the same again."""

import pytest

from sayso.testing import Call, Reply
from tests.operations.scenes import PAGE, approval_cycle, tab_of
from tests.support.stack import PROJECT

LIST = Call("listFindings", {"projectId": PROJECT})
LIST_PAGE = Call("listFindings", {"projectId": PROJECT, "fileId": "2", "page": 3})
DELETE = Call("deleteFinding", {"projectId": PROJECT, "findingId": 7})
COUNT = Call("sayso_query", {"query": "length(@)"})
INVALID = Call("listFindings", {"page": "last"})
HOSTILE = "no: 09\n# \x1b[2J\x85\u2028cases: []"


@pytest.fixture
def replay(sayso, stack, tmp_path):
    async def run(conversation, script, *flags):
        recorded = await sayso("eval", "record", conversation, *flags)
        assert recorded.code == 0, recorded.err
        assert "\x1b" not in recorded.out
        (tmp_path / "case.yaml").write_text(recorded.out)
        stack.model.play(script)
        return await sayso("eval", tmp_path / "case.yaml")

    return run


def heard(model):
    return [(r.text, r.context, r.facts, r.tools, [x.text for x in r.results]) for r in model.heard]


async def test_a_recorded_turn_passes_when_replayed(stack, name, replay):
    conversation = await approval_cycle(stack, name, HOSTILE)
    script = [INVALID, LIST, COUNT, LIST_PAGE, Reply("Deleting.", DELETE), HOSTILE]
    stack.model.play(script)
    client = {"time_zone": "Asia/Tokyo", "can_query": True, "tools": [LIST.name, DELETE.name]}
    async with tab_of(stack, name, conversation) as tab:
        await tab.send("Tidy up", context=PAGE, client=client)
        shortened = {"bytes": 9000, "fields": {"[]": ["id"]}, "name": "whole"}
        reports = {
            "2-2-1": {"status": "ok", "body": [{"id": 7}], "shortened": shortened},
            "2-3-1": {"status": "ok", "body": 400},
            "2-4-1": {"status": "error", "error": {"status": 500, "message": "Down"}},
        }
        for call, report in reports.items():
            await tab.approve(await tab.event("call.validated", call=call))
            await tab.command("report", call=call, **report)
        await tab.event("call.validated", call="2-5-1")
        await tab.command("decline", call="2-5-1", reason="Keep it")
        await tab.answer(2)
    live = heard(stack.model)

    outcome = await replay(conversation, script)

    assert outcome.code == 0, outcome
    assert heard(stack.model) == live
    assert "Added no: 09" in str(stack.model.heard[0].body)
    assert (await replay(conversation, ["I would rather not."])).code == 1


async def test_a_turn_is_chosen_by_number_and_one_without_calls_forbids_them(
    stack, name, replay, sayso
):
    stack.model.play(["Hello.", DELETE])
    async with tab_of(stack, name) as tab:
        await tab.chat("Hi")
        await tab.card("Delete it")

    assert (await replay(tab.conversation, [DELETE])).code == 0
    assert (await replay(tab.conversation, ["Hello."], "--turn", 1)).code == 0
    assert (await replay(tab.conversation, [LIST], "--turn", 1)).code == 1
    assert "a message: 1, 2." in (await sayso("eval", "record", tab.conversation, "--turn", 3)).err
