"""An agent whose clock is wrong neither fails calls nor ends them early."""

import sys
from datetime import datetime

import pytest

from sayso.testing import Call
from tests.support.stack import WITHOUT_DECORATOR, Stack
from tests.support.tab import open_tab

WITH_SKEW = """
import datetime, sys, time_machine
from sayso.cli.main import main
with time_machine.travel(datetime.timedelta(seconds=float(sys.argv.pop(1)))):
    main()
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    # The short verdict timeout makes timers look often, and they must find nothing to end.
    settings = {"verdict_timeout": 10, "result_timeout": 30, "turns_per_minute": 1000}
    with Stack(tmp_path_factory.mktemp("clocks"), services=WITHOUT_DECORATOR, **settings) as stack:
        yield stack


@pytest.mark.parametrize("skew", [-70, 70])
async def test_calls_run_while_one_of_two_agents_has_a_wrong_clock(stack, request, skew):
    stack.model.play([Call("getCurrentUser"), "Done."] * 8)
    skewed = stack.start("chat-agent", program=[sys.executable, "-c", WITH_SKEW, str(skew)])
    request.addfinalizer(skewed.terminate)
    skewed.ready()
    async with open_tab(stack.url) as tab:
        gateway_time = datetime.fromisoformat((await tab.frame("ready"))["time"])
        for turn in range(1, 9):
            card = await tab.card("Who am I?")
            grant = (await tab.approve(card))["grant"]
            assert grant["seconds_left"] > 20
            assert datetime.fromisoformat(grant["deadline"]) > gateway_time
            await tab.command("report", call=card["call"], status="ok")
            assert await tab.answer(turn) == "Done."
        assert {event["status"] for event in tab.seen("call.closed")} == {"ok"}
