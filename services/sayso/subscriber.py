"""For your own programs: handle Sayso's events, typed, from a durable consumer."""

import asyncio
import inspect
import logging
import re
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, Protocol, TypeVar

import structlog
from faststream.nats import NatsRouter
from nats.js import api
from nats.js.errors import NotFoundError

from sayso.contracts import subjects
from sayso.contracts.base import Record, SaysoError
from sayso.contracts.cloud_events import CloudEvent
from sayso.contracts.events import PUBLIC_TYPES
from sayso.messaging.app import run_app
from sayso.messaging.bus import Bus, Outage, connect
from sayso.messaging.middleware import Heartbeat
from sayso.messaging.streams import ACK_WAIT
from sayso.messaging.subscribing import subscribe
from sayso.runtime.settings import BusSettings, load
from sayso.runtime.tasks import background

__all__ = ["CloudEvent", "Subscriber"]

log = logging.getLogger(__name__)

_CLIENT = "subscriber"
_LONGEST_PAUSE = 60

Data = TypeVar("Data", bound=Record)
Heard = TypeVar("Heard", bound=Record, contravariant=True)


class Handler(Protocol[Heard]):
    def __call__(self, event: CloudEvent[Heard], /) -> Awaitable[None]: ...


class _Label(Record):
    type: str


class Subscriber:
    """Processes that name the same `group` share its events, and resume where it stopped.

    A new group starts at the oldest event that is kept, or with `backlog=False` at the next one.
    The connection is set by the `SAYSO_NATS_*` variables.
    """

    def __init__(self, group: str, *, backlog: bool = True) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", group):
            raise SaysoError("A group's name is 1 to 64 letters, digits, `-` and `_`.")
        self._durable = f"subscriber-{group}"
        self._start = api.DeliverPolicy.ALL if backlog else api.DeliverPolicy.NEW
        self._handlers: dict[str, tuple[type[CloudEvent[Any]], Handler[Any]]] = {}

    def on(self, kind: type[Data]) -> Callable[[Handler[Data]], Handler[Data]]:
        """Handle one class of `sayso.contracts.events`. If it raises, the event comes again."""
        if kind not in PUBLIC_TYPES.values():
            known = ", ".join(sorted(each.__name__ for each in PUBLIC_TYPES.values()))
            raise SaysoError(f"{kind!r} is not a public event. Those are the classes {known}.")
        label = f"sayso.{kind.model_fields['type'].default}.v1"
        envelope: Any = CloudEvent

        def register(handler: Handler[Data]) -> Handler[Data]:
            if not inspect.iscoroutinefunction(handler):
                raise SaysoError(f"The handler of {kind.__name__} must be an `async def`.")
            if label in self._handlers:
                raise SaysoError(f"This group already has a handler of {kind.__name__}.")
            self._handlers[label] = envelope[kind], handler
            return handler

        return register

    def run(self) -> None:
        """Handle events until SIGINT or SIGTERM."""
        if not structlog.is_configured():
            structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))
        try:
            asyncio.run(self._until_signalled())
        except SaysoError as error:
            sys.exit(f"sayso: {error}")

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Handle events for as long as the block runs, inside a program of your own."""
        if not self._handlers:
            raise SaysoError("Add a handler first. Without one, every event would be passed over.")
        async with connect(load(BusSettings), _CLIENT) as bus:
            await self._join(bus)
            # The consumer has no filter, so a release that adds a handler need not change it.
            every_event = subjects.event("*.*", subjects.EVERYONE)
            consumer = subjects.Consumer(self._durable, subjects.EVENT_STREAM, every_event)
            router = NatsRouter(middlewares=[Heartbeat])
            subscribe(bus, router, consumer, partial(self._receive, bus))
            async with run_app(bus, router), background(self._watch_group(bus)):
                yield

    async def _until_signalled(self) -> None:
        stopping = asyncio.Event()
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(stop_signal, stopping.set)
        async with self.running():
            await stopping.wait()

    async def _join(self, bus: Bus) -> None:
        config = api.ConsumerConfig(
            name=self._durable,
            durable_name=self._durable,
            deliver_policy=self._start,
            ack_wait=ACK_WAIT,
        )
        try:
            if not await self._group_exists(bus):
                await bus.js.add_consumer(subjects.EVENT_STREAM, config)
        except NotFoundError:
            raise SaysoError("There is no stream of events. Run `sayso provision`.") from None
        except Outage as error:
            raise SaysoError(
                f"Cannot open the consumer {self._durable} ({error}). May this NATS user do so?"
            ) from None

    async def _group_exists(self, bus: Bus) -> bool:
        try:
            await bus.js.consumer_info(subjects.EVENT_STREAM, self._durable)
        except NotFoundError:
            return False
        return True

    async def _watch_group(self, bus: Bus) -> None:
        """FastStream would go on pulling from a deleted consumer, in silence."""
        while True:
            await asyncio.sleep(ACK_WAIT / 2)
            with suppress(Outage):
                if not await self._group_exists(bus):
                    raise SaysoError(f"The consumer {self._durable} was deleted.")

    async def _receive(self, bus: Bus, body: bytes) -> None:
        message = bus.message
        try:
            if known := self._handlers.get(_Label.model_validate_json(body).type):
                envelope, handler = known
                await handler(envelope.model_validate_json(body))
        except Exception:
            delivery = message.raw_message.metadata
            pause = min(2.0 ** min(delivery.num_delivered - 2, 8), _LONGEST_PAUSE)
            log.exception(
                "Event %d failed, and comes again in %g s", delivery.sequence.stream, pause
            )
            await message.nack(delay=pause)
        else:
            await message.ack()
