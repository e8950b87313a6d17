"""The HTTP and WebSocket server of a service."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import uvicorn
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayso.contracts.base import SaysoError
from sayso.contracts.limits import FRAME_BYTES
from sayso.runtime.tasks import background

_GRACE_SECONDS = 5
"""How long a request may go on once the server is stopping."""


class _Interruptible:
    """Lets the server end the running requests. uvicorn would log each as a crash if it did so."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._deadlines: set[asyncio.Timeout] = set()

    def interrupt(self) -> None:
        for deadline in self._deadlines:
            deadline.reschedule(0)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_answered = False

        async def answer(message: Message) -> None:
            nonlocal has_answered
            has_answered = True
            await send(message)

        deadline = asyncio.timeout(None)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                await self._app(scope, receive, answer)
        except TimeoutError:
            if not deadline.expired():
                raise
            if not has_answered:
                await PlainTextResponse("The server is stopping.", 503)(scope, receive, send)
        finally:
            self._deadlines.discard(deadline)


class WebServer(uvicorn.Server):
    def __init__(self, app: ASGIApp, listener: socket.socket) -> None:
        self._requests = _Interruptible(app)
        config = uvicorn.Config(
            self._requests,
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="websockets-sansio",
            ws_max_size=FRAME_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2 * _GRACE_SECONDS,
        )
        super().__init__(config)
        self._serving = asyncio.create_task(self.serve([listener]))

    async def stop(self) -> None:
        """Close every socket, and return when the last request has ended."""
        self.should_exit = True
        await self._serving

    def capture_signals(self) -> nullcontext[None]:  # type: ignore[override]
        """The service handles signals itself, and stops this server as part of its shutdown."""
        return nullcontext()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn sends every WebSocket a close frame, and crashes on one that is closing already.
        connections = self.server_state.connections
        while closing := [each for each in connections if each.transport.is_closing()]:
            for connection in closing:
                connection.transport.abort()
            await asyncio.sleep(0)
        async with background(self._end_what_is_left()):
            await super().shutdown(sockets)

    async def _end_what_is_left(self) -> None:
        await asyncio.sleep(_GRACE_SECONDS)
        self._requests.interrupt()
        # A request has a moment to tell its client why it ends.
        await asyncio.sleep(1)
        for connection in tuple(self.server_state.connections):
            connection.transport.abort()


@asynccontextmanager
async def listening(app: ASGIApp, host: str, port: int) -> AsyncIterator[WebServer]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SaysoError(
            f"Cannot listen: {error.strerror}. Change SAYSO_PORT or SAYSO_METRICS_PORT."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if sys.platform == "linux":
        # Otherwise a peer that stops reading keeps its socket, and its buffers, for ever.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 30_000)
    server = WebServer(app, listener)
    try:
        yield server
    finally:
        await server.stop()
