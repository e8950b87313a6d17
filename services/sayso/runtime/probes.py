"""`/healthz`, `/readyz` and `/metrics`."""

from collections.abc import Callable

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route


async def _metrics(_: Request) -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


METRICS = Route("/metrics", _metrics)


class Probes:
    """They answer from the start of the process, which may be long before NATS does."""

    def __init__(self) -> None:
        self.serving = False
        self.why_dead: Callable[[], str | None] = lambda: None
        self.why_unready: Callable[[], str | None] = lambda: "not connected to NATS"
        self.routes = [Route("/healthz", self._health), Route("/readyz", self._readiness)]

    async def _health(self, _: Request) -> Response:
        return _answer(self.why_dead())

    async def _readiness(self, _: Request) -> Response:
        idle = None if self.serving else "waiting for `sayso provision`, or stopping"
        return _answer(self.why_unready() or idle)


def _answer(fault: str | None) -> Response:
    return PlainTextResponse(fault or "ok", 503 if fault else 200)
