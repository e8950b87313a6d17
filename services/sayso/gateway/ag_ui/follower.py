"""Does for a run what a page does for itself: keeps up with the log, and resends commands."""

import asyncio
from contextlib import suppress

from sayso.contracts import events
from sayso.contracts.commands import Reply
from sayso.contracts.frames import Delta, Events, Submit
from sayso.contracts.limits import FRAME_BYTES
from sayso.gateway import problems
from sayso.gateway.admission import Ticket
from sayso.gateway.ag_ui.thread import Thread
from sayso.gateway.channel import Channel
from sayso.gateway.quotas import Quota
from sayso.gateway.refusal import Refusal

_RESEND_SECONDS = 3.0


def count_frame(quota: Quota) -> None:
    if not quota.frames.take():
        raise Refusal("too_many", problems.TOO_FAST, 429, cause=problems.OVER_FRAME_LIMIT)


class Follower:
    def __init__(self, channel: Channel, ticket: Ticket, quota: Quota, turns: int) -> None:
        self._channel, self._ticket, self._quota, self._turns = channel, ticket, quota, turns
        self.thread = Thread()

    @property
    def awaits_verdict(self) -> bool:
        return self._channel.open_turn is not None and self._channel.open_turn.awaits_verdict

    async def catch_up(self) -> None:
        self._apply((await self._channel.replay(self._channel.position, self._turns)).events)

    async def listen(self) -> Reply | None:
        """Take in the next frame. Every entry of the log makes one, even if it has no events."""
        match frame := await self._channel.receive():
            case Events():
                self._apply(frame.events)
            case Delta():
                self.thread.write(frame)
            case Reply():
                return frame
        return None

    async def carry_out(self, frame: Submit) -> Reply:
        """When the reply is returned, the thread already shows what the command did."""
        count_frame(self._quota)
        if len(frame.model_dump_json().encode()) > FRAME_BYTES:
            raise Refusal("too_large", f"A message or an edit may have {FRAME_BYTES} bytes.")
        reply = None
        while not (reply and reply.id == frame.id):
            await self._channel.submit(frame, self._ticket, self._quota)
            with suppress(TimeoutError):
                async with asyncio.timeout(_RESEND_SECONDS):
                    while not (reply and reply.id == frame.id):
                        reply = await self.listen()
        await self.catch_up()
        return reply

    def _apply(self, new: list[events.BrowserEvent]) -> None:
        for event in new:
            if isinstance(event, events.ConversationErased):
                raise Refusal("erased", "This conversation was deleted.")
            self.thread.apply(event)
