"""Wires the gateway."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from sayso.contracts import subjects
from sayso.gateway.ag_ui.route import ag_ui_route
from sayso.gateway.session import SocketEndpoint
from sayso.gateway.settings import GatewaySettings
from sayso.gateway.switchboard import Switchboard
from sayso.messaging import streams
from sayso.messaging.bus import Bus

_BUNDLE = Path(__file__).with_name("static") / "sayso.js"


async def _bundle(_: Request) -> Response:
    if not _BUNDLE.exists():
        return PlainTextResponse("The browser bundle is not built. Run `make setup`.", 404)
    # It is public code, and a module script from another origin needs CORS.
    headers = {"Access-Control-Allow-Origin": "*", "Cache-Control": "public, max-age=300"}
    return FileResponse(_BUNDLE, media_type="text/javascript", headers=headers)


@asynccontextmanager
async def running(bus: Bus, settings: GatewaySettings) -> AsyncIterator[list[BaseRoute]]:
    await streams.wait_for(bus, subjects.COMMANDS)
    board = Switchboard(bus, settings)
    async with board.hearing_replies():
        yield [
            WebSocketRoute("/ws", SocketEndpoint(board)),
            Route("/sayso.js", _bundle),
            ag_ui_route(board),
        ]
