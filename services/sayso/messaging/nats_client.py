"""nats-py's client, with a short path for the sixty messages of a turn.

nats-py still connects, reconnects, parses and flushes. But it passes each message through several
coroutines, a queue and a task, and parses headers that nobody reads. `send` and `hear` do not.
They use its private members, so pyproject.toml holds it to one minor version.
"""

import asyncio
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from nats import errors
from nats.aio.client import Client
from nats.aio.subscription import Subscription

_WHITESPACE = re.compile(r"\s")
_HEADER = re.compile(r"\r\n([^\s:]+):[ \t]*([^\r\n]*)")
_STATUS = slice(len("NATS/1.0 "), len("NATS/1.0 408"))


class Message(NamedTuple):
    subject: str
    reply: str
    data: bytes
    head: bytes
    """The status line and the headers, as they came."""

    @property
    def status(self) -> str:
        """What the server answers in place of a message, such as `408`."""
        code = self.head[_STATUS]
        return code.decode() if code.isdigit() else ""

    def header(self, name: bytes) -> bytes:
        """One header's value, without parsing the others."""
        return self.head.partition(b"\r\n%b: " % name)[2].partition(b"\r\n")[0]

    @property
    def headers(self) -> dict[str, str]:
        return dict(_HEADER.findall(self.head.decode(errors="replace")))


class NatsClient(Client):
    def __init__(self) -> None:
        super().__init__()
        self._receivers: dict[int, Callable[[Message], None]] = {}

    def send(
        self,
        subject: str,
        payload: bytes = b"",
        reply: str = "",
        headers: Mapping[str, str] | None = None,
    ) -> None:
        """`publish` without waiting for room. Pings end a connection that has stopped reading."""
        if not subject or _WHITESPACE.search(subject + reply):
            raise errors.BadSubjectError
        head = _head(headers) if headers else b""
        if (size := len(head) + len(payload)) > self._max_payload:
            raise errors.MaxPayloadError
        verb = f"HPUB {subject} {reply} {len(head)}" if head else f"PUB {subject} {reply}"
        command = b"%b %d\r\n%b%b\r\n" % (verb.encode(), size, head, payload)
        is_connected = self.is_connected
        if not is_connected:
            self._check_room(len(command))
        self._pending.append(command)
        self._pending_data_size += len(command)
        self.stats["out_msgs"] += 1
        # A reconnect flushes what was sent meanwhile.
        if is_connected and self._flush_queue and self._flush_queue.empty():
            self._flush_queue.put_nowait(asyncio.Future())

    async def hear(self, subject: str, receive: Callable[[Message], None]) -> Subscription:
        """`receive` is called as each message is read, so it must be quick."""
        # First, because `subscribe` can wait for room after it has sent its request.
        self._receivers[sid := self._sid + 1] = receive
        try:
            return await self.subscribe(subject)
        except BaseException:
            self._remove_sub(sid)
            raise

    def _check_room(self, size: int) -> None:
        if self.is_closed:
            raise errors.ConnectionClosedError
        if self._pending_data_size + size > self._max_pending_size:
            raise errors.OutboundBufferLimitError

    def _remove_sub(self, sid: int, max_msgs: int = 0) -> None:
        super()._remove_sub(sid, max_msgs)
        self._receivers.pop(sid, None)

    async def _process_msg(
        self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: bytes
    ) -> None:
        if (receive := self._receivers.get(sid)) is None:
            await super()._process_msg(sid, subject, reply, data, headers)
            return
        try:
            receive(Message(subject.decode(), reply.decode(), data, headers or b""))
        except Exception as error:  # It would end the loop that reads the connection.
            await self._error_cb(error)


def _head(headers: Mapping[str, str]) -> bytes:
    lines = "NATS/1.0\r\n"
    for name, value in headers.items():
        if not value.isprintable():
            raise errors.BadHeaderError(name)
        lines += f"{name}: {value}\r\n"
    return f"{lines}\r\n".encode()
