"""The shipped NATS account lets Sayso work, and keeps each client to its own part."""

import asyncio
import json
import urllib.request

import pytest

from sayso.contracts import subjects
from sayso.contracts.commands import Approve, QueuedCommand
from sayso.contracts.events import TurnEnded
from sayso.contracts.people import User
from sayso.messaging.streams import StreamSettings, provision
from sayso.subscriber import Subscriber
from sayso.testing import Call, offline_model
from tests.deploy.account import (
    ACCOUNT,
    USERS,
    LeastPrivilegeStack,
    account_server,
    password,
    signed_in,
)
from tests.support.files import attach, image
from tests.support.observing import eventually
from tests.support.servers import wait_until
from tests.support.stack import ISSUER, SERVICES, ticket
from tests.support.tab import open_tab

pytestmark = pytest.mark.slow

USER = User(issuer=ISSUER, subject="sample-user")
EVENT_CONSUMERS = [each.name for each in subjects.CONSUMERS if each.stream == "SAYSO_EVENTS"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with account_server(tmp_path_factory.mktemp("nats")) as server:
        yield server


@pytest.fixture(scope="module")
def stack(server, tmp_path_factory):
    with LeastPrivilegeStack(tmp_path_factory.mktemp("stack"), server, attachments=True) as stack:
        yield stack


@pytest.fixture
def no_violations(server):
    before = len(server.log)
    yield
    assert "Violation" not in server.log[before:]


async def allowed(server, user, *, publish=(), subscribe=()):
    """Those of the subjects that the server does not refuse."""
    refusals, passed = [], []

    async def refused(error):
        refusals.append(error)

    async with signed_in(server, user, error_cb=refused) as client:
        for use, tried in (client.publish, publish), (client.subscribe, subscribe):
            for subject in tried:
                refusals.clear()
                await use(subject)
                # The first ping can overtake what is still buffered.
                await client.flush()
                await client.flush()
                if not refusals:
                    passed.append(subject)
    return passed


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


async def test_a_resent_command_is_found_to_have_left_the_queue(stack, server, no_violations):
    stack.model.play(["Hello."])
    async with signed_in(server, "operator") as operator:
        # The agent keeps this in the queue, for a replica of a later release.
        slow = await operator.jetstream().publish(
            subjects.command("operator", subjects.Address("other", "talk")),
            b'{"id": "slow", "command": {"type": "not_invented_yet"}}',
        )
        async with open_tab(stack.url) as tab, open_tab(stack.url, tab.conversation) as again:
            await tab.chat("Hello.", id="a")
            assert (await again.command("send", id="a", text="Hello."))["refusal"] is None
        await operator.jetstream().delete_msg(subjects.COMMAND_STREAM, slow.seq)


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


@pytest.mark.parametrize("user", SERVICES)
async def test_a_service_reads_only_its_own_inbox(server, user):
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


async def test_a_subscriber_hears_no_other_clients_replies(stack, server):
    stack.model.play(["Hello."])
    async with signed_in(server, "subscriber") as client, open_tab(stack.url) as tab:
        inboxes = await client.subscribe("_INBOX.>")
        await client.jetstream().account_info()
        await tab.chat("Hello?")
        await client.flush()
        assert inboxes.pending_msgs == 1  # The reply to its own request.


async def test_nats_pys_plain_pull_subscribe_works(stack, server, no_violations):
    async with signed_in(server, "subscriber", inbox_prefix="_INBOX") as client:
        js = client.jetstream()
        ended = await js.pull_subscribe("sayso.events.turn.ended.*.*", "subscriber-plain")
        stack.model.play(["Hello.", "Again."])
        async with open_tab(stack.url) as tab:
            await tab.chat("Hello?")
            await tab.chat("Again?")
        for message in await ended.fetch(2, timeout=30):
            assert message.subject.startswith("sayso.events.turn.ended.")
            await message.ack_sync()
        assert (await ended.consumer_info()).ack_floor.consumer_seq == 2
        assert await js.delete_consumer("SAYSO_EVENTS", "subscriber-plain")


async def test_a_push_consumer_delivers_to_a_subscribers_inbox(stack, server, no_violations):
    stack.model.play(["Hello."])
    async with signed_in(server, "subscriber") as client, open_tab(stack.url) as tab:
        subject = f"sayso.events.turn.ended.*.{tab.conversation}"
        ended = await client.jetstream().subscribe(subject, durable="subscriber-pushed")
        await tab.chat("Hello?")
        assert json.loads((await ended.next_msg(30)).data)["data"]["outcome"] == "completed"


NOBODY = subjects.Address("nobody", "nothing")
TARGETS = [
    subjects.log(NOBODY),
    subjects.file("piece", NOBODY),
    subjects.index(NOBODY.owner),
    subjects.command("user", NOBODY),
    subjects.event("turn.started", NOBODY),
    subjects.live("delta", NOBODY),
    subjects.reply("operator.nobody"),
    subjects.signal("halt", NOBODY),
    "$JS.API.STREAM.PURGE.SAYSO_LOG",
    "$JS.API.CONSUMER.DELETE.SAYSO_EVENTS.agent-steps",
    "$JS.API.CONSUMER.MSG.NEXT.SAYSO_EVENTS.agent-steps",
    "$JS.API.CONSUMER.MSG.NEXT.SAYSO_COMMANDS.agent-commands",
]


@pytest.mark.parametrize("user", ["decorator", "proposal-validator", "subscriber"])
async def test_a_reply_address_reaches_nothing_of_saysos(tmp_path, user):
    """A user without permissions listens in Sayso's account, where no service is running."""
    listener = f'users: [\n{{user: listener, password: "{password("listener")}"}}'
    (tmp_path / "nats.conf").write_text(ACCOUNT.read_text().replace("users: [", listener, 1))
    consumer = "mine" if user == "subscriber" else user
    info, pull = (f"$JS.API.CONSUMER.{v}.SAYSO_EVENTS.{consumer}" for v in ("INFO", "MSG.NEXT"))
    with account_server(tmp_path, config=tmp_path / "nats.conf") as server:
        async with signed_in(server, "listener") as inside, signed_in(server, user) as client:
            js = inside.jetstream()
            await provision(js, StreamSettings())
            await js.add_consumer("SAYSO_EVENTS", durable_name="mine")
            for kind in ["call.proposed", "answer.completed"] * (len(TARGETS) + 2):
                await js.publish(subjects.event(kind, subjects.Address("o", "c")), b"{}")
            heard = await inside.subscribe(">")
            await js.account_info()  # NATS has the subscription once it answers this.

            # The replies are JSON, an event, and an empty message, as the API wants for deleting.
            inbox = await client.subscribe(client.new_inbox())
            await client.publish(pull, reply=inbox.subject)
            requests = [info, pull, (await inbox.next_msg(10)).reply]
            requests += ["$JS.API.INFO"] if user == "subscriber" else []
            for request in requests:
                for target in [*TARGETS, inbox.subject]:
                    await client.publish(request, reply=target)
                await inbox.next_msg(10)
            await inside.publish("done")
            seen = set()
            while (subject := (await heard.next_msg(10)).subject) != "done":
                seen.add(subject)

    assert seen >= set(requests)
    assert seen & set(TARGETS) == set()


@pytest.mark.parametrize("request_subject", ["CREATE", "DURABLE.CREATE"])
async def test_a_push_consumer_cannot_deliver_anywhere_else(stack, server, request_subject):
    subject = f"$JS.API.CONSUMER.{request_subject}.SAYSO_EVENTS.pushy"
    async with signed_in(server, "subscriber") as client:
        for target in TARGETS:
            config = {"durable_name": "pushy", "deliver_subject": target}
            request = json.dumps({"stream_name": "SAYSO_EVENTS", "config": config})
            reply = json.loads((await client.request(subject, request.encode(), 10)).data)
            assert "must start with _INBOX.subscriber." in reply["error"]["description"]
    assert "pushy" not in consumers(server)


async def test_a_conversation_goes_on_after_stray_replies(stack, server):
    """The chat-agent's user does here what an earlier account file let any client do."""
    stack.model.play(["Hello.", "Still here."])
    async with open_tab(stack.url) as tab:
        await tab.chat("Hello?")
        await tab.event("answer.decorated")
    log = subjects.log(subjects.Address(USER.owner, tab.conversation))
    async with signed_in(server, "chat-agent") as client:

        async def ends_in(start):
            return (await client.jetstream().get_last_msg("SAYSO_LOG", log)).data.startswith(start)

        await client.publish("$JS.API.INFO", reply=log)
        await eventually(lambda: ends_in(b'{"type":"io.nats'))
        await client.publish(subjects.index("probe"), b"{}", reply=log)
        await eventually(lambda: ends_in(b'{"stream"'))

    async with open_tab(stack.url, tab.conversation) as tab:
        assert await tab.chat("And now?") == "Still here."
    async with open_tab(stack.url, tab.conversation) as tab:
        assert [await tab.answer(turn) for turn in (1, 2)] == ["Hello.", "Still here."]
