"""One client's line to one conversation: commands go in, and frames come out in order.

Entries arrive by the log's RePublish, which is fast and can lose some. Each names the one before
it, so a gap shows; a lost last entry does not, so the head is checked now and then as well.
"""

import asyncio
import random
from collections import deque
from contextlib import suppress

from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.commands import Order, Reply
from sayso.contracts.events import BrowserEvent, for_browsers
from sayso.contracts.frames import Delta, Events, Submit
from sayso.contracts.people import User
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import Logged, parse, read_back, read_head
from sayso.event_store.stored import Stored
from sayso.gateway.paging import Page, latest_turns
from sayso.messaging.bus import Bus, Outage
from sayso.messaging.nats_client import Message
from sayso.runtime import tracing
from sayso.runtime.alarm import Alarm

_BACKLOG_BYTES = 512 * 1024
_WORKING_CHECK_SECONDS = 3.0
_IDLE_CHECK_SECONDS = 120.0


class Channel:
    def __init__(self, bus: Bus, user: User, conversation: str, reply_token: str) -> None:
        self._bus, self._user, self._reply_token = bus, user, reply_token
        self.address = Address(user.owner, conversation)
        self.cursor = 0
        self.allowed_tools: list[str] = []
        self._working = False
        self._trace: Message | None = None
        self._backlog: deque[Message] = deque()
        self._backlog_bytes = 0
        self._woken = asyncio.Event()
        self._entries = subjects.live("entry", self.address)
        self._deltas = subjects.live("delta", self.address)
        self._check_interval = _WORKING_CHECK_SECONDS
        self._check = Alarm(self._woken.set)

    async def replay(self, cursor: int, turns: int) -> Page:
        """All that came after `cursor`, or from cursor 0, the latest `turns` turns."""
        head = await read_head(self._bus, self.address)
        if cursor:
            self.cursor = cursor
            page = Page(await self._since_cursor(head), None)
        else:
            page = await latest_turns(self._bus, self.address, head, turns)
            self._reach(head)
        self._check_soon()
        self._ask_for_draft()
        return page

    def submit(self, frame: Submit) -> None:
        """Not waiting for the broker's ack: the client resends until the agent itself replies."""
        order = Order(
            id=frame.id, command=frame.command, user=self._user, reply_token=self._reply_token
        )
        address = Address(self.address.owner, frame.conversation or self.address.conversation)
        # A decision or a result continues the trace of the turn that asked for it.
        parent = self._trace if "call" in vars(frame.command) else None
        span = tracing.span(f"gateway {frame.command.type}", address.conversation, parent)
        with suppress(*Outage), span:
            subject = subjects.command("user", address)
            self._bus.nats.send(subject, to_json(order), headers=tracing.headers())
        self._check_soon()

    async def receive(self) -> Events | Delta | Reply:
        while True:
            if self._check.has_rung:
                frame: Events | Delta | Reply | None = await self._check_head()
            elif self._backlog:
                frame = self._frame(self._backlog.popleft())
            else:
                self._woken.clear()
                await self._woken.wait()
                continue
            if frame:
                return frame

    def offer(self, message: Message) -> None:
        """A reader that falls behind loses its backlog, and catches up from the log instead."""
        if self._backlog_bytes > _BACKLOG_BYTES:
            self._backlog.clear()
            self._backlog_bytes = 0
            self._check.ring_now()
        self._backlog.append(message)
        self._backlog_bytes += len(message.data)
        self._woken.set()

    def reconnected(self) -> None:
        self._check_interval = _WORKING_CHECK_SECONDS
        self._check.ring_within(random.random())

    def close(self) -> None:
        self._check.clear()

    def _frame(self, message: Message) -> Events | Delta | Reply | None:
        self._backlog_bytes -= len(message.data)
        if message.subject != self._entries:
            shape = Delta if message.subject == self._deltas else Reply
            return shape.model_validate_json(message.data)
        sequence = int(message.header(b"Nats-Sequence"))
        if sequence <= self.cursor:
            return None
        entry = parse(Stored(sequence, message.subject, message.data)).entry
        if entry.previous != self.cursor:
            self._check.ring_now()
            return None
        self._reach(Logged(sequence, entry))
        self._check_soon()
        events = for_browsers(entry.events)
        if any(event.type in ("call.validated", "call.released") for event in events):
            self._trace = message._replace(data=b"")
        return Events(cursor=sequence, events=events) if events else None

    async def _check_head(self) -> Events | None:
        longest = _WORKING_CHECK_SECONDS if self._working else _IDLE_CHECK_SECONDS
        self._check_interval = min(self._check_interval * 2, longest)
        self._check.clear()
        self._check.ring_within(self._check_interval)
        try:
            events = await self._since_cursor(await read_head(self._bus, self.address))
        except Outage:
            self._check_soon()
            return None
        self._ask_for_draft()
        if not events:
            return None
        self._check_soon()
        return Events(cursor=self.cursor, events=events)

    async def _since_cursor(self, head: Logged | None) -> list[BrowserEvent]:
        # A leader that was just deposed can be behind what the client has already seen.
        if head is None or head.sequence < self.cursor:
            return []
        newest_first = [
            for_browsers(logged.entry.events)
            async for logged in read_back(self._bus, self.address, head, after=self.cursor)
        ]
        self._reach(head)
        return [event for events in reversed(newest_first) for event in events]

    def _reach(self, head: Logged | None) -> None:
        if head:
            self.cursor, turn = head.sequence, head.entry.open_turn
            self._working = turn is not None and turn.working
            self.allowed_tools = list(head.entry.allowances)

    def _check_soon(self) -> None:
        self._check_interval = _WORKING_CHECK_SECONDS
        self._check.ring_within(self._check_interval)

    def _ask_for_draft(self) -> None:
        if self._working:
            with suppress(*Outage):
                self._bus.nats.send(subjects.signal("resend", self.address))
