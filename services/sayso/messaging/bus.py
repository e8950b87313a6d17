"""A process's connection to NATS."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple, cast

import nats.errors
import structlog
from faststream.nats import NatsBroker
from faststream.nats.message import NatsMessage
from faststream.nats.security import NatsCredentials, NatsSecurity, NatsUserPassword
from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.commands import Order, Sender
from sayso.messaging import requests
from sayso.messaging.nats_client import NatsClient
from sayso.runtime import tracing
from sayso.runtime.settings import BusSettings

log = structlog.get_logger()

Outage = (nats.errors.Error, TimeoutError)
"""What a bus that is down raises."""


class Outgoing(NamedTuple):
    subject: str
    payload: bytes
    id: str
    """JetStream drops a second message with this id, within its duplicate window."""


class _Broker(NatsBroker):
    async def _connect(self) -> NatsClient:
        client = NatsClient()
        await client.connect(**self._connection_kwargs)
        self.config.connect(client)
        return client


class Bus:
    def __init__(self, broker: NatsBroker, client: NatsClient, settings: BusSettings) -> None:
        self.broker = broker
        self.nats = client
        self.js = client.jetstream(timeout=requests.TIMEOUT)
        self.requester = requests.Requester(client)
        self.settings = settings
        self.on_reconnect: set[Callable[[], None]] = set()

    async def store(self, messages: Sequence[Outgoing]) -> None:
        """Publish in order, and return once JetStream has stored every one."""
        trace = tracing.headers()
        await self.requester.send(
            [(each.subject, each.payload, {"Nats-Msg-Id": each.id, **trace}) for each in messages]
        )

    @asynccontextmanager
    async def listening(
        self, subject: str, handle: Callable[[NatsMessage], Awaitable[None]]
    ) -> AsyncIterator[None]:
        """Hear what is not stored, for as long as the block runs."""

        async def whole(message: NatsMessage) -> NatsMessage:
            return message

        subscriber = self.broker.subscriber(subject, decoder=whole, no_reply=True)
        subscriber(handle)
        await subscriber.start()
        try:
            yield
        finally:
            with suppress(*Outage):
                await subscriber.stop()

    async def order(self, sender: Sender, address: subjects.Address, order: Order) -> None:
        """Put a command on the agent's queue, durably."""
        subject, payload = subjects.command(sender, address), to_json(order)
        await self.requester.send([(subject, payload, tracing.headers())])


@asynccontextmanager
async def connect(
    settings: BusSettings, client: str, *, patience: float | None = 5
) -> AsyncIterator[Bus]:
    """Connect as `client`, within `patience` seconds if given. Afterwards, reconnect for ever."""
    bus: Bus | None = None
    last_error = ""

    async def failed(error: Exception) -> None:
        nonlocal last_error
        described = str(error) or type(error).__name__
        if described != last_error and (bus or patience is None):
            log.warning("nats.error", error=described)
        last_error = described

    async def reconnected() -> None:
        nonlocal last_error
        last_error = ""
        log.info("nats.reconnected")
        for callback in tuple(bus.on_reconnect if bus else ()):
            callback()

    broker = _Broker(
        settings.nats_url,
        name=f"sayso-{client}",
        inbox_prefix=subjects.inbox_prefix(client),
        security=_security(settings),
        error_cb=failed,
        reconnected_cb=reconnected,
        max_reconnect_attempts=-1,
        reconnect_time_wait=1,
        # Leaves a frozen server within 9 s.
        ping_interval=3,
        max_outstanding_pings=2,
        logger=None,
        apply_types=False,
    )
    try:
        async with asyncio.timeout(patience):
            bus = Bus(broker, cast(NatsClient, await broker.connect()), settings)
    except Outage as error:
        raise SaysoError(
            f"Cannot connect to NATS ({last_error or error}). "
            "Check SAYSO_NATS_URL and the SAYSO_NATS_* credentials."
        ) from None
    try:
        await bus.requester.listen()
        await broker.start()
        yield bus
    finally:
        with suppress(*Outage):
            await asyncio.wait_for(broker.stop(), requests.TIMEOUT)
        with suppress(*Outage, OSError, RuntimeError):
            await bus.nats.close()


def _security(settings: BusSettings) -> NatsSecurity:
    tls = _tls(settings)
    if settings.nats_credentials_file:
        return NatsCredentials.from_file(settings.nats_credentials_file, ssl_context=tls)
    if settings.nats_user and settings.nats_password:
        password = settings.nats_password.get_secret_value()
        return NatsUserPassword(settings.nats_user, password, ssl_context=tls)
    return NatsSecurity(ssl_context=tls)


def _tls(settings: BusSettings) -> ssl.SSLContext | None:
    if not (settings.nats_ca_file or settings.nats_cert_file):
        return None
    context = ssl.create_default_context(cafile=settings.nats_ca_file)
    if settings.nats_cert_file:
        context.load_cert_chain(settings.nats_cert_file, settings.nats_key_file)
    return context
