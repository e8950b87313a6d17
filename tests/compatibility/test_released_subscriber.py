"""The released Python subscriber reads what today's services announce."""

import json
from pathlib import Path

import pytest

from sayso.contracts import subjects
from sayso.contracts.events import PUBLIC_TYPES
from sayso.messaging.bus import connect
from sayso.runtime.settings import BusSettings
from sayso.testing import Call
from tests.compatibility.release import RELEASED_PYTHON, NotesStack
from tests.compatibility.test_stored_formats import holds
from tests.support.observing import eventually, stored
from tests.support.servers import Process
from tests.support.tab import open_tab

pytestmark = pytest.mark.heavy


async def cause_every_kind_of_event(stack):
    async with open_tab(stack.url) as tab:
        await tab.card("milk")
        assert (await tab.command("erase"))["refusal"] is None
    async with open_tab(stack.url) as tab:
        card = await tab.card("milk")
        await tab.command("edit", call=card["call"], revision=1, arguments={"text": ""})
        await tab.event("edit.rejected")
        await tab.command("decline", call=card["call"], reason="Not now.")
        await tab.event("answer.decorated")

        await tab.command("feedback", turn=1, rating="down", note="Too eager.")

        first = await tab.event("call.validated", call=f"{await tab.send('eggs, tea')}-1-1")
        await tab.approve(first, always=True)
        await tab.command("report", call=first["call"], status="unknown")
        await tab.command("report", call=first["call"], status="ok", body={"id": 2})
        await tab.command("stop", turn=2)

        def script(request):
            if not request.tools:
                return "A summary."
            return Call("addNote", {}) if request.starts_turn else "Sorry."

        stack.model.play(script)
        await tab.chat("A message that is long enough for a summary. " * 80)
        await tab.event("answer.decorated", turn=3)


async def test_it_reads_every_kind_of_event(tmp_path):
    with NotesStack(tmp_path, context_budget=1000) as stack:
        await cause_every_kind_of_event(stack)
        async with connect(BusSettings(nats_url=stack.nats.url), "test") as bus:
            messages = await stored(bus, subjects.EVENT_STREAM)
        announced = {event["id"]: event for event in (json.loads(m.payload) for m in messages)}
        assert {event["data"]["type"] for event in announced.values()} == set(PUBLIC_TYPES)

        command = [RELEASED_PYTHON, Path(__file__).with_name("print_events.py")]
        subscriber = Process(command, None, tmp_path / "subscriber.log", stack.env()).start()

        # The release has no class for feedback, so it must pass over that and go on.
        announced = {id: e for id, e in announced.items() if e["data"]["type"] != "feedback.given"}

        def printed():
            assert "Traceback" not in subscriber.log, subscriber.log
            lines = [line for line in subscriber.log.splitlines(True) if line.endswith("}\n")]
            return {event["id"]: event for event in map(json.loads, lines)}

        try:
            await eventually(lambda: printed().keys() >= announced.keys())
        finally:
            subscriber.kill()
    assert all(holds(event, printed()[id]) for id, event in announced.items())
