"""The life of one WebSocket: hello, replay, then frames both ways until the ticket runs out."""

import asyncio
from datetime import UTC, datetime
from functools import cached_property
from typing import assert_never

import structlog
from starlette.websockets import WebSocket, WebSocketDisconnect

from sayso.contracts import frames
from sayso.contracts.commands import Reply
from sayso.contracts.events import Problem
from sayso.contracts.frames import Close
from sayso.event_store.conversation_log import START, BrokenLog, OtherHistory, Position
from sayso.gateway import metrics, problems
from sayso.gateway.admission import BadTicket, KeysUnavailable, Ticket
from sayso.gateway.channel import Channel
from sayso.gateway.gateway import Gateway
from sayso.gateway.listing import list_conversations
from sayso.gateway.paging import turns_before
from sayso.gateway.quotas import Quota, TooManySockets
from sayso.gateway.transfers import Transfers
from sayso.gateway.wire import Hangup, Wire
from sayso.messaging.bus import Outage
from sayso.runtime.tasks import background

log = structlog.get_logger()

_RENEW_AT = 0.7
"""Of a ticket's remaining life."""


async def serve_socket(gateway: Gateway, socket: WebSocket) -> None:
    """Of the handshake only `Origin` is ever read: no cookie, no token."""
    wire = Wire(socket)
    try:
        # A refused handshake shows in a page only as 1006, so accept first and then say why.
        await socket.accept()
        with metrics.SOCKETS.track_inprogress():
            await _admit(gateway, wire, socket.headers.get("origin"))
    except WebSocketDisconnect:
        pass
    except (Hangup, BadTicket, TooManySockets, KeysUnavailable, BrokenLog, Outage) as error:
        hangup = _as_hangup(error)
        metrics.REFUSALS.labels(hangup.problem.code).inc()
        log.info("socket.closed", code=hangup.problem.code, cause=hangup.cause)
        await wire.hang_up(hangup)


def _as_hangup(error: BaseException) -> Hangup:
    match error:
        case Hangup():
            return error
        case BadTicket():
            return Hangup(Close.BAD_TICKET, problems.NOT_SIGNED_IN, cause=str(error))
        case TooManySockets():
            return Hangup(Close.TOO_MANY, error.message)
        case BrokenLog():
            return Hangup(Close.UNAVAILABLE, problems.UNREADABLE, cause=str(error))
    return Hangup(Close.UNAVAILABLE, problems.UNAVAILABLE, cause=type(error).__name__)


async def _admit(gateway: Gateway, wire: Wire, origin: str | None) -> None:
    if not gateway.allows(origin):
        raise Hangup(Close.BAD_ORIGIN, problems.WRONG_PAGE, cause=problems.unknown_origin(origin))
    try:
        async with asyncio.timeout(gateway.settings.hello_timeout):
            hello = await wire.receive()
    except TimeoutError:
        cause = "No `hello` came within SAYSO_HELLO_TIMEOUT."
        raise Hangup(Close.NO_HELLO, problems.TOO_SLOW, cause=cause) from None
    if not isinstance(hello, frames.Hello):
        detail = f" {hello.problem.message}" if isinstance(hello, frames.Error) else ""
        raise Hangup(Close.BAD_FRAME, f"The first frame must be a valid `hello`.{detail}")
    ticket = await gateway.verifier.verify(hello.ticket)
    structlog.contextvars.bind_contextvars(conversation=hello.conversation)
    with gateway.quotas.socket_of(ticket.user.owner) as quota:
        async with gateway.channel(ticket.user, hello.conversation) as channel:
            session = _Session(gateway, wire, channel, ticket, quota)
            await session.run(Position(hello.cursor, hello.mark) if hello.cursor else START)


class _Session:
    def __init__(
        self, gateway: Gateway, wire: Wire, channel: Channel, ticket: Ticket, quota: Quota
    ) -> None:
        self._gateway, self._wire, self._channel = gateway, wire, channel
        self._ticket, self._quota = ticket, quota

    @cached_property
    def _transfers(self) -> Transfers:
        return Transfers(self._gateway, self._channel.address, self._quota)

    async def run(self, position: Position) -> None:
        self._count_frame()
        await self._replay(position)
        async with background(self._relay()):
            while True:
                try:
                    async with asyncio.timeout(self._ticket.seconds_left):
                        frame = await self._wire.receive()
                except TimeoutError:
                    frame = None
                if frame is None or self._ticket.seconds_left <= 0:
                    raise BadTicket("The ticket has expired.")
                self._count_frame()
                if answer := await self._answer(frame):
                    await self._wire.send(answer)

    async def _replay(self, position: Position) -> None:
        channel = self._channel
        try:
            turns = await channel.replay(position, self._gateway.settings.replay_turns)
        except OtherHistory:
            await self._reset()
            return
        if turns.events:
            await self._wire.send(channel.frame_of(turns.events))
        ready = frames.Ready(
            renew_in=self._renew_in(),
            older=turns.older,
            allowed_tools=channel.allowed_tools,
            time=datetime.now(UTC),
            takes_files=self._gateway.settings.attachments,
        )
        await self._wire.send(ready)

    async def _reset(self) -> None:
        await self._wire.send(frames.Reset())
        await self._replay(START)

    async def _relay(self) -> None:
        while True:
            try:
                frame = await self._channel.receive()
            except OtherHistory:
                await self._reset()
            else:
                if not isinstance(frame, frames.Events) or frame.events:
                    await self._wire.send(frame)

    async def _answer(
        self, frame: frames.ClientFrame | Reply | frames.Error
    ) -> frames.ServerFrame | None:
        match frame:
            case frames.Submit():
                await self._channel.submit(frame, self._ticket, self._quota)
                return None
            case frames.Ping():
                return frames.Pong()
            case frames.Renew():
                return await self._renew(frame.ticket)
            case frames.LoadOlder():
                return await self._older(frame.before)
            case frames.ListConversations():
                return await list_conversations(self._gateway.bus, self._ticket.user.owner, frame)
            case frames.Upload() | frames.Download():
                return await self._transfers.answer(frame)
            case frames.Hello():
                raise Hangup(Close.BAD_FRAME, "A socket takes one `hello`.")
            case Reply() | frames.Error():
                metrics.REFUSALS.labels("bad_frame").inc()
                return frame
            case _:
                assert_never(frame)

    async def _renew(self, fresh: str) -> frames.Renewed:
        ticket = await self._gateway.verifier.verify(fresh)
        if ticket.user != self._ticket.user:
            raise BadTicket("The new ticket is another user's.")
        self._ticket = ticket
        return frames.Renewed(renew_in=self._renew_in())

    async def _older(self, before: int) -> frames.Older | frames.Error:
        gateway = self._gateway
        try:
            turns = await turns_before(
                gateway.bus, self._channel.address, before, gateway.settings.replay_turns
            )
        except BrokenLog as error:
            log.info("older.refused", cause=str(error))
            return frames.Error(problem=Problem(code="bad_cursor", message=problems.UNREADABLE))
        return frames.Older(events=turns.events, older=turns.older)

    def _renew_in(self) -> float:
        return max(self._ticket.seconds_left * _RENEW_AT, 0)

    def _count_frame(self) -> None:
        if not self._quota.frames.take():
            raise Hangup(Close.TOO_MANY, problems.TOO_FAST, cause=problems.OVER_FRAME_LIMIT)
