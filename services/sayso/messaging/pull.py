"""Takes messages from a durable consumer, never more than there are free slots for.

FastStream's pull subscriber fetches ahead of its workers, and what waits gets no heartbeat.
"""

import asyncio
import itertools
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress

from sayso.contracts.subjects import Consumer
from sayso.messaging import streams
from sayso.messaging.bus import Bus, Outage
from sayso.messaging.delivery import Delivery
from sayso.messaging.nats_client import Message
from sayso.runtime.tasks import background

_PULL_SECONDS = 2
_HEARTBEAT_SECONDS = streams.ACK_WAIT / 4

Process = Callable[[Delivery], Coroutine[None, None, None]]


class _Puller:
    def __init__(self, bus: Bus, consumer: Consumer, process: Process, slots: int) -> None:
        self._bus, self._process, self._slots = bus, process, slots
        self._requests = f"$JS.API.CONSUMER.MSG.NEXT.{consumer.stream}.{consumer.name}"
        self.inbox = bus.nats.new_inbox()
        self._running: dict[asyncio.Task[None], Delivery] = {}
        # After a freeze, an old request's messages can arrive together with a new one's.
        self._surplus: deque[Delivery] = deque()
        self._reply_subject = ""
        self._awaited = 0
        self._pull_ended = asyncio.Event()
        self._slot_freed = asyncio.Event()

    async def pull(self) -> None:
        """Keep one request open. The server sends each message the moment that it has it."""
        for number in itertools.count():
            while len(self._running) >= self._slots:
                self._slot_freed.clear()
                await self._slot_freed.wait()
            self._awaited = self._slots - len(self._running)
            self._reply_subject = f"{self.inbox}.{number}"
            self._pull_ended.clear()
            request = b'{"batch":%d,"expires":%d}' % (self._awaited, _PULL_SECONDS * 10**9)
            if self._bus.nats.is_connected:
                with suppress(*Outage):
                    self._bus.nats.send(self._requests, request, self._reply_subject)
            with suppress(TimeoutError):
                async with asyncio.timeout(_PULL_SECONDS + 0.5):
                    await self._pull_ended.wait()

    def receive(self, message: Message) -> None:
        if not message.reply:
            # A status. 408 is the request's normal end; after any other, wait the request out.
            if (message.subject, message.status) == (self._reply_subject, "408"):
                self._pull_ended.set()
            return
        delivery = Delivery(self._bus.nats, message)
        if len(self._running) < self._slots:
            self._start(delivery)
        else:
            self._surplus.append(delivery)
        self._awaited -= 1
        if self._awaited <= 0:
            self._pull_ended.set()

    def _start(self, delivery: Delivery) -> None:
        task = asyncio.create_task(self._process(delivery))
        self._running[task] = delivery
        task.add_done_callback(self._free)

    def _free(self, task: asyncio.Task[None]) -> None:
        del self._running[task]
        if self._surplus:
            self._start(self._surplus.popleft())
        else:
            self._slot_freed.set()

    async def heartbeat(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            with suppress(*Outage):
                for delivery in (*self._running.values(), *self._surplus):
                    delivery.in_progress()

    async def drain(self) -> None:
        """Let running work finish, and hand back at once what does not."""
        self._hand_back(self._surplus)
        self._surplus.clear()
        if self._running:
            await asyncio.wait(self._running, timeout=self._bus.settings.drain_timeout)
        unfinished = dict(self._running)
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)
        self._hand_back(unfinished.values())

    def _hand_back(self, deliveries: Iterable[Delivery]) -> None:
        with suppress(*Outage):
            for delivery in deliveries:
                delivery.nak()


@asynccontextmanager
async def pulling(
    bus: Bus, consumer: Consumer, process: Process, slots: int
) -> AsyncIterator[None]:
    await streams.wait_for(bus, consumer)
    puller = _Puller(bus, consumer, process, slots)
    subscription = await bus.nats.hear(f"{puller.inbox}.*", puller.receive)
    async with background(puller.heartbeat()):
        try:
            async with background(puller.pull()):
                yield
        finally:
            with suppress(*Outage):
                await asyncio.wait_for(subscription.drain(), 1)  # type: ignore[no-untyped-call]
            await puller.drain()
