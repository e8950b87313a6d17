"""Whether NATS can serve this process. Being connected is not enough.

A server that is cut off from its cluster keeps its clients and answers their pings, while every
JetStream request through it fails. So the process makes such requests itself, now and then.
"""

import asyncio

import structlog
from nats.js.api import ConsumerInfo
from nats.js.errors import NotFoundError

from sayso.messaging.bus import Bus, Outage, StoreFull
from sayso.messaging.metrics import observe_backlog

log = structlog.get_logger()

_CHECK_SECONDS = 2


class Readiness:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._fault: str | None = None

    def why_dead(self) -> str | None:
        """A lost connection comes back by itself. One that the server closed needs a restart."""
        return "NATS closed the connection" if self._bus.nats.is_closed else None

    def why_unready(self) -> str | None:
        return self._fault if self._bus.nats.is_connected else "not connected to NATS"

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            before, self._fault = self._fault, await self._find_fault()
            if self._fault != before:
                log.warning("nats.unready" if self._fault else "nats.ready", cause=self._fault)
            # One failure can be an election. After two, another server is worth a try.
            if before == self._fault == _NO_ANSWER and len(self._bus.nats.servers) > 1:
                await self._bus.nats.force_reconnect()

    async def _find_fault(self) -> str | None:
        try:
            await check(self._bus)
        except NotFoundError:
            return "a stream or consumer is missing: run `sayso provision`"
        except StoreFull:
            return "NATS's store is full: see `sayso doctor`"
        except Outage:
            return _NO_ANSWER
        return None


_NO_ANSWER = "JetStream does not answer"


async def check(bus: Bus) -> None:
    """Raises `Outage` unless each of the process's checks succeeds."""
    for answer in await asyncio.gather(*(each() for each in bus.checks)):
        if isinstance(answer, ConsumerInfo):
            observe_backlog(answer)
