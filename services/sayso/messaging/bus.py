"""A process's connection to NATS."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import nats.errors
import structlog
from faststream.nats import NatsBroker
from faststream.nats.message import NatsMessage
from faststream.nats.security import NatsCredentials, NatsSecurity, NatsUserPassword
from nats.aio.client import Client
from nats.js.api import PubAck
from nats.js.errors import APIError
from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.commands import QueuedCommand, Sender
from sayso.runtime import tracing
from sayso.runtime.settings import BusSettings

log = structlog.get_logger()

REQUEST_SECONDS = 3.0

Outage = nats.errors.Error
"""What a request raises while NATS cannot serve it. Python's own `TimeoutError` is not one."""

_NO_ROOM = {10002, 10023, 10047}
_STREAM_IS_FULL = "maximum bytes exceeded"
"""This refusal shares its code with every other failure to store."""


class StoreFull(Outage):
    """NATS refused to store a message, because it has no room left."""


class Outgoing(NamedTuple):
    subject: str
    payload: bytes
    id: str | None = None
    """JetStream drops a second message with this id, for two minutes."""
    after: int | None = None
    """Store it only if this is still the last sequence on its subject. 0 stands for none."""


class Bus:
    """The FastStream broker that a service's subscribers run on, and the client beneath it."""

    def __init__(
        self, broker: NatsBroker, client: Client, name: str, settings: BusSettings
    ) -> None:
        self.broker, self.nats, self.name, self.settings = broker, client, name, settings
        self.js = client.jetstream(timeout=REQUEST_SECONDS)
        self.on_reconnect: set[Callable[[], None]] = set()
        self.checks: list[Callable[[], Awaitable[object]]] = []
        """Requests that must succeed for this process to be ready. `readiness.py` makes them."""
        self.violations: set[str] = set()
        """What the server has said, since the last reconnect, that this client may not do."""

    def was_forbidden(self, subject: str) -> bool:
        """A request that the account forbids only times out, so it looks like an outage."""
        return any(f'"{subject.lower()}"' in violation for violation in self.violations)

    @property
    def message(self) -> NatsMessage:
        """The message that the calling handler was given, with its subject and its delivery."""
        message: NatsMessage = self.broker.context.get_local("message")
        return message

    async def publish(self, message: Outgoing) -> PubAck:
        """Return once JetStream has stored the message."""
        headers = tracing.headers()
        if message.id is not None:
            headers["Nats-Msg-Id"] = message.id
        if message.after is not None:
            headers["Nats-Expected-Last-Subject-Sequence"] = str(message.after)
        try:
            return await self.js.publish(message.subject, message.payload, headers=headers or None)
        except APIError as error:
            if error.err_code in _NO_ROOM or error.description == _STREAM_IS_FULL:
                raise StoreFull(error.description) from None
            raise

    async def store(self, messages: Sequence[Outgoing]) -> None:
        """Publish in order, without waiting for one before sending the next."""
        await asyncio.gather(*map(self.publish, messages))

    async def enqueue(
        self,
        sender: Sender,
        address: subjects.Address,
        queued: QueuedCommand,
        *,
        id: str | None = None,
    ) -> PubAck:
        """Put a command on the agent's queue."""
        return await self.publish(Outgoing(subjects.command(sender, address), to_json(queued), id))

    async def notify(self, subject: str, payload: bytes = b"") -> None:
        """Send what is not stored, and what its receiver can do without."""
        with suppress(Outage):
            await self.nats.publish(subject, payload)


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
        if bus and "permissions violation" in described:
            bus.violations.add(described)

    async def reconnected() -> None:
        nonlocal last_error
        last_error = ""
        log.info("nats.reconnected")
        if bus:
            bus.violations.clear()
            for callback in tuple(bus.on_reconnect):
                callback()

    broker = NatsBroker(
        settings.nats_url,
        name=f"sayso-{client}",
        inbox_prefix=subjects.inbox_prefix(client),
        security=_security(settings),
        error_cb=failed,
        reconnected_cb=reconnected,
        max_reconnect_attempts=-1,
        reconnect_time_wait=1,
        # With these, the client leaves a frozen server within 9 s.
        ping_interval=3,
        max_outstanding_pings=2,
        logger=None,
        # FastStream's injection sends each message through a thread. `decoder_for` does the typing.
        apply_types=False,
    )
    try:
        async with asyncio.timeout(patience):
            bus = Bus(broker, await broker.connect(), client, settings)
    except (Outage, TimeoutError) as error:
        raise SaysoError(
            f"Cannot connect to NATS ({last_error or error}). "
            "Check SAYSO_NATS_URL and the SAYSO_NATS_* credentials."
        ) from None
    try:
        yield bus
    finally:
        with suppress(Outage, OSError, RuntimeError):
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
