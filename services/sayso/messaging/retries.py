"""What becomes of a message: an acknowledgement, a retry after a pause, or a dead letter."""

from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import prometheus_client
import structlog
from faststream import BaseMiddleware
from nats.aio.msg import Msg
from nats.errors import MaxPayloadError
from pydantic import ValidationError
from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.base import digest
from sayso.contracts.log import DeadLetter
from sayso.messaging.bus import Bus, Outage, Outgoing
from sayso.messaging.middleware import CallNext, Received
from sayso.runtime import tracing

log = structlog.get_logger()

RETRIES = prometheus_client.Counter(
    "sayso_retries", "Messages that failed and will be tried again.", ["consumer"]
)
DEAD_LETTERS = prometheus_client.Counter(
    "sayso_dead_letters", "Messages that were given up on.", ["consumer"]
)

_UPDATE_TIME = timedelta(minutes=10)
"""How long a message waits for a replica of a later release. After a rollback, none will come."""
_REMEMBERED_FAILURES = 10_000

GiveUp = Callable[[Msg], Awaitable[None]]
"""Called with a message that was dead-lettered, to end the turn that waits on it."""


class Later(Exception):
    """Raised by a handler that wants the same message again after `seconds`. It is no failure."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class FromLaterRelease(Exception):
    """This process cannot understand something that a later release wrote."""


def backoff(failures: int) -> float:
    return min(0.25 * 2.0 ** min(failures - 1, 8), 5)


class Failures:
    """How often each message of one consumer has failed in a row, in this process.

    JetStream's count of deliveries will not do. It also counts outages, and each time that a timer
    was put back.
    """

    def __init__(self, bus: Bus, consumer: str, give_up: GiveUp | None) -> None:
        self._bus, self._consumer, self._give_up = bus, consumer, give_up
        self._retries, self._dead_letters = RETRIES.labels(consumer), DEAD_LETTERS.labels(consumer)
        self._counts: Counter[int] = Counter()

    def forget(self, message: Msg) -> None:
        del self._counts[message.metadata.sequence.stream]

    async def handle(self, message: Msg, error: Exception) -> None:
        sequence = message.metadata.sequence.stream
        if len(self._counts) > _REMEMBERED_FAILURES:
            self._counts.clear()  # Most of them were settled by other replicas long ago.
        self._counts[sequence] += not _passes_by_itself(error, message)
        if self._counts[sequence] < self._bus.settings.max_deliveries:
            log.warning("message.failed", consumer=self._consumer, exc_info=error)
            self._retries.inc()
            await message.nak(backoff(message.metadata.num_delivered))
            return
        log.error("message.dead", consumer=self._consumer, exc_info=error)
        await self._bus.publish(self._dead_letter(message, error))
        try:
            if self._give_up:
                await self._give_up(message)
        except Exception as second_error:
            if _is_outage(second_error):
                raise
            # The turn still ends at its deadline.
            log.error("give_up.failed", consumer=self._consumer, exc_info=second_error)
        self._dead_letters.inc()
        self.forget(message)
        await message.term()

    def _dead_letter(self, message: Msg, error: Exception) -> Outgoing:
        letter = DeadLetter(
            consumer=self._consumer,
            subject=message.subject,
            # Escaping can make it six times as long, and the letter must fit in one message.
            payload=message.data[: self._bus.nats.max_payload // 7].decode(errors="replace"),
            error=type(error).__name__,
            deliveries=message.metadata.num_delivered,
            time=datetime.now(UTC),
        )
        subject = subjects.dead_letter(self._consumer, subjects.Address.of(message.subject))
        metadata = message.metadata
        letter_id = digest(self._consumer, str(metadata.sequence.stream), str(metadata.timestamp))
        return Outgoing(subject, to_json(letter), letter_id)


def _is_outage(error: Exception) -> bool:
    return isinstance(error, Outage) and not isinstance(error, MaxPayloadError)


def _passes_by_itself(error: Exception, message: Msg) -> bool:
    """An outage, or a rolling update, is not the message's fault."""
    has_unknown_type = isinstance(error, ValidationError) and any(
        fault["type"] == "union_tag_invalid" for fault in error.errors()
    )
    if has_unknown_type or isinstance(error, FromLaterRelease):
        return datetime.now(UTC) - message.metadata.timestamp < _UPDATE_TIME
    return _is_outage(error)


class Retries(BaseMiddleware[Any, Any]):
    """Settles each message by how its handler ended. So handlers must be safe to repeat."""

    def __init__(self, message: Msg, /, *, context: Any, failures: Failures) -> None:
        super().__init__(message, context=context)
        self._failures = failures

    async def consume_scope(self, call_next: CallNext, msg: Received) -> None:
        # If NATS cannot be told the outcome, it delivers the message again by itself.
        with suppress(Outage):
            try:
                await call_next(msg)
            except Later as later:
                self._failures.forget(self.msg)
                await self.msg.nak(later.seconds)
            except Exception as error:
                tracing.mark_failed(error)
                await self._failures.handle(self.msg, error)
            else:
                self._failures.forget(self.msg)
                await msg.ack()
