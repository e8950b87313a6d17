"""A service as a FastStream app: routers for its durable consumers, and the app's life."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from inspect import signature
from typing import Any, Literal

import structlog
from faststream import AckPolicy, FastStream
from faststream.nats import JStream, NatsRouter, PullSub
from nats.aio.msg import Msg
from pydantic import TypeAdapter
from pydantic_core import from_json

from sayso.contracts import subjects
from sayso.contracts.commands import Abandon, QueuedCommand, Sender
from sayso.messaging import readiness
from sayso.messaging.bus import REQUEST_SECONDS, Bus, Outage
from sayso.messaging.middleware import Concurrency, Heartbeat, Received, Slots, Tracing
from sayso.messaging.retries import Failures, GiveUp, Retries

log = structlog.get_logger()

Handler = Callable[[Any], Awaitable[None]]


class _Pull(PullSub[Literal[False]]):
    """FastStream reads `batch_size` before each fetch, so it can be another number each time."""

    def __init__(self, bus: Bus, next_batch: Callable[[], int]) -> None:
        self._bus, self._next_batch = bus, next_batch
        self.batch, self.timeout = False, 2

    @property
    def batch_size(self) -> int:  # type: ignore[override]
        # Once NATS has closed the connection for good, a fetch fails without waiting and is tried
        # again at once. That would hold the event loop for ever, so that the process could neither
        # answer a probe nor be stopped.
        if self._bus.nats.is_closed:
            raise asyncio.CancelledError
        return self._next_batch()


def subscribe(
    bus: Bus,
    router: NatsRouter,
    consumer: subjects.Consumer,
    handler: Handler,
    next_batch: Callable[[], int] = lambda: 1,
) -> None:
    """Give the handler the messages of a durable consumer that exists already."""
    (argument,) = signature(handler).parameters.values()
    router.subscriber(
        consumer.subject,
        # With `declare`, FastStream would overwrite what `sayso provision` has set.
        stream=JStream(consumer.stream, declare=False),
        durable=consumer.name,
        pull_sub=_Pull(bus, next_batch),
        inbox_prefix=f"{subjects.inbox_prefix(bus.name)}.".encode(),
        ack_policy=AckPolicy.MANUAL,
        decoder=decoder_for(argument.annotation),
        no_reply=True,
    )(handler)


def decoder_for(shape: Any) -> Callable[[Received], Awaitable[Any]]:
    """A FastStream decoder that reads a message's JSON as this type, unless that is `bytes`."""
    adapter = TypeAdapter(shape)

    async def decode(message: Received) -> Any:
        return message.body if shape is bytes else adapter.validate_json(message.body)

    return decode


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


async def abandon(bus: Bus, sender: Sender, address: subjects.Address, turn: int) -> None:
    """End a turn with an error that the user can retry."""
    await bus.enqueue(
        sender, address, QueuedCommand(id=f"abandon-{turn}", command=Abandon(turn=turn))
    )


def abandon_its_turn(bus: Bus, sender: Sender) -> GiveUp:
    """For a consumer of events that a turn cannot do without."""

    async def give_up(event: Msg) -> None:
        turn = from_json(event.data)["data"]["turn"]
        await abandon(bus, sender, subjects.Address.of(event.subject), turn)

    return give_up
