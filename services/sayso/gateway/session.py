"""The life of one WebSocket: hello, replay, then frames both ways until the ticket runs out."""

import asyncio
from datetime import UTC, datetime
from typing import assert_never

import structlog
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from sayso.contracts import frames
from sayso.contracts.commands import Reply
from sayso.contracts.events import Problem
from sayso.contracts.frames import Close
from sayso.event_store.conversation_log import BrokenLog, read_index
from sayso.gateway import metrics
from sayso.gateway.admission import BadTicket, KeysUnavailable, Ticket
from sayso.gateway.channel import Channel
from sayso.gateway.paging import turns_before
from sayso.gateway.quotas import Quota, TooManySockets
from sayso.gateway.screening import screen
from sayso.gateway.switchboard import Switchboard
from sayso.gateway.wire import Gone, Hangup, Wire
from sayso.messaging.bus import Outage
from sayso.runtime.tasks import background

log = structlog.get_logger()

_RENEW_AT = 0.7
"""Of a ticket's remaining life."""


class SocketEndpoint:
    """Of the handshake only `Origin` is ever read: no cookie, no token."""

    def __init__(self, board: Switchboard) -> None:
        self._board = board

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        wire, origin = Wire(receive, send), Headers(scope=scope).get("origin")
        try:
            # A refused handshake shows in a page only as 1006, so accept first and then say why.
            async with wire.accepted():
                with metrics.SOCKETS.track_inprogress():
                    await _admit(self._board, wire, origin)
        except Gone:
            pass
        except (Hangup, BadTicket, TooManySockets, KeysUnavailable, BrokenLog, *Outage) as error:
            hangup = _as_hangup(error)
            metrics.REFUSALS.labels(hangup.problem.code).inc()
            log.info("socket.closed", code=hangup.problem.code, reason=hangup.problem.message)
            await wire.hang_up(hangup)


def _as_hangup(error: BaseException) -> Hangup:
    match error:
        case Hangup():
            return error
        case BadTicket():
            return Hangup(Close.BAD_TICKET, str(error))
        case TooManySockets():
            return Hangup(Close.TOO_MANY, str(error))
        case BrokenLog():
            return Hangup(Close.UNAVAILABLE, str(error))
    return Hangup(Close.UNAVAILABLE, "The assistant is unavailable for a moment.")


async def _admit(board: Switchboard, wire: Wire, origin: str | None) -> None:
    if not board.allows(origin):
        raise Hangup(Close.BAD_ORIGIN, "This page's origin is not in SAYSO_ALLOWED_ORIGINS.")
    try:
        async with asyncio.timeout(board.settings.hello_timeout):
            hello = await wire.receive()
    except TimeoutError:
        raise Hangup(Close.NO_HELLO, "No `hello` came in time.") from None
    if not isinstance(hello, frames.Hello):
        detail = f" {hello.problem.message}" if isinstance(hello, frames.Error) else ""
        raise Hangup(Close.BAD_FRAME, f"The first frame must be a valid `hello`.{detail}")
    ticket = await board.verifier.verify(hello.ticket)
    structlog.contextvars.bind_contextvars(conversation=hello.conversation)
    with board.quotas.seat(ticket.user.owner) as quota:
        async with board.channel(ticket.user, hello.conversation) as channel:
            await _Session(board, wire, channel, ticket, quota).run(hello.cursor)


class _Session:
    def __init__(
        self, board: Switchboard, wire: Wire, channel: Channel, ticket: Ticket, quota: Quota
    ) -> None:
        self._board, self._wire, self._channel = board, wire, channel
        self._ticket, self._quota = ticket, quota

    async def run(self, cursor: int) -> None:
        self._count_frame()
        await self._replay(cursor)
        self._expiry = asyncio.timeout(self._ticket.seconds_left)
        try:
            async with self._expiry, background(self._relay()):
                while True:
                    frame = await self._wire.receive()
                    self._count_frame()
                    if answer := await self._answer(frame):
                        await self._wire.send(answer)
        except TimeoutError:
            if self._expiry.expired():
                raise BadTicket("The ticket has expired.") from None
            raise

    async def _replay(self, cursor: int) -> None:
        channel = self._channel
        page = await channel.replay(cursor, self._board.settings.replay_turns)
        if page.events:
            await self._wire.send(frames.Events(cursor=channel.cursor, events=page.events))
        ready = frames.Ready(
            renew_in=self._renew_in(),
            older=page.older,
            allowed_tools=channel.allowed_tools,
            time=datetime.now(UTC),
        )
        await self._wire.send(ready)

    async def _relay(self) -> None:
        while True:
            await self._wire.send(await self._channel.receive())

    async def _answer(
        self, frame: frames.ClientFrame | Reply | frames.Error
    ) -> frames.ServerFrame | None:
        match frame:
            case frames.Submit():
                if problem := screen(frame, self._ticket, self._quota):
                    metrics.REFUSALS.labels(problem.code).inc()
                    return Reply(id=frame.id, refusal=problem)
                self._channel.submit(frame)
                return None
            case frames.Ping():
                return frames.Pong()
            case frames.Renew():
                return await self._renew(frame.ticket)
            case frames.LoadOlder():
                return await self._older(frame.before)
            case frames.ListConversations():
                _, index = await read_index(self._board.bus, self._channel.address.owner)
                return frames.Conversations(conversations=index.conversations)
            case frames.Hello():
                raise Hangup(Close.BAD_FRAME, "A socket takes one `hello`.")
            case Reply() | frames.Error():
                metrics.REFUSALS.labels("bad_frame").inc()
                return frame
            case _:
                assert_never(frame)

    async def _renew(self, fresh: str) -> frames.Renewed:
        ticket = await self._board.verifier.verify(fresh)
        if ticket.user != self._ticket.user:
            raise BadTicket("The new ticket is another user's.")
        self._ticket = ticket
        self._expiry.reschedule(asyncio.get_running_loop().time() + ticket.seconds_left)
        return frames.Renewed(renew_in=self._renew_in())

    async def _older(self, before: int) -> frames.Older | frames.Error:
        board = self._board
        try:
            page = await turns_before(
                board.bus, self._channel.address, before, board.settings.replay_turns
            )
        except BrokenLog as error:
            return frames.Error(problem=Problem(code="bad_cursor", message=str(error)))
        return frames.Older(events=page.events, older=page.older)

    def _renew_in(self) -> float:
        return max(self._ticket.seconds_left * _RENEW_AT, 0)

    def _count_frame(self) -> None:
        if not self._quota.frames.take():
            limit = self._quota.frames.per_minute
            raise Hangup(Close.TOO_MANY, f"At most {limit} frames a minute.")
