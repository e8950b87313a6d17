"""An upgrade replaces one process at a time, and leaves the NATS account as it was."""

import asyncio
import json

import pytest

from sayso.contracts import subjects
from sayso.messaging.bus import connect
from sayso.runtime.settings import BusSettings
from tests.compatibility.release import RELEASE, RELEASED_SAYSO, NotesStack
from tests.deploy.account import account_server, credentials
from tests.support.observing import stored
from tests.support.stack import SERVICES, ticket
from tests.support.tab import open_tab

pytestmark = pytest.mark.heavy


async def cycle(asking, approving, note, **fields):
    card = await asking.card(note)
    approval = await approving.approve(card, **fields)
    assert approval["grant"]["arguments"] == {"text": note}, approval
    await approving.command("report", call=card["call"], status="ok")
    for tab in (asking, approving):
        assert await tab.answer(card["turn"]) == "ok"
        await tab.event("answer.decorated", turn=card["turn"])


async def test_released_and_current_services_share_conversations(tmp_path):
    with NotesStack(tmp_path, RELEASED_SAYSO) as stack:
        released = [stack[name] for name in SERVICES]
        stack.upgrade(*SERVICES)
        old_url, new_url = (gateway.ws_url for gateway in stack.replicas["gateway"])

        async def converse(user):
            async with (
                open_tab(old_url, "shared", ticket=ticket(user)) as old,
                open_tab(new_url, "shared", ticket=ticket(user)) as new,
            ):
                # Either page can reach either gateway, and today's page says what it showed.
                for asking, approving in [(old, new), (new, old)]:
                    await cycle(asking, approving, "milk")
                    shown = {"tool": "addNote", "arguments": {"text": "eggs"}}
                    await cycle(asking, approving, "eggs", shown=shown, queue=True)
                assert [e["type"] for e in old.events] == [e["type"] for e in new.events]
                return await new.card("tea")

        users = [f"user-{number}" for number in range(6)]
        cards = await asyncio.gather(*map(converse, users))
        for agent in stack.replicas["chat-agent"]:
            assert "call.closed" in agent.log, "One of the agents did all the work."

        stack.stop(*released)
        for user, card in zip(users, cards, strict=True):
            async with open_tab(new_url, "shared", ticket=ticket(user)) as tab:
                await tab.run(card, None)
                assert await tab.answer(card["turn"]) == "ok"
        assert stack.model.refusals == []


async def test_the_release_goes_on_with_a_conversation_that_has_feedback(tmp_path):
    """As after a rollback, and for whichever released process gets the next command."""
    with NotesStack(tmp_path) as stack:
        async with open_tab(stack.url) as tab:
            await cycle(tab, tab, "milk")
            card = await tab.card("tea")
            assert (await tab.command("feedback", turn=1, rating="up"))["refusal"] is None
        stack.stop(*(stack[name] for name in SERVICES))
        stack.program = RELEASED_SAYSO
        for service in [stack.start(name) for name in SERVICES]:
            service.ready()

        async with open_tab(stack.url, tab.conversation) as tab:
            await tab.run(card, None)
            assert await tab.answer(2) == "ok"
            await cycle(tab, tab, "eggs")
        async with connect(BusSettings(nats_url=stack.nats.url), "test") as bus:
            announced = [json.loads(m.payload) for m in await stored(bus, subjects.EVENT_STREAM)]
            assert await stored(bus, subjects.DEAD_STREAM) == []
    positions = sorted(event["position"] for event in announced)
    assert positions == list(range(1, len(positions) + 1))


class SignedInStack(NotesStack):
    def start(self, name):
        return super().start(name, **credentials(name))


async def test_the_released_nats_account_is_enough_for_todays_services(tmp_path):
    account = RELEASE / "deploy/helm/sayso/files/nats-account.conf"
    server = account_server(tmp_path / "nats", config=account)
    operator = credentials("operator")
    with server, SignedInStack(tmp_path, nats_url=server.url, **operator) as stack:
        async with open_tab(stack.url) as tab:
            await cycle(tab, tab, "milk")
            assert (await tab.ask("list", "conversations"))["conversations"]
            assert (await tab.command("feedback", turn=1, rating="up"))["refusal"] is None
            assert (await tab.command("erase"))["refusal"] is None
        assert json.loads(stack.sayso("usage", "--json"))["total"]["calls"] == 2
        assert "count of tokens" in stack.sayso("erase", "--user", "sample-user")
        assert [name for name in SERVICES if not stack[name].is_ready()] == []
