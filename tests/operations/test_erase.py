import asyncio
import json

from sayso.contracts import subjects
from sayso.contracts.commands import QueuedCommand, Send
from sayso.contracts.people import User
from sayso.event_store.listings import read_index
from tests.operations.scenes import address_of, approval_cycle, frozen, leave_dead_letter, tab_of
from tests.support.observing import stored
from tests.support.stack import ISSUER


async def read_streams(bus):
    """Every message of every stream that the server has, not only of those that we expect."""
    names = [stream.config.name for stream in await bus.js.streams_info()]
    return dict(zip(names, await asyncio.gather(*(stored(bus, n) for n in names)), strict=True))


def streams_with(streams, text):
    return {
        name
        for name, messages in streams.items()
        if any(text.encode() in each.subject.encode() + each.payload for each in messages)
    }


def send(bus, name, conversation, text):
    queued = QueuedCommand(
        id="first", command=Send(text=text), user=User(issuer=ISSUER, subject=name)
    )
    return bus.enqueue("user", address_of(name, conversation), queued)


async def test_no_stream_holds_the_users_text_or_name_afterwards(stack, stack_bus, sayso, name):
    secret, neighbour = f"secret-{name[5:]}", f"neighbour-{name[5:]}"
    conversation = await approval_cycle(stack, name, f"{secret} {name}")
    await approval_cycle(stack, neighbour, conversation=conversation)
    await leave_dead_letter(stack_bus, address_of(name, "only-a-letter"), secret)
    stray = subjects.event("call.noted", address_of(name, "only-an-event"))
    await stack_bus.js.publish(stray, secret.encode())
    stack.model.play(lambda _: "Noted.")

    with frozen(stack["chat-agent"]):
        await send(stack_bus, name, "only-queued", secret)
        assert len(streams_with(await read_streams(stack_bus), secret)) == 5
        unanswered = await sayso("erase", "--user", name, "--wait", 1)
    assert unanswered.code == 1
    assert "not finished" in unanswered.err
    assert (await sayso("erase", "--user", name)).code == 0

    streams = await read_streams(stack_bus)
    assert streams_with(streams, secret) == streams_with(streams, name) == set()
    named_in = {subjects.LOG_STREAM, subjects.EVENT_STREAM, subjects.INDEX_STREAM}
    assert streams_with(streams, neighbour) == named_in
    assert "Nothing is stored" in (await sayso("erase", "--user", name)).out


async def test_conversations_beyond_the_index_are_erased_too(stack, stack_bus, sayso, name):
    """Conversations that the index has dropped, and whose events have aged out."""
    owner = address_of(name, "").owner
    conversations = [await approval_cycle(stack, name) for _ in range(2)]
    await stack_bus.js.purge_stream(subjects.INDEX_STREAM, subject=subjects.index(owner))
    events = subjects.event("*.*", address_of(name, "*"))
    await stack_bus.js.purge_stream(subjects.EVENT_STREAM, subject=events)
    for number in range(40):
        await leave_dead_letter(stack_bus, address_of(name, f"c{number}"), name)
    assert (await read_index(stack_bus, owner))[1].conversations == []

    erased = await sayso("erase", "--user", name)

    assert erased.out == f"Erased 42 conversations of {name} of {ISSUER}.\n"
    assert streams_with(await read_streams(stack_bus), name) == set()
    told = await stored(stack_bus, subjects.EVENT_STREAM, events)
    assert {json.loads(each.payload)["type"] for each in told} == {"sayso.conversation.erased.v1"}
    assert "was erased" in (await sayso("conversations", "show", conversations[0])).out


async def test_what_arrives_after_the_tombstone_is_purged_by_the_next_run(
    stack, stack_bus, sayso, name
):
    async with tab_of(stack, name, await approval_cycle(stack, name)) as tab:
        await sayso("erase", "--user", name)
        await tab.event("conversation.erased")
        assert (await tab.command("send", text="Hello?"))["refusal"]["code"] == "erased"
    address = address_of(name, tab.conversation)
    await leave_dead_letter(stack_bus, address, name)

    assert "Erased 1 conversation " in (await sayso("erase", "--user", name)).out
    assert await stored(stack_bus, subjects.DEAD_STREAM, subjects.dead_letter("*", address)) == []


async def test_the_issuer_is_part_of_who_a_user_is(stack, sayso, name):
    await approval_cycle(stack, name)

    assert "--issuer" in (await sayso("erase", "--user", name, ticket_issuer=None)).err
    assert "Nothing is stored" in (await sayso("erase", "--user", name, "--issuer", "other")).out
    given = await sayso("erase", "--user", name, "--issuer", ISSUER, ticket_issuer=None)
    assert "Erased 1 conversation " in given.out
