"""The HTTP and WebSocket server of a service."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import uvicorn
from starlette.types import ASGIApp

from sayso.contracts.base import SaysoError
from sayso.contracts.limits import FRAME_BYTES
from sayso.runtime.settings import ProcessSettings


class _Server(uvicorn.Server):
    def capture_signals(self) -> nullcontext[None]:  # type: ignore[override]
        """The service handles signals itself, and stops this server as part of its shutdown."""
        return nullcontext()


@asynccontextmanager
async def listening(app: ASGIApp, settings: ProcessSettings) -> AsyncIterator[uvicorn.Server]:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise SaysoError(f"Cannot listen: {error.strerror}. Change SAYSO_PORT.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if sys.platform == "linux":
        # Otherwise a peer that stops reading keeps its socket, and its buffers, for ever.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 30_000)
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="websockets-sansio",
        ws_max_size=FRAME_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=5,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield server
    finally:
        server.should_exit = True
        await serving
