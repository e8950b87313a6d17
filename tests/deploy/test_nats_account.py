"""The shipped NATS account lets Sayso work, and keeps each client to its own part."""

import asyncio
import json
import urllib.request
from contextlib import asynccontextmanager

import nats
import pytest
from nats.js.errors import APIError

from sayso.contracts import subjects
from sayso.contracts.commands import Approve, QueuedCommand
from sayso.contracts.events import TurnEnded
from sayso.contracts.people import User
from sayso.subscriber import Subscriber
from sayso.testing import Call, offline_model
from tests.deploy.account import USERS, account_server, password
from tests.support.files import attach, image
from tests.support.servers import wait_until
from tests.support.stack import ISSUER, Stack, ticket
from tests.support.tab import open_tab

pytestmark = pytest.mark.slow

USER = User(issuer=ISSUER, subject="sample-user")
EVENT_CONSUMERS = [each.name for each in subjects.CONSUMERS if each.stream == "SAYSO_EVENTS"]


class LeastPrivilegeStack(Stack):
    def start(self, name):
        return super().start(name, nats_user=name, nats_password=password(name))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with account_server(tmp_path_factory.mktemp("nats")) as server:
        yield server


@pytest.fixture(scope="module")
def stack(server, tmp_path_factory):
    with LeastPrivilegeStack(
        tmp_path_factory.mktemp("stack"),
        nats_url=server.url,
        attachments=True,
        nats_user="operator",
        nats_password=password("operator"),
    ) as stack:
        yield stack


@pytest.fixture
def no_violations(server):
    before = len(server.log)
    yield
    assert "Violation" not in server.log[before:]


@asynccontextmanager
async def signed_in(server, user, **options):
    client = await nats.connect(
        server.url,
        user=user,
        password=password(user),
        inbox_prefix=subjects.inbox_prefix(user),
        **options,
    )
    try:
        yield client
    finally:
        await client.close()


async def allowed(server, user, *, publish=(), subscribe=()):
    """Those of the subjects that the server does not refuse."""
    refusals = []

    async def refused(error):
        refusals.append(str(error))

    async with signed_in(server, user, error_cb=refused) as client:
        for subject in publish:
            await client.publish(subject, b"{}")
        for subject in subscribe:
            await client.subscribe(subject)
        # The first ping can overtake what is still buffered.
        await client.flush()
        await client.flush()
    tried = [*publish, *subscribe]
    return [each for each in tried if not any(f'"{each.lower()}"' in r.lower() for r in refusals)]


def consumers(server):
    """As KEDA reads them."""
    url = f"http://127.0.0.1:{server.monitor_port}/jsz?acc=SAYSO&consumers=true&config=true"
    with urllib.request.urlopen(url) as response:
        (account,) = json.load(response)["account_details"]
    streams = account["stream_detail"]
    return {each["name"]: each for s in streams for each in s.get("consumer_detail", ())}


async def test_a_whole_cycle_needs_nothing_more(stack, server):
    stack.model.play([Call("getCurrentUser"), "You are Ada."])
    async with open_tab(stack.url) as tab:
        card = await tab.card("Who am I?", files=[await attach(tab, "a.png", image())])
        await tab.run(card, {"name": "Ada"})
        assert await tab.answer(card["turn"]) == "You are Ada."
        await tab.event("answer.decorated")
        assert (await tab.ask("list", "conversations"))["conversations"]
        assert (await tab.command("erase"))["refusal"] is None

    def acknowledged():
        workers = {name: c for name, c in consumers(server).items() if name != "agent-deadlines"}
        return not any(c["num_pending"] + c["num_ack_pending"] for c in workers.values())

    wait_until(acknowledged, "every message to be acknowledged")
    assert "Violation" not in server.log


async def test_the_decorator_cannot_approve_a_call(stack, server):
    stack.model.play([Call("getCurrentUser"), "Very well."])
    async with open_tab(stack.url) as tab:
        card = await tab.card("Who am I?")
        address = subjects.Address(USER.owner, tab.conversation)
        as_others = [subjects.command(s, address) for s in ("user", "validator", "agent")]
        assert await allowed(server, "decorator", publish=as_others) == []

        approve = Approve(call=card["call"], revision=card["revision"], nonce=tab.nonce)
        queued = QueuedCommand(id="not-from-the-user", command=approve, user=USER).model_dump_json()
        async with signed_in(server, "decorator") as client:
            await client.jetstream().publish(
                subjects.command("decorator", address), queued.encode()
            )
        wait_until(lambda: "command.forbidden" in stack["chat-agent"].log, "the agent to refuse")

        assert (await tab.command("decline", call=card["call"]))["refusal"] is None
        assert await tab.answer(card["turn"]) == "Very well."
        assert not tab.seen("call.approved")


@pytest.mark.parametrize("user", ["decorator", "proposal-validator", "subscriber"])
async def test_workers_and_subscribers_cannot_touch_conversations(stack, server, user):
    publish = [
        "sayso.log.o.c",
        "sayso.index.o",
        "sayso.commands.user.o.c",
        "sayso.commands.operator.o.c",
        "sayso.events.call.approved.o.c",
        "sayso.live.entry.o.c",
        "sayso.live.delta.o.c",
        "sayso.replies.gateway.1",
        "_INBOX.gateway.1",
        "$JS.API.STREAM.MSG.GET.SAYSO_LOG",
        "$JS.API.STREAM.PURGE.SAYSO_EVENTS",
        "$JS.API.STREAM.DELETE.SAYSO_EVENTS",
        "$JS.API.CONSUMER.CREATE.SAYSO_LOG.mine",
        "$JS.API.CONSUMER.MSG.NEXT.SAYSO_COMMANDS.agent-commands",
    ]
    subscribe = [">", "sayso.log.>", "sayso.live.>", "sayso.replies.>", "sayso.commands.>"]
    assert await allowed(server, user, publish=publish, subscribe=subscribe) == []


@pytest.mark.parametrize("user", [user for user in USERS if user != "operator"])
async def test_a_client_reads_only_its_own_inbox(server, user):
    inboxes = ["_INBOX.>", *(f"_INBOX.{each}.>" for each in USERS)]
    assert await allowed(server, user, subscribe=inboxes) == [f"_INBOX.{user}.>"]


async def test_each_client_sends_commands_only_as_itself(server, stack):
    senders = {
        "chat-agent": "agent",
        "proposal-validator": "validator",
        "decorator": "decorator",
        "gateway": "user",
        "operator": "operator",
    }
    # One token short, so that no stream stores them.
    every = [f"sayso.commands.{sender}.o" for sender in senders.values()]
    found = {user: await allowed(server, user, publish=every) for user in USERS}
    own = {user: [f"sayso.commands.{sender}.o"] for user, sender in senders.items()}
    assert found == own | {"subscriber": []}


@pytest.mark.parametrize("consumer", EVENT_CONSUMERS)
async def test_a_subscriber_cannot_disturb_a_services_consumer(stack, server, consumer):
    verbs = ["CREATE", "DURABLE.CREATE", "DELETE", "MSG.NEXT", "PAUSE", "RESET", "LEADER.STEPDOWN"]
    publish = [
        *(f"$JS.API.CONSUMER.{verb}.SAYSO_EVENTS.{consumer}" for verb in verbs),
        f"$JS.API.CONSUMER.CREATE.SAYSO_EVENTS.{consumer}.sayso.events.turn.ended.o.c",
        "$JS.API.CONSUMER.CREATE.SAYSO_EVENTS",
        f"$JS.ACK.SAYSO_EVENTS.{consumer}.1.1.1.1.0",
        f"$JS.ACK._.account.SAYSO_EVENTS.{consumer}.1.1.1.1.0",
    ]
    assert await allowed(server, "subscriber", publish=publish) == []

    before = consumers(server)[consumer]["config"]
    async with signed_in(server, "subscriber") as client:
        for name in ("name", "durable_name"):
            request = {"stream_name": "SAYSO_EVENTS", "config": before | {"max_ack_pending": 1}}
            request["config"] |= {"name": "mine", "durable_name": "mine", name: consumer}
            reply = await client.request(
                "$JS.API.CONSUMER.CREATE.SAYSO_EVENTS.mine", json.dumps(request).encode(), 10
            )
            assert json.loads(reply.data).get("name") in (None, "mine")
    assert consumers(server)[consumer]["config"] == before


async def test_the_subscriber_library_needs_nothing_more(stack, server, no_violations, monkeypatch):
    monkeypatch.setenv("SAYSO_NATS_URL", server.url)
    monkeypatch.setenv("SAYSO_NATS_USER", "subscriber")
    monkeypatch.setenv("SAYSO_NATS_PASSWORD", password("subscriber"))
    subscriber, heard = Subscriber("audit", backlog=False), asyncio.Queue()

    @subscriber.on(TurnEnded)
    async def hear(event):
        await heard.put(event.data.outcome)

    stack.model.play(["Hello."])
    async with subscriber.running(), open_tab(stack.url) as tab:
        await tab.chat("Hello?")
        assert await asyncio.wait_for(heard.get(), 45) == "completed"
    wait_until(lambda: consumers(server)["subscriber-audit"]["ack_floor"]["consumer_seq"], "an ack")


async def test_the_operators_commands_need_nothing_more(stack, no_violations):
    stack.model.play(["Hello."])
    async with open_tab(stack.url, ticket=ticket("leaver")) as tab:
        await tab.chat("Forget me")
        assert "Forget me" in stack.sayso(
            "events", "tail", "--since", "1h", "--no-follow", "--json"
        )
        stack.sayso("erase", "--user", "leaver", "--yes")
        await tab.event("conversation.erased")
    stack.model.play(offline_model)
    assert "0 failures" in stack.sayso("doctor")


async def test_permissions_do_not_cover_where_the_server_replies(stack, server):
    """A limit of NATS that docs/deploy.md states. If this fails, the statement can go."""
    subject = "sayso.log.nobody.nothing"
    async with signed_in(server, "decorator") as client:
        await client.publish("$JS.API.CONSUMER.INFO.SAYSO_EVENTS.decorator", reply=subject)
        await client.flush()
    async with signed_in(server, "operator") as client, asyncio.timeout(10):
        while True:
            try:
                stored = await client.jetstream().get_last_msg("SAYSO_LOG", subject)
                break
            except APIError:
                await asyncio.sleep(0.05)
    assert json.loads(stored.data)["type"] == "io.nats.jetstream.api.v1.consumer_info_response"
