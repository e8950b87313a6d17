"""A scripted tab. It reconnects, resends and runs its grants as the browser package does."""

import asyncio
import json
import secrets
from contextlib import suppress

from pydantic import TypeAdapter
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from sayso.contracts.commands import Report
from sayso.contracts.frames import Hello, Ping, ServerFrame, Submit
from sayso.contracts.people import User
from sayso.contracts.subjects import Address
from tests.chaos.evidence import Exchange, View
from tests.support.stack import ISSUER, ticket

_SILENCE = 5
"""A frozen gateway keeps its sockets open, so silence counts as a broken link."""
_RESEND_AFTER = 2
_FRAME = TypeAdapter(ServerFrame)


class Tab:
    def __init__(self, subject, conversation, *, gateways, api, evidence, chance):
        self.subject, self._gateways, self._api = subject, gateways, api
        self._evidence, self._chance = evidence, chance
        self.address = Address(User(issuer=ISSUER, subject=subject).owner, conversation)
        self.nonce = secrets.token_hex(16)
        self._socket, self._replies, self._started = None, {}, set()
        self._changed, self._one_command = asyncio.Condition(), asyncio.Lock()
        self._forget_events()

    def _forget_events(self):
        self.events, self._cursor, self._mark = [], 0, None
        self._evidence.views.append(View(self.address, self.events))

    async def stay_connected(self):
        # An error in closing the socket can take the place of the cancellation, and is suppressed.
        while not asyncio.current_task().cancelling():
            url = self._chance.choice(self._gateways)
            with suppress(OSError, WebSocketException):
                options = {"open_timeout": _SILENCE, "close_timeout": 0, "max_size": None}
                async with connect(url, proxy=None, **options) as socket:
                    await self._listen(socket)
            await asyncio.sleep(self._chance.uniform(0.05, 0.3))

    async def _listen(self, socket):
        hello = Hello(
            ticket=ticket(self.subject),
            conversation=self.address.conversation,
            cursor=self._cursor,
            mark=self._mark,
        )
        await socket.send(hello.model_dump_json())
        try:
            while True:
                try:
                    text = await _receive(socket)
                except TimeoutError:
                    await socket.send(Ping().model_dump_json())
                    text = await _receive(socket)
                if json.loads(text)["type"] != "delta":
                    self._take(_FRAME.validate_json(text), socket)
                    async with self._changed:
                        self._changed.notify_all()
        finally:
            self._socket = None

    def _take(self, frame, socket):
        match frame.type:
            case "events":
                self.events += frame.events
                self._cursor, self._mark = frame.cursor, frame.mark
            case "reset":
                self._forget_events()
            case "ready":
                self._socket = socket
            case "reply":
                self._replies.setdefault(frame.id, frame)

    def drop_socket(self):
        if self._socket:
            self._socket.transport.abort()

    async def until(self, found):
        async with self._changed:
            return await self._changed.wait_for(found)

    def seen(self, type, **fields):
        """The latest such event, or None."""
        for event in reversed(self.events):
            if event.type == type and all(getattr(event, k) == v for k, v in fields.items()):
                return event
        return None

    async def event(self, type, **fields):
        return await self.until(lambda: self.seen(type, **fields))

    async def command(self, command):
        frame = Submit(id=secrets.token_hex(8), command=command)
        async with self._one_command:
            while frame.id not in self._replies:
                socket = await self.until(lambda: self._socket)
                with suppress(OSError, WebSocketException):
                    await socket.send(frame.model_dump_json())
                with suppress(TimeoutError):
                    async with asyncio.timeout(_RESEND_AFTER):
                        await self.until(lambda: frame.id in self._replies)
        reply = self._replies[frame.id]
        self._evidence.exchanges.append(Exchange(self.address, command, reply))
        return reply

    async def call_api(self, grant):
        """Returns the report that is due."""
        key = grant.idempotency_key
        response = await self._api.post(
            "/api/findings", json=grant.arguments, headers={"Idempotency-Key": key}
        )
        if response.is_success:
            return Report(call=grant.call, idempotency_key=key, status="ok", body=response.json())
        error = {"status": response.status_code, "message": response.json()["message"]}
        return Report(call=grant.call, idempotency_key=key, status="error", error=error)

    async def run(self, grant):
        if grant and grant.call not in self._started:
            self._started.add(grant.call)
            await self.command(await self.call_api(grant))


async def _receive(socket):
    # Not `wait_for`, which in Python 3.11 loses a cancellation that comes together with a frame.
    async with asyncio.timeout(_SILENCE / 2):
        return await socket.recv()
