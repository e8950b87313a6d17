"""From the ticket to the model, with a manifest that is searched."""

import json

import pytest

from sayso.testing import Call, Reasoning, Reply
from tests.support.embedded import embedded
from tests.support.stack import MANIFEST, PROJECT, ticket

DELETE = Call("deleteFinding", {"projectId": PROJECT, "findingId": 1})


@pytest.fixture
def manifest(tmp_path):
    added = {"search": True, "assistants": {"reviewer": {"instructions": "Cite the code."}}}
    path = tmp_path / "tools.json"
    path.write_text(json.dumps(json.loads(MANIFEST.read_bytes()) | added))
    return path


async def test_a_tool_is_found_and_called_within_what_the_ticket_permits(bus, manifest):
    listing = {"tool": "listFindings", "arguments": {"projectId": PROJECT}}
    script = [
        Reply(Reasoning("Search."), Call("sayso_find_tools", {"query": "findings"})),
        Reply(Reasoning("Call."), Call("sayso_call", listing), DELETE),
        "There are none.",
    ]
    reader = ticket(tools=["list*", "get*"], assistant="reviewer", name="Ada")
    async with embedded(bus, script, manifest=manifest) as sayso, sayso.tab(ticket=reader) as tab:
        # No field of a frame can widen the ticket.
        wider = {"access": {"tools": ["*"]}, "client": {"tools": ["listFindings", DELETE.name]}}
        await tab.run(await tab.card("Hello", **wider), [])
        assert await tab.answer(1) == "There are none."

        first, _, last = sayso.model.heard
        assert first.system.endswith("Cite the code.")
        assert (first.text, first.facts["user_name"], first.found) == ("Hello", "Ada", {})
        assert first.tools == last.tools == ["sayso_find_tools", "sayso_call"]
        assert list(last.found) == ["listFindings"]
        assert [(result.name, result.status) for result in last.results] == [
            ("listFindings", "ok"),
            ("deleteFinding", "rejected"),
        ]
        assert DELETE.name not in str(tab.frames)


async def test_each_command_is_judged_by_the_latest_ticket(bus):
    async with embedded(bus, [DELETE]) as sayso, sayso.tab() as tab:
        card = await tab.card("Delete it.")
        await tab.ask("renew", "renewed", ticket=ticket(tools=["list*"]))
        reply = await tab.approve(card)
        assert (reply["refusal"]["code"], reply["grant"]) == ("forbidden", None)

        await tab.ask("renew", "renewed", ticket=ticket(assistant="gone"))
        assert (await tab.command("send", text="Hi"))["refusal"]["code"] == "unknown_assistant"
