"""Wires the gateway."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from sayso.contracts.subjects import COMMANDS, LOG_STREAM
from sayso.event_store.stored import fetch
from sayso.gateway.ag_ui.endpoint import Endpoint
from sayso.gateway.gateway import Gateway
from sayso.gateway.session import serve_socket
from sayso.gateway.settings import GatewaySettings
from sayso.messaging.app import run_app
from sayso.messaging.bus import Bus

_STATIC = Path(__file__).with_name("static")


async def _bundle(name: str, _: Request) -> Response:
    if not (_STATIC / name).exists():
        return PlainTextResponse("The browser bundle is not built. Run `make setup`.", 404)
    # It is public code, and a module script from another origin needs CORS.
    headers = {"Access-Control-Allow-Origin": "*", "Cache-Control": "public, max-age=300"}
    return FileResponse(_STATIC / name, media_type="text/javascript", headers=headers)


@asynccontextmanager
async def running(bus: Bus, settings: GatewaySettings) -> AsyncIterator[list[BaseRoute]]:
    gateway = Gateway(bus, settings)
    ag_ui = CORSMiddleware(
        Route("/ag-ui", Endpoint(gateway), methods=["POST"]),
        allow_origins=settings.allowed_origins,
        allow_methods=["POST"],
        allow_headers=["*"],
    )
    bus.checks += [
        partial(bus.js.consumer_info, COMMANDS.stream, COMMANDS.name),
        partial(fetch, bus, LOG_STREAM, sequence=1),
    ]
    async with run_app(bus, gateway.router):
        yield [
            WebSocketRoute("/ws", partial(serve_socket, gateway)),
            Route("/sayso.js", partial(_bundle, "sayso.js")),
            Route("/sayso-query.js", partial(_bundle, "sayso-query.js")),
            Route("/ag-ui", ag_ui),
        ]
