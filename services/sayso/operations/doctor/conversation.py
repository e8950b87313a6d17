"""Checks all the services together, by having one short conversation as a page would."""

import secrets
from collections.abc import AsyncIterator

from pydantic import TypeAdapter
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from sayso.contracts import events, frames
from sayso.contracts.base import SaysoError
from sayso.contracts.commands import Decline, Erase, Reply, Send, UserCommand
from sayso.gateway.settings import TicketSettings
from sayso.operations.doctor.findings import Finding, is_set
from sayso.runtime.settings import load
from sayso.tickets import mint_ticket

USER = "sayso-doctor"
_MESSAGE = (
    "This is a test of the installation. Call one tool that only reads, with any valid arguments. "
    "If the call is declined, answer with one word."
)
_FRAME: TypeAdapter[frames.ServerFrame] = TypeAdapter(frames.ServerFrame)


async def check(url: str | None, ticket: str | None) -> AsyncIterator[Finding]:
    if url is None:
        yield Finding("skip", "--gateway is not given.")
        return
    ticket = ticket.strip() if ticket else _own_ticket()
    try:
        async with connect(url, max_size=None) as socket:
            tab = _Tab(socket)
            if ticket is None:
                yield await _without_a_ticket(tab)
                return
            await tab.hello(ticket)
            yield Finding("ok", "The gateway takes the ticket.")
            async for finding in _converse(tab):
                yield finding
    except (OSError, WebSocketException) as error:
        raise SaysoError(f"Cannot talk to {url} ({error}).") from None


def _own_ticket() -> str | None:
    """With public keys, only the app can sign one."""
    settings = load(TicketSettings) if is_set("SAYSO_TICKET_SECRET") else None
    if not (settings and settings.ticket_secret):
        return None
    key = settings.ticket_secret.get_secret_value()
    lifetime = int(min(300, settings.ticket_max_lifetime))
    return mint_ticket(USER, key=key, issuer=settings.ticket_issuer, lifetime=lifetime)


async def _without_a_ticket(tab: "_Tab") -> Finding:
    try:
        await tab.hello("none")
    except _Refused as closed:
        if closed.code != "bad_ticket":
            raise
    return Finding(
        "warn", "The gateway answers, but no turn was tried. Give --ticket one from your app."
    )


async def _converse(tab: "_Tab") -> AsyncIterator[Finding]:
    """Every call is declined, so nothing runs in the app."""
    await tab.command(Send(text=_MESSAGE))
    cards = 0
    while not isinstance(event := await tab.next_event(), events.TurnEnded):
        if isinstance(event, events.CallValidated):
            cards += 1
            await tab.submit(Decline(call=event.call))
    await tab.command(Erase())
    if event.outcome != "completed":
        problem = event.problem
        cause = f"{problem.code}: {problem.message.rstrip('.')}" if problem else event.outcome
        raise SaysoError(f"The turn did not complete ({cause}). See the chat-agent's log.")
    if cards:
        yield Finding("ok", "The model proposed a call, it became a card, and the turn completed.")
    else:
        yield Finding("warn", "The turn completed with no call, so the validator was not tried.")


class _Refused(SaysoError):
    def __init__(self, problem: events.Problem) -> None:
        super().__init__(f"The gateway says {problem.code}: {problem.message}")
        self.code = problem.code


class _Tab:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._events: list[events.BrowserEvent] = []

    async def hello(self, ticket: str) -> None:
        hello = frames.Hello(ticket=ticket, conversation=f"doctor-{secrets.token_hex(8)}")
        await self._socket.send(hello.model_dump_json())
        while not isinstance(await self._receive(), frames.Ready):
            pass

    async def submit(self, command: UserCommand) -> str:
        frame = frames.Submit(id=secrets.token_hex(8), command=command)
        await self._socket.send(frame.model_dump_json())
        return frame.id

    async def command(self, command: UserCommand) -> None:
        id = await self.submit(command)
        while not (isinstance(reply := await self._receive(), Reply) and reply.id == id):
            pass
        if reply.refusal:
            raise _Refused(reply.refusal)

    async def next_event(self) -> events.BrowserEvent:
        while not self._events:
            await self._receive()
        return self._events.pop(0)

    async def _receive(self) -> frames.ServerFrame:
        frame = _FRAME.validate_json(await self._socket.recv())
        if isinstance(frame, frames.Error):
            raise _Refused(frame.problem)
        if isinstance(frame, frames.Events):
            self._events += frame.events
        return frame
