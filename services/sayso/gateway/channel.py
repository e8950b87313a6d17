"""One client's connection to one conversation: commands go in, and frames come out in order.

New entries arrive by the log's RePublish, which is fast but can lose some. Each entry names the
one before it, so a gap shows. The loss of the last one does not, so the channel also reads the
head of the log now and then.
"""

import asyncio
import random
import time
from collections import deque
from collections.abc import Collection, Mapping
from contextlib import suppress

from nats.aio.msg import Msg

from sayso.contracts import subjects
from sayso.contracts.commands import Reply
from sayso.contracts.events import BrowserEvent, for_browsers
from sayso.contracts.frames import Delta, Events, Submit
from sayso.contracts.log import OpenTurn
from sayso.contracts.people import User
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import (
    START,
    Logged,
    Position,
    parse,
    read_back,
    read_head,
)
from sayso.gateway import metrics
from sayso.gateway.admission import Ticket
from sayso.gateway.paging import Turns, latest_turns
from sayso.gateway.quotas import Quota
from sayso.gateway.submitting import Submitter
from sayso.messaging.bus import Bus, Outage
from sayso.runtime import tracing

_BACKLOG_BYTES = 512 * 1024
_WORKING_CHECK_SECONDS = 3.0
_IDLE_CHECK_SECONDS = 120.0


class Channel:
    def __init__(
        self,
        bus: Bus,
        user: User,
        conversation: str,
        token: str,
        origins: Collection[str] = (),
    ) -> None:
        self._bus = bus
        self.address = Address(user.owner, conversation)
        self.position = START
        self.open_turn: OpenTurn | None = None
        self.allowed_tools: list[str] = []
        self._submitter = Submitter(bus, token, origins)
        self._trace: Mapping[str, str] | None = None
        self._backlog: deque[Msg | Reply] = deque()
        self._backlog_bytes = 0
        self._woken = asyncio.Event()
        self._check_interval = _WORKING_CHECK_SECONDS
        self._check_at = time.monotonic() + _WORKING_CHECK_SECONDS

    async def replay(self, position: Position, turns: int) -> Turns:
        """All that came after `position`, or from the start, the latest `turns` turns.

        Raises `OtherHistory`.
        """
        head = await read_head(self._bus, self.address)
        if position == START:
            found = await latest_turns(self._bus, self.address, head, turns)
        else:
            found = Turns(await self._events_after(position, head), None)
        await self._ask_for_draft(head)
        self._move_to(head)
        self._check_soon()
        return found

    def frame_of(self, events: list[BrowserEvent]) -> Events:
        return Events(cursor=self.position.sequence, mark=self.position.mark, events=events)

    async def submit(self, frame: Submit, ticket: Ticket, quota: Quota) -> None:
        """The reply comes through `receive`. If none does, the client must submit it again."""
        # A decision or a result continues the trace of the turn that asked for it.
        parent = self._trace if "call" in vars(frame.command) else None
        conversation = frame.conversation or self.address.conversation
        with tracing.span(f"gateway {frame.command.type}", conversation, parent):
            address = self.address._replace(conversation=conversation)
            if problem := await self._submitter.submit(address, frame, ticket, quota):
                metrics.REFUSALS.labels(problem.code).inc()
                self._backlog.append(Reply(id=frame.id, refusal=problem))
        self._check_soon()
        self._woken.set()

    async def receive(self) -> Events | Delta | Reply:
        """`Events` is empty for an entry that no browser may see. Raises `OtherHistory`."""
        while True:
            frame: Events | Delta | Reply | None = None
            if (wait := self._check_at - time.monotonic()) <= 0:
                frame = await self._check_head()
            elif self._backlog:
                frame = self._frame(self._backlog.popleft())
            else:
                self._woken.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._woken.wait()
            if frame:
                return frame

    def take_reply(self, subject: str, reply: Reply) -> None:
        if self._submitter.accept(subject, reply):
            self._backlog.append(reply)
            self._woken.set()

    async def take_live(self, message: Msg) -> None:
        """A reader that falls behind loses its backlog, and catches up from the log instead."""
        if self._backlog_bytes > _BACKLOG_BYTES:
            self._backlog.clear()
            self._backlog_bytes = 0
            self._check_within(0)
        self._backlog.append(message)
        self._backlog_bytes += len(message.data)
        self._woken.set()

    def reconnected(self) -> None:
        """Each channel picks its own moment, so that they do not all ask NATS at once."""
        self._check_interval = _WORKING_CHECK_SECONDS
        self._check_within(random.random())

    def _frame(self, message: Msg | Reply) -> Events | Delta | Reply | None:
        if isinstance(message, Reply):
            return message
        self._backlog_bytes -= len(message.data)
        if message.subject == subjects.live("delta", self.address):
            return Delta.model_validate_json(message.data)
        logged = parse(int((message.headers or {})["Nats-Sequence"]), message.data)
        if logged.position == self.position:
            return None
        if logged.sequence <= self.position.sequence or not logged.follows(self.position):
            self._check_within(0)  # A gap, a late copy or a restore. The log will tell which.
            return None
        self._move_to(logged)
        self._check_soon()
        events = for_browsers(logged.entry.events)
        if any(event.type in ("call.validated", "call.released") for event in events):
            self._trace = message.headers
        return self.frame_of(events)

    async def _check_head(self) -> Events | None:
        is_working = self.open_turn and self.open_turn.working
        longest = _WORKING_CHECK_SECONDS if is_working else _IDLE_CHECK_SECONDS
        self._check_interval = min(self._check_interval * 2, longest)
        self._check_at = time.monotonic() + self._check_interval
        before = self.position
        try:
            head = await read_head(self._bus, self.address)
            events = await self._events_after(before, head)
        except Outage:
            self._check_soon()
            return None
        await self._ask_for_draft(head)
        self._move_to(head)
        if self.position == before:
            return None
        self._check_soon()
        return self.frame_of(events)

    async def _events_after(self, position: Position, head: Logged | None) -> list[BrowserEvent]:
        newest_first = [
            for_browsers(logged.entry.events)
            async for logged in read_back(self._bus, self.address, head, after=position)
        ]
        return [event for events in reversed(newest_first) for event in events]

    def _move_to(self, head: Logged | None) -> None:
        self.position = head.position if head else START
        self.open_turn = head.entry.open_turn if head else None
        self.allowed_tools = list(head.entry.allowances) if head else []

    def _check_soon(self) -> None:
        self._check_interval = _WORKING_CHECK_SECONDS
        self._check_within(_WORKING_CHECK_SECONDS)

    def _check_within(self, seconds: float) -> None:
        if (at := time.monotonic() + seconds) < self._check_at:
            self._check_at = at
            self._woken.set()

    async def _ask_for_draft(self, head: Logged | None) -> None:
        if head and head.entry.open_turn and head.entry.open_turn.working:
            await self._bus.notify(subjects.signal("resend", self.address))
