"""A gateway that is told to stop does so without an error, whatever its clients are doing."""

import asyncio
import socket
from contextlib import AsyncExitStack, suppress

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.frames import Frame, Opcode

from tests.support.servers import wait_until
from tests.support.stack import Stack, ticket
from tests.support.tab import open_tab

NO_SOCKETS = "sayso_sockets 0.0"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    limits = {"frames_per_minute": 10**7, "sockets_per_user": 1000}
    with Stack(tmp_path_factory.mktemp("stack"), services=(), **limits) as stack:
        yield stack


async def stops_cleanly(gateway):
    assert await asyncio.to_thread(gateway.terminate) == 0, gateway.log
    assert [line for line in gateway.log_lines if line["level"] == "error"] == []


async def test_idle_sockets_are_told_to_reconnect(stack):
    gateway = stack.start("gateway").ready()
    async with open_tab(gateway.ws_url) as tab, connect(gateway.ws_url, proxy=None) as silent:
        await stops_cleanly(gateway)
        for each in (tab.socket, silent):
            await each.wait_closed()
            assert each.close_code == 1012


@pytest.mark.slow
async def test_with_tabs_that_come_talk_and_go(stack):
    gateway, visits = stack.start("gateway").ready(), asyncio.Semaphore(0)

    async def visit_until_it_is_gone():
        with suppress(OSError, ConnectionClosed, InvalidHandshake):
            while True:
                async with open_tab(gateway.ws_url) as tab:
                    await tab.ask("list", "conversations")
                visits.release()

    async with asyncio.TaskGroup() as tabs:
        for _ in range(30):
            tabs.create_task(visit_until_it_is_gone())
        for _ in range(60):
            await visits.acquire()
        await stops_cleanly(gateway)


@pytest.mark.slow
async def test_with_requests_that_wait_for_nats_or_for_their_client(stack):
    gateway = stack.start("gateway").ready()
    async with AsyncExitStack() as clients:
        tab = await clients.enter_async_context(open_tab(gateway.ws_url))
        upload = clients.enter_context(socket.create_connection(("127.0.0.1", gateway.port)))
        headers = f"Host: x\r\nAuthorization: Bearer {ticket()}\r\nContent-Length: 9"
        upload.sendall(f"POST /ag-ui HTTP/1.1\r\n{headers}\r\n\r\n{{".encode())
        stack.nats.freeze()
        clients.callback(stack.nats.thaw)
        await tab.write("command", id="a", command={"type": "send", "text": "Hello."})
        await stops_cleanly(gateway)


async def test_with_a_socket_that_is_closing_and_reads_nothing(stack):
    gateway = stack.start("gateway", hello_timeout=60).ready()
    async with connect(gateway.ws_url, proxy=None, close_timeout=0) as deaf:
        deaf.transport.pause_reading()
        # The answers to these pings fill every buffer, so the socket cannot finish closing.
        ping, close = Frame(Opcode.PING, bytes(125)), Frame(Opcode.CLOSE, b"")
        deaf.transport.write(ping.serialize(mask=True) * 60_000 + close.serialize(mask=True))
        await asyncio.to_thread(wait_until, lambda: NO_SOCKETS in gateway.get("/metrics"), "it")
        await stops_cleanly(gateway)
