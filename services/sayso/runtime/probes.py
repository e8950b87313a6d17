"""`/healthz`, `/readyz` and `/metrics`."""

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from sayso.messaging.bus import Bus


class Probes:
    def __init__(self) -> None:
        self.bus: Bus | None = None
        self.serving = False
        self.routes = [
            Route("/healthz", self._health),
            Route("/readyz", self._readiness),
            Route("/metrics", self._metrics),
        ]

    async def _health(self, _: Request) -> Response:
        # A lost connection comes back by itself. One that the server closed needs a restart.
        if self.bus and self.bus.nats.is_closed:
            return PlainTextResponse("NATS closed the connection", 503)
        return PlainTextResponse("ok")

    async def _readiness(self, _: Request) -> Response:
        if not (self.bus and self.bus.nats.is_connected):
            return PlainTextResponse("not connected to NATS", 503)
        if not self.serving:
            return PlainTextResponse("waiting for `sayso provision`, or stopping", 503)
        return PlainTextResponse("ok")

    async def _metrics(self, _: Request) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
