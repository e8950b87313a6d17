"""What becomes of a message: an ack, a retry after a pause, or at last a dead letter."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from datetime import UTC, datetime

import structlog
from nats.errors import MaxPayloadError
from prometheus_client import Counter
from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.base import digest
from sayso.contracts.commands import Abandon, Order, Sender
from sayso.contracts.log import DeadLetter
from sayso.messaging.bus import Bus, Outage, Outgoing
from sayso.messaging.delivery import Delivery
from sayso.messaging.pull import pulling
from sayso.runtime import tracing

log = structlog.get_logger()

RETRIES = Counter("sayso_retries", "Messages that failed and will be tried again.", ["consumer"])
DEAD_LETTERS = Counter("sayso_dead_letters", "Messages that were given up on.", ["consumer"])

Handler = Callable[[Delivery], Awaitable[None]]


class Later(Exception):
    """Raised by a handler that wants the same message again after `seconds`."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def backoff(failures: int) -> float:
    return min(0.25 * 2.0 ** min(failures - 1, 8), 5)


async def abandon(bus: Bus, sender: Sender, address: subjects.Address, turn: int) -> None:
    """End a turn with an error that the user can retry."""
    await bus.order(sender, address, Order(id=f"abandon-{turn}", command=Abandon(turn=turn)))


def working(
    bus: Bus, consumer: subjects.Consumer, handle: Handler, *, give_up: Handler, concurrency: int
) -> AbstractAsyncContextManager[None]:
    """Handlers must be idempotent. `give_up` ends the turn that waits on a dead message."""
    retries, dead_letters = RETRIES.labels(consumer.name), DEAD_LETTERS.labels(consumer.name)

    async def process(delivery: Delivery) -> None:
        conversation = subjects.Address.of(delivery.subject).conversation
        structlog.contextvars.bind_contextvars(conversation=conversation)
        # If the bus is down here too, it delivers the message again by itself.
        with suppress(*Outage), tracing.span(consumer.name, conversation, delivery.message):
            try:
                await handle(delivery)
            except Later as later:
                delivery.nak(later.seconds)
            except Exception as error:
                await fail(delivery, error)
            else:
                delivery.ack()

    async def fail(delivery: Delivery, error: Exception) -> None:
        tracing.mark_failed(error)
        deliveries = delivery.count
        # An outage is not the message's fault, and its entry may be stored but not yet announced.
        outage = isinstance(error, Outage) and not isinstance(error, MaxPayloadError)
        if outage or deliveries < bus.settings.max_deliveries:
            log.warning("message.failed", consumer=consumer.name, exc_info=error)
            retries.inc()
            delivery.nak(backoff(deliveries))
            return
        log.error("message.dead", consumer=consumer.name, exc_info=error)
        await bus.store([_dead_letter(bus, consumer, delivery, error)])
        with suppress(ValueError):  # A message that cannot be read names no turn.
            await give_up(delivery)
        dead_letters.inc()
        delivery.term()

    return pulling(bus, consumer, process, concurrency)


def _dead_letter(
    bus: Bus, consumer: subjects.Consumer, delivery: Delivery, error: Exception
) -> Outgoing:
    letter = DeadLetter(
        consumer=consumer.name,
        subject=delivery.subject,
        # Escaping can double the payload, and a letter that is too large would never be stored.
        payload=delivery.data[: bus.nats.max_payload // 3].decode(errors="replace"),
        error=type(error).__name__,
        deliveries=delivery.count,
        time=datetime.now(UTC),
    )
    return Outgoing(
        subjects.dead_letter(consumer.name, subjects.Address.of(delivery.subject)),
        to_json(letter),
        digest(consumer.name, str(delivery.sequence)),
    )
