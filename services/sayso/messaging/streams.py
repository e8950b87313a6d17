"""The streams and consumers. Only `sayso provision` creates or changes them."""

from collections.abc import Mapping
from dataclasses import replace

from nats.js import JetStreamContext, api
from nats.js.errors import APIError, NotFoundError
from pydantic import Field

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.subjects import EVERYONE
from sayso.runtime.settings import Settings

ACK_WAIT = 10.0
"""A killed worker's messages go to another after this long."""

KEPT_WHOLE = (subjects.LOG_STREAM, subjects.INDEX_STREAM, subjects.COMMAND_STREAM)
"""If an account demands a limit on these, they refuse new messages at it and drop no old one."""

_DAY = 86_400
NO_PEERS = 10005


class TooFewServers(SaysoError):
    """A cluster cannot place a stream's replicas. One that is still forming soon can."""


class StreamSettings(Settings):
    stream_replicas: int = Field(default=1, ge=1, le=5)
    event_retention_days: float = Field(default=7, ge=1)
    """Keep it above the longest turn, because a turn's first event is also its timer."""
    event_max_bytes: int = -1
    """The oldest events make room. -1 is no cap."""
    dead_letter_retention_days: float = Field(default=14, ge=1)
    dead_letter_max_bytes: int = -1


def stream_configs(settings: StreamSettings) -> list[api.StreamConfig]:
    base = api.StreamConfig(storage=api.StorageType.FILE, num_replicas=settings.stream_replicas)
    any_conversation = subjects.Address("{{wildcard(1)}}", "{{wildcard(2)}}")
    return [
        # No limit of age or size: either would cut the start off a conversation.
        replace(
            base,
            name=subjects.LOG_STREAM,
            subjects=[subjects.log(EVERYONE), subjects.file("*", EVERYONE)],
            republish=api.RePublish(
                src=subjects.log(EVERYONE), dest=subjects.live("entry", any_conversation)
            ),
        ),
        replace(
            base, name=subjects.INDEX_STREAM, subjects=[subjects.index("*")], max_msgs_per_subject=1
        ),
        replace(
            base,
            name=subjects.COMMAND_STREAM,
            subjects=[subjects.command("*", EVERYONE)],
            retention=api.RetentionPolicy.WORK_QUEUE,
        ),
        replace(
            base,
            name=subjects.EVENT_STREAM,
            subjects=[subjects.event("*.*", EVERYONE)],
            max_age=settings.event_retention_days * _DAY,
            max_bytes=settings.event_max_bytes,
        ),
        replace(
            base,
            name=subjects.DEAD_STREAM,
            subjects=[subjects.dead_letter("*", EVERYONE)],
            max_age=settings.dead_letter_retention_days * _DAY,
            max_bytes=settings.dead_letter_max_bytes,
        ),
    ]


def consumer_config(consumer: subjects.Consumer) -> api.ConsumerConfig:
    # Workers bound their own concurrency and deliveries. A limit here would stop the timers.
    return api.ConsumerConfig(
        durable_name=consumer.name,
        filter_subject=consumer.subject,
        ack_policy=api.AckPolicy.EXPLICIT,
        ack_wait=ACK_WAIT,
        max_ack_pending=-1,
        max_deliver=-1,
    )


async def provision(
    js: JetStreamContext, settings: StreamSettings, reserved: Mapping[str, int] | None = None
) -> list[str]:
    """Create what is missing, and give the rest just these settings. Returns a line about each.

    `reserved` is the `max_bytes` of each stream, in the order in which NATS has room for them.
    """
    configs, report = {str(config.name): config for config in stream_configs(settings)}, []
    if reserved:
        configs = {name: _limited(configs[name], size) for name, size in reserved.items()}
    for config in configs.values():
        try:
            report.append(f"stream {config.name}: {await _apply(js, config)}")
        except APIError as error:
            kind = TooFewServers if error.err_code == NO_PEERS else SaysoError
            raise kind(f"NATS refused stream {config.name}: {error.description}.") from None
    await add_consumers(js)
    return report + [f"consumer {consumer.name}: ready" for consumer in subjects.CONSUMERS]


def _limited(config: api.StreamConfig, max_bytes: int) -> api.StreamConfig:
    discard = api.DiscardPolicy.NEW if config.name in KEPT_WHOLE else api.DiscardPolicy.OLD
    return replace(config, max_bytes=max_bytes, discard=discard)


async def add_consumers(js: JetStreamContext) -> None:
    """One that exists keeps its place in its stream."""
    for consumer in subjects.CONSUMERS:
        await js.add_consumer(consumer.stream, consumer_config(consumer))


async def _apply(js: JetStreamContext, config: api.StreamConfig) -> str:
    try:
        found = await js.stream_info(str(config.name))
    except NotFoundError:
        await js.add_stream(config)
        return "created"
    # The log's description records what NATS allows: see event_store/allowance.py.
    await js.update_stream(replace(config, description=found.config.description))
    return "up to date"
