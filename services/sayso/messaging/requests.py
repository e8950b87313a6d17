"""Pipelined requests to JetStream.

A turn makes some thirty. Through nats-py each costs a task, a random inbox and, for a get, a run
of the e-mail parser. Here a batch shares one inbox, and all share one timer.
"""

import asyncio
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from nats import errors
from nats.js.errors import APIError
from pydantic_core import from_json

from sayso.messaging.nats_client import Message, NatsClient
from sayso.runtime.alarm import Alarm

TIMEOUT = 3.0

Request = tuple[str, bytes, dict[str, str] | None]
"""A subject, a payload and headers."""


class _Batch(NamedTuple):
    size: int
    replies: list[bytes]
    done: asyncio.Future[None]
    due: float


class Requester:
    def __init__(self, client: NatsClient) -> None:
        self._client, self._inbox = client, client.new_inbox()
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count()
        self._open: dict[str, _Batch] = {}
        self._alarm = Alarm(self._time_out)

    async def listen(self) -> None:
        await self._client.hear(f"{self._inbox}.*", self._receive)

    async def send(self, requests: Sequence[Request]) -> list[dict[str, Any]]:
        """Send in order, and return the replies as they came. Raises if any is an error."""
        if not requests:
            return []
        loop, inbox = self._loop, f"{self._inbox}.{next(self._numbers)}"
        for subject, payload, headers in requests:
            self._client.send(subject, payload, inbox, headers)
        batch = _Batch(len(requests), [], loop.create_future(), loop.time() + TIMEOUT)
        self._open[inbox] = batch
        self._alarm.ring_within(TIMEOUT)
        try:
            await batch.done
        finally:
            del self._open[inbox]
        return list(map(_checked, batch.replies))

    def _receive(self, reply: Message) -> None:
        batch = self._open.get(reply.subject)
        if batch and not batch.done.done():
            batch.replies.append(reply.data)
            if len(batch.replies) == batch.size:
                batch.done.set_result(None)

    def _time_out(self) -> None:
        """Batches fall due in the order in which they were opened."""
        self._alarm.clear()
        for batch in self._open.values():
            if (left := batch.due - self._loop.time()) > 0:
                self._alarm.ring_within(left)
                return
            if not batch.done.done():
                batch.done.set_exception(errors.TimeoutError())


def _checked(data: bytes) -> dict[str, Any]:
    if not data:
        raise errors.NoRespondersError
    reply: dict[str, Any] = from_json(data)
    if "error" in reply:
        raise APIError.from_error(reply["error"])
    return reply
