"""What happens around every handler of a durable consumer, as FastStream middleware.

FastStream makes an instance for each message, so what must last longer is passed in.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import structlog
from faststream import BaseMiddleware, StreamMessage

from sayso.contracts.subjects import Address
from sayso.messaging.bus import Outage
from sayso.messaging.streams import ACK_WAIT
from sayso.runtime import tracing
from sayso.runtime.tasks import cancel

Received = StreamMessage[Any]
CallNext = Callable[[Received], Awaitable[Any]]


class Slots:
    """Bounds the handlers that run for one consumer.

    FastStream's own `max_workers` fetches messages ahead of its workers. Those wait without a
    heartbeat, so JetStream delivers them a second time. Here a fetch asks for no more messages
    than there are free slots, and waits while there is none.
    """

    def __init__(self, count: int) -> None:
        self._count, self._backlog = count, 0
        self._running: dict[asyncio.Task[Any], Received] = {}
        self._has_room = asyncio.Event()

    def next_batch(self) -> int:
        """Only what is known to be waiting, as nats-py can wait seconds for a batch to fill."""
        backlog, self._backlog = self._backlog, 0
        return max(1, min(backlog, self._count - len(self._running)))

    async def run(self, call_next: CallNext, message: Received) -> None:
        """Start the handler, and return as soon as a slot is free for the next message."""
        task = asyncio.ensure_future(call_next(message))
        self._running[task], self._backlog = message, message.raw_message.metadata.num_pending
        task.add_done_callback(self._finished)
        if len(self._running) >= self._count:
            self._has_room.clear()
            await self._has_room.wait()

    def _finished(self, task: asyncio.Task[Any]) -> None:
        del self._running[task]
        self._has_room.set()

    def stop_waiting(self) -> None:
        """FastStream does not stop a subscriber while it is inside `run`."""
        self._has_room.set()

    async def drain(self, seconds: float) -> None:
        """Let running handlers finish, and give back the messages of those that take too long."""
        if self._running:
            await asyncio.wait(self._running, timeout=seconds)
        unfinished = dict(self._running)
        for task in unfinished:
            cancel(task)
        await asyncio.gather(*unfinished, return_exceptions=True)
        with suppress(Outage):
            for message in unfinished.values():
                await message.nack()


class Concurrency(BaseMiddleware[Any, Any]):
    """Runs each handler as a task. FastStream fetches again when this middleware returns."""

    def __init__(self, message: Any, /, *, context: Any, slots: Slots) -> None:
        super().__init__(message, context=context)
        self._slots = slots

    async def consume_scope(self, call_next: CallNext, msg: Received) -> None:
        await self._slots.run(call_next, msg)


class Heartbeat(BaseMiddleware[Any, Any]):
    """Tells JetStream that the handler is alive, so that no other worker gets its message."""

    async def consume_scope(self, call_next: CallNext, msg: Received) -> Any:
        beating = asyncio.create_task(self._beat())
        try:
            return await call_next(msg)
        finally:
            beating.cancel()

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(ACK_WAIT / 4)
            with suppress(Outage):
                await self.msg.in_progress()


class Tracing(BaseMiddleware[Any, Any]):
    """Continues the message's trace, and names its conversation in every log line."""

    async def consume_scope(self, call_next: CallNext, msg: Received) -> Any:
        conversation = Address.of(self.msg.subject).conversation
        structlog.contextvars.bind_contextvars(conversation=conversation)
        with tracing.span(self.msg.metadata.consumer, conversation, msg.headers):
            return await call_next(msg)
