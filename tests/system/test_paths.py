"""Over the socket, neither a proposal nor an edit reaches another route."""

from pathlib import Path

from sayso.testing import Call
from tests.support.embedded import embedded

MANIFEST = Path(__file__).parents[1] / "browser/forge_app/manifest.json"
BRANCH = {"owner": "o", "repo": "r", "branch": "release/1.0"}
STEERING = BRANCH | {"branch": "old/../.."}


async def test_a_path_is_checked_whoever_wrote_it(bus):
    script = [
        Call("deleteBranch", STEERING),
        "Not deleted.",
        Call("getRepo", {"owner": "../user", "repo": "emails?"}),
        "Not read.",
        Call("deleteBranch", BRANCH),
    ]
    settings = {"manifest": MANIFEST, "auto_approve_reads": True}
    async with embedded(bus, script, **settings) as sayso, sayso.tab() as tab:
        assert await tab.chat("Delete the old branch") == "Not deleted."
        assert await tab.chat("Show the repository") == "Not read."
        assert tab.seen("call.validated") == []

        card = await tab.card("Delete release/1.0")
        await tab.command("edit", call=card["call"], revision=1, arguments=STEERING)
        rejection = await tab.event("edit.rejected")
        assert rejection["reason"].startswith("'branch' goes into a URL's path")

        grant = (await tab.approve(card))["grant"]
        assert grant["arguments"] == BRANCH
        assert grant["definition"]["operation"].endswith("/branches/{branch}")
