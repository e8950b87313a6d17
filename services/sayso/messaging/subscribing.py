"""A FastStream subscriber on a durable consumer, and how it is kept pulling messages."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from inspect import signature
from typing import Any, Literal

import structlog
from faststream import AckPolicy
from faststream.nats import JStream, NatsRouter, PullSub
from faststream.nats.subscriber.usecases import PullStreamSubscriber
from pydantic import TypeAdapter

from sayso.contracts import subjects
from sayso.messaging.bus import Bus, Outage
from sayso.messaging.middleware import Received

log = structlog.get_logger()

_WATCH_SECONDS = 1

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


async def keep_pulling(bus: Bus, routers: Sequence[NatsRouter]) -> None:
    """Start again any subscriber whose loop of fetches has ended.

    If the connection is lost just as one fetch ends, nats-py 2.17 cancels the next by mistake.
    FastStream takes that for a stop, and the process would stay ready and take no more work.
    """
    subscribers = [each for router in routers for each in router.subscribers]
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        for each in subscribers:
            if isinstance(each, PullStreamSubscriber) and all(task.done() for task in each.tasks):
                with suppress(Outage):
                    await _restart(bus, each)


async def _restart(bus: Bus, subscriber: PullStreamSubscriber) -> None:
    # Starting would create a consumer that is missing, which is for `sayso provision` to do.
    consumer = await bus.js.consumer_info(
        subscriber.stream.name, subscriber.extra_options["durable"]
    )
    log.warning("consumer.restarted", consumer=consumer.name)
    await subscriber.stop()
    await subscriber.start()
