"""A service as a FastStream app: routers for its durable consumers, and the app's life."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import structlog
from faststream import FastStream
from faststream.nats import NatsRouter

from sayso.contracts import subjects
from sayso.messaging import readiness
from sayso.messaging.bus import REQUEST_SECONDS, Bus, Outage
from sayso.messaging.middleware import Concurrency, Heartbeat, Slots, Tracing
from sayso.messaging.retries import Failures, GiveUp, Retries
from sayso.messaging.subscribing import Handler, keep_pulling, subscribe
from sayso.runtime.tasks import background

log = structlog.get_logger()


class ConsumerRouter(NatsRouter):
    """The router of one durable consumer, whose handler runs for many messages at once.

    Add the handler with `@router.durable_subscriber`.
    """

    def __init__(
        self,
        bus: Bus,
        consumer: subjects.Consumer,
        *,
        concurrency: int,
        give_up: GiveUp | None = None,
    ) -> None:
        self._bus, self._consumer = bus, consumer
        self._slots = Slots(concurrency)
        super().__init__(
            middlewares=[
                partial(Concurrency, slots=self._slots),
                Tracing,
                Heartbeat,
                partial(Retries, failures=Failures(bus, consumer.name, give_up)),
            ]
        )
        bus.checks.append(partial(bus.js.consumer_info, consumer.stream, consumer.name))

    def durable_subscriber(self, handler: Handler) -> None:
        """`@router.subscriber(...)` with the arguments for this router's consumer."""
        subscribe(self._bus, self, self._consumer, handler, self._slots.next_batch)

    async def drain(self) -> None:
        """Take no more messages, and finish those that are running."""
        self._slots.stop_waiting()
        await _stop(self)
        await self._slots.drain(self._bus.settings.drain_timeout)


@asynccontextmanager
async def run_app(bus: Bus, *routers: NatsRouter) -> AsyncIterator[None]:
    """Run the routers for as long as the block does. Then they drain, in the order given."""
    bus.broker.include_routers(*routers)
    app = FastStream(bus.broker, logger=None)
    try:
        await _start(app, bus)
        async with background(keep_pulling(bus, routers)):
            yield
    finally:
        for router in routers:
            await (router.drain() if isinstance(router, ConsumerRouter) else _stop(router))
        with suppress(Outage, TimeoutError, ExceptionGroup):
            # A stop that is cut short logs a traceback, so first see that NATS answers.
            await asyncio.wait_for(bus.nats.flush(), REQUEST_SECONDS)
            await asyncio.wait_for(app.stop(), REQUEST_SECONDS)


async def _stop(router: NatsRouter) -> None:
    stopping = (subscriber.stop() for subscriber in router.subscribers)
    await asyncio.gather(*stopping, return_exceptions=True)


async def _start(app: FastStream, bus: Bus) -> None:
    """Services start in any order, even before `sayso provision` has run."""
    has_warned = False
    while True:
        try:
            await readiness.check(bus)
            return await app.start()
        except Outage:
            if not has_warned:
                log.warning("Waiting for `sayso provision`")
            has_warned = True
            await asyncio.sleep(0.5)
