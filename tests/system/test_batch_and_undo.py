"""A step of fifty writes, and its undo, through the real services."""

import json

from sayso.testing import Call, Reply
from tests.support.embedded import embedded

ARGUMENTS = {
    "type": "object",
    "properties": {"id": {"type": "integer"}, "state": {"enum": ["open", "closed"]}},
}
PREVIEW = {"tool": "get", "arguments": {"id": "id"}, "fields": {"state": "state"}}
TOOLS = [
    {"name": "get", "description": "Gets one.", "risk": "read", "arguments": ARGUMENTS},
    {"name": "edit", "description": "Edits one.", "risk": "write", "arguments": ARGUMENTS}
    | {"preview": PREVIEW, "undo": "restore"},
]


async def run_all(tab, turn, count):
    calls = [f"{turn}-1-{place}" for place in range(1, count + 1)]
    cards = [await tab.event("call.validated", call=call) for call in calls]
    reply = await tab.command("decide", approve=[{"call": call, "revision": 1} for call in calls])
    assert reply["refusal"] is None
    for call in calls:
        assert (await tab.command("claim", call=call, nonce=tab.nonce))["grant"]
        await tab.command("report", call=call, status="ok")
    assert (await tab.event("turn.ended", turn=turn))["outcome"] == "completed"
    return cards


async def test_fifty_writes_are_approved_at_once_and_undone_without_the_model(bus, tmp_path):
    manifest = tmp_path / "tools.json"
    manifest.write_text(json.dumps({"tools": TOOLS}))
    closing = Reply(*(Call("edit", {"id": id, "state": "closed"}) for id in range(50)))
    script = [closing, "Closed.", "They are open again."]
    async with embedded(bus, script, manifest=manifest) as sayso, sayso.tab() as tab:
        cards = await run_all(tab, await tab.send("Close them."), 50)
        assert list(cards[0]["related"]) == ["get"]

        reopening = [
            {"call": card["call"], "arguments": card["arguments"] | {"state": "open"}}
            for card in cards
        ]
        await tab.command("propose", action="undo", calls=reopening)
        undos = await run_all(tab, 2, 50)

        assert [card["undoes"] for card in undos] == [card["call"] for card in cards]
        assert len(sayso.model.heard) == 2
        assert await tab.chat("How do things stand?") == "They are open again."
        assert sayso.model.heard[-1].text == "How do things stand?"
