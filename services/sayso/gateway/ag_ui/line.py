"""A run's side of a channel. It does what a page does: resend commands, and keep up."""

import asyncio
import time
from contextlib import suppress

from sayso.contracts import events
from sayso.contracts.commands import Reply
from sayso.contracts.frames import Delta, Events, Submit
from sayso.contracts.limits import FRAME_BYTES
from sayso.event_store.conversation_log import read_back, read_entry
from sayso.gateway.admission import Ticket
from sayso.gateway.ag_ui.refusal import Refusal
from sayso.gateway.ag_ui.thread import Thread
from sayso.gateway.channel import Channel
from sayso.gateway.quotas import Quota
from sayso.gateway.screening import screen
from sayso.messaging.bus import Bus

_RESEND_SECONDS = 3.0


def count_frame(quota: Quota) -> None:
    if not quota.frames.take():
        limit = quota.frames.per_minute
        raise Refusal("too_many", f"At most {limit} requests and commands a minute.", 429)


class Line:
    def __init__(
        self, bus: Bus, channel: Channel, ticket: Ticket, quota: Quota, turns: int
    ) -> None:
        self._bus, self._channel, self._ticket, self._quota = bus, channel, ticket, quota
        self._turns, self._cursor = turns, 0
        self.thread = Thread()

    async def catch_up(self) -> None:
        page = await self._channel.replay(self._cursor, self._turns)
        self._apply(page.events)

    async def listen(self, seconds: float) -> Reply | None:
        """Take in the next frame, if one comes in time."""
        frame = None
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                frame = await self._channel.receive()
        match frame:
            case Events():
                self._apply(frame.events)
            case Delta():
                self.thread.write(frame)
            case Reply():
                return frame
            case None:
                # The channel may have been cut off with events in hand.
                await self.catch_up()
        return None

    async def carry_out(self, frame: Submit) -> Reply:
        """When the reply is returned, the thread already shows what the command did."""
        count_frame(self._quota)
        if len(frame.model_dump_json().encode()) > FRAME_BYTES:
            raise Refusal("too_large", f"A message or an edit may have {FRAME_BYTES} bytes.")
        if problem := screen(frame, self._ticket, self._quota):
            return Reply(id=frame.id, refusal=problem)
        while True:
            self._channel.submit(frame)
            resend_at = time.monotonic() + _RESEND_SECONDS
            while (left := resend_at - time.monotonic()) > 0:
                reply = await self.listen(left)
                if reply and reply.id == frame.id:
                    await self.catch_up()
                    return reply

    async def awaits_verdict(self) -> bool:
        """Browsers hear nothing of a call until it is valid, so only the log can say."""
        address, judged = self._channel.address, set()
        newest = await read_entry(self._bus, address, self._cursor)
        async for _, entry in read_back(self._bus, address, newest):
            for event in reversed(entry.events):
                match event:
                    case events.CallValidated() | events.EditRejected() | events.CallClosed():
                        judged.add(event.call)
                    case events.CallProposed() if event.call not in judged:
                        return True
                    case events.StepRecorded():
                        return False
        return False

    def _apply(self, news: list[events.BrowserEvent]) -> None:
        self._cursor = self._channel.cursor
        for event in news:
            if isinstance(event, events.ConversationErased):
                raise Refusal("erased", "This conversation was deleted.")
            self.thread.apply(event)
