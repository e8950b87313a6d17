"""Who gets in, what they can reach, and the limits."""

import asyncio
import json
import random
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from sayso.contracts import subjects
from sayso.contracts.frames import Close, Delta
from sayso.contracts.limits import FRAME_BYTES, MESSAGE_CHARACTERS
from sayso.gateway import channel, wire
from sayso.gateway.metrics import SOCKETS
from sayso.testing import Call
from tests.support.embedded import USER, address_of, embedded
from tests.support.observing import eventually
from tests.support.stack import ORIGIN, ticket


@pytest.fixture
async def sayso(bus):
    async with embedded(bus, lambda _: "Hello.") as sayso:
        yield sayso


async def close_code(socket):
    async with asyncio.timeout(30):
        with suppress(ConnectionClosed):
            async for _ in socket:
                pass
    return socket.close_code


async def refusal(url, first_frame, **options):
    async with connect(url, proxy=None, **options) as socket:
        with suppress(ConnectionClosed):
            await socket.send(first_frame)
        return await close_code(socket)


def hello(**changes):
    return json.dumps({"type": "hello", "ticket": ticket(), "conversation": "c", **changes})


async def test_each_bad_start_has_its_close_code(sayso):
    assert await refusal(sayso.url, hello(), origin="https://evil.test") == Close.BAD_ORIGIN
    assert await refusal(sayso.url, hello(), origin="null") == Close.BAD_ORIGIN
    assert await refusal(sayso.url, hello(ticket="x"), origin=ORIGIN) == Close.BAD_TICKET
    assert await refusal(sayso.url, hello(conversation="a.>")) == Close.BAD_FRAME
    assert await refusal(sayso.url, '{"type":"ping"}') == Close.BAD_FRAME
    assert await refusal(sayso.url, hello().encode()) == Close.BAD_FRAME
    assert await refusal(sayso.url, "x" * (FRAME_BYTES + 1)) == 1009


async def test_a_silent_socket_is_closed(bus):
    async with embedded(bus, hello_timeout=0.1) as sayso, connect(sayso.url, proxy=None) as socket:
        assert await close_code(socket) == Close.NO_HELLO


async def test_an_open_socket_must_renew_its_ticket_as_the_same_user(sayso):
    async with (
        sayso.tab(ticket=ticket(lifetime=3)) as renewing,
        sayso.tab(ticket=ticket(lifetime=4)) as lapsing,
    ):
        await renewing.ask("renew", "renewed", ticket=ticket())
        assert await close_code(lapsing.socket) == Close.BAD_TICKET
        await renewing.ask("ping", "pong")
        await renewing.write("renew", ticket=ticket("someone-else"))
        assert await close_code(renewing.socket) == Close.BAD_TICKET


async def test_a_user_reaches_only_their_own_conversations(bus):
    async with embedded(bus, [Call("getCurrentUser")]) as sayso, sayso.tab("c") as owner:
        card = await owner.card("A private matter.")
        async with sayso.tab("c", ticket=ticket("someone-else")) as other:
            assert (await other.approve(card))["refusal"]["code"] == "not_open"
            assert (await other.ask("list", "conversations"))["conversations"] == []
            error = await other.ask("load_older", "error", before=owner.cursor)
            assert error["problem"]["code"] == "bad_cursor"
            await other.command("erase")
        assert "private" not in str(other.frames)
        assert (await owner.approve(card))["grant"]


async def test_a_page_can_name_only_the_projects_in_its_ticket(sayso):
    async with sayso.tab() as tab:
        reply = await tab.command("send", text="Hello.", context={"project": "another"})
        assert reply["refusal"]["code"] == "forbidden"
    assert sayso.model.requests == []


async def test_a_command_past_a_limit_is_refused_and_the_socket_stays_open(sayso):
    deep = json.loads("[" * 33 + "]" * 33)
    async with sayso.tab() as tab:
        long = await tab.command("send", text="x" * (MESSAGE_CHARACTERS + 1))
        assert "at most 16000 characters" in long["refusal"]["message"]
        assert (await tab.command("send", text=" \n"))["refusal"]["code"] == "bad_frame"
        assert (await tab.command("accept", call="1-1-1"))["refusal"]["code"] == "bad_frame"
        nested = await tab.command("report", call="1-1-1", status="ok", body=deep)
        assert nested["refusal"]["code"] == "too_deep"
        assert await tab.chat("Hello.") == "Hello."


async def test_quotas_are_per_user_and_survive_a_reconnect(bus):
    limits = {"turns_per_minute": 1, "sockets_per_user": 1, "frames_per_minute": 20}
    async with embedded(bus, lambda _: "Hello.", **limits) as sayso:
        async with sayso.tab() as tab:
            for _ in range(2):
                assert (await tab.command("send", id="same", text="One."))["refusal"] is None
            assert await refusal(sayso.url, hello()) == Close.TOO_MANY
        await eventually(no_sockets)
        async with sayso.tab() as tab, sayso.tab(ticket=ticket("someone-else")) as other:
            assert (await tab.command("send", text="Two."))["refusal"]["code"] == "rate_limited"
            with suppress(ConnectionClosed):
                for _ in range(60):
                    await tab.write("ping")
            assert await close_code(tab.socket) == Close.TOO_MANY
            assert await other.chat("One.") == "Hello."


async def no_sockets():
    return SOCKETS.collect()[0].samples[0].value == 0


async def test_a_reader_that_stops_is_dropped_and_catches_up(sayso, monkeypatch):
    monkeypatch.setattr(wire, "_SEND_SECONDS", 0.5)
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", urlsplit(sayso.url).port))
    async with sayso.tab(sock=narrow) as slow:
        await slow.chat("One.")
        slow.socket.transport.pause_reading()
        delta = Delta(turn=1, step=1, attempt=1, offset=0, text="x" * 200_000).model_dump_json()

        async def flooded_out():
            await sayso.bus.nats.publish(subjects.live("delta", address_of(slow)), delta.encode())
            return await no_sockets()

        await eventually(flooded_out)
        slow.socket.transport.abort()
    async with sayso.tab(slow.conversation) as other:
        await other.chat("Two.")
    async with sayso.tab(slow.conversation, cursor=slow.cursor) as back:
        assert slow.events + back.events == other.events


async def test_a_channel_that_is_not_read_holds_a_bounded_backlog_and_loses_no_event(sayso):
    unread = channel.Channel(sayso.bus, USER, "c", "unused.0")
    live = subjects.live("*", unread.address)
    subscription = await sayso.bus.nats.subscribe(live, cb=unread.take_live)
    async with sayso.tab("c") as tab:
        await tab.chat("One.")
    delta = Delta(turn=1, step=1, attempt=1, offset=0, text="x" * 100_000).model_dump_json()
    for _ in range(50):
        await sayso.bus.nats.publish(subjects.live("delta", unread.address), delta.encode())
    await subscription.drain()

    assert sum(len(message.data) for message in unread._backlog) < 700_000
    assert (await unread.receive()).model_dump(mode="json")["events"] == tab.events


@pytest.mark.parametrize("half", [chr(0xD83D), chr(0xDE00), chr(0xDE00) + chr(0xD83D)])
async def test_half_an_emoji_is_replaced_and_the_rest_is_kept(sayso, half):
    async with sayso.tab() as tab:
        await tab.chat(f"😀 {half} \\ud83d")
        assert tab.seen("turn.started")[0]["text"] == f"😀 {'�' * len(half)} \\ud83d"


@pytest.mark.parametrize("levels", [40, 300, 50_000])
async def test_a_frame_that_is_nested_too_deeply_gets_its_reply(sayso, levels):
    body = '{"id": "inner", "a": "]}", "b": ' + "[" * levels + "]" * levels + "}"
    command = f'{{"type": "report", "call": "c", "status": "ok", "body": {body}}}'
    async with sayso.tab() as tab:
        await tab.socket.send(f'{{"type": "command", "command": {command}, "id": "outer"}}')
        assert (await tab.frame("reply", id="outer"))["refusal"]["code"] == "too_deep"


SEEDS = [
    {
        "type": "command",
        "id": "a",
        "command": {"type": "send", "text": "x", "context": {"page": 1}},
    },
    {"type": "command", "id": "b", "command": {"type": "report", "call": "1", "status": "ok"}},
    {"type": "command", "id": "c", "command": {"type": "stop", "turn": 1}, "conversation": None},
    {
        "type": "command",
        "id": "d",
        "command": {"type": "edit", "call": "1", "revision": 1, "arguments": {"a": [1]}},
    },
    {"type": "load_older", "before": 1},
    {"type": "renew", "ticket": "a.b.c"},
    {"type": "list"},
]
ODD_VALUES = [None, True, -1, 0, 2**53 - 1, 10**400, float("nan"), "", "\ud800", "*.>\r\n", [], {}]
ODD_TEXT = ['"', "\\", "{", "]", "\x00", "\\ud800", "[" * 5000, "1e999", "9" * 5000, "\ufeff", ","]


def mutated(value, chance):
    if isinstance(value, dict) and value and chance.random() < 0.9:
        key = chance.choice(list(value))
        return {**value, key: mutated(value[key], chance)}
    return chance.choice(ODD_VALUES)


def fuzzed(chance):
    if chance.random() < 0.6:
        return json.dumps(mutated(chance.choice(SEEDS), chance))
    text = json.dumps(chance.choice(SEEDS))
    at = chance.randrange(len(text))
    return text[:at] + chance.choice(ODD_TEXT) + text[at + chance.randrange(3) :]


async def test_fuzzed_frames_get_an_error_or_a_close_code_and_harm_no_one(bus, caplog):
    chance, left, codes = random.Random(4), 1500, set()
    async with embedded(bus, lambda _: "Hello.", frames_per_minute=10**6) as sayso:
        async with sayso.tab(ticket=ticket("bystander")) as bystander:
            while left:
                async with sayso.tab() as tab:
                    with suppress(ConnectionClosed):
                        while left:
                            left -= 1
                            await tab.socket.send(fuzzed(chance))
                            await tab.ask("ping", "pong")
                            codes |= {f["problem"]["code"] for f in tab.frames if "problem" in f}
                            tab.frames.clear()
                assert tab.socket.close_code in {1000, *Close} - {Close.UNAVAILABLE}
            assert await bystander.chat("Hello.") == "Hello."
    assert "bad_frame" in codes
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []
