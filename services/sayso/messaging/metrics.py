"""The state of NATS as metrics, so that alerts need no exporter of NATS's own.

A chat-agent measures every stream and consumer, whether or not that has a worker. The checks of
each service's readiness add its own consumers, so gateways report the queue while no agent runs.
"""

import asyncio
from contextlib import suppress

from nats.js.api import ConsumerInfo
from nats.js.errors import NotFoundError
from prometheus_client import Gauge

from sayso.contracts import subjects
from sayso.messaging.bus import Bus, Outage
from sayso.messaging.streams import StreamSettings, stream_configs

_MEASURE_SECONDS = 5

STORE_BYTES = Gauge("sayso_store_bytes", "What all streams use, and what NATS allows.", ["kind"])
_BACKLOG = Gauge("sayso_consumer_backlog", "Messages that no worker has taken.", ["consumer"])
_STREAM_BYTES = Gauge("sayso_stream_bytes", "The size of one replica of a stream.", ["stream"])
_MISSING = Gauge("sayso_stream_missing", "1 while NATS has no such stream.", ["stream"])


def observe_backlog(consumer: ConsumerInfo) -> None:
    """A message that a worker has put back for later, such as a turn's timer, is not pending."""
    _BACKLOG.labels(consumer.name).set(consumer.num_pending or 0)


async def watch_streams(bus: Bus) -> None:
    streams = [str(config.name) for config in stream_configs(StreamSettings.model_construct())]
    while True:
        await asyncio.gather(
            *(_measure_stream(bus, stream) for stream in streams),
            *(_measure_consumer(bus, consumer) for consumer in subjects.CONSUMERS),
        )
        await asyncio.sleep(_MEASURE_SECONDS)


async def _measure_stream(bus: Bus, stream: str) -> None:
    # An older nats-account.conf forbids most of these requests, and NATS logs each attempt.
    if bus.was_forbidden(f"$JS.API.STREAM.INFO.{stream}"):
        return
    with suppress(Outage):
        try:
            size, is_missing = (await bus.js.stream_info(stream)).state.bytes, False
        except NotFoundError:
            size, is_missing = 0, True
        _STREAM_BYTES.labels(stream).set(size)
        _MISSING.labels(stream).set(is_missing)


async def _measure_consumer(bus: Bus, consumer: subjects.Consumer) -> None:
    if not bus.was_forbidden(f"$JS.API.CONSUMER.INFO.{consumer.stream}.{consumer.name}"):
        with suppress(Outage):
            observe_backlog(await bus.js.consumer_info(consumer.stream, consumer.name))
