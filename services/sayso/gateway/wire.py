"""Frames on a WebSocket."""

import asyncio
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from sayso.contracts.commands import Reply
from sayso.contracts.events import Problem
from sayso.contracts.frames import ClientFrame, Close, Error, ServerFrame
from sayso.gateway import problems
from sayso.gateway.client_json import explain, top_level_id, well_formed

_SEND_SECONDS = 10
_CLOSE_SECONDS = 1

_CLIENT_FRAME: TypeAdapter[ClientFrame] = TypeAdapter(ClientFrame)


class Hangup(Exception):
    """`message` is for the user, and `cause` for the log."""

    def __init__(self, code: Close, message: str, *, cause: str | None = None) -> None:
        self.code, self.cause = code, cause or message
        self.problem = Problem(code=code.name.lower(), message=message)


def parse(text: str) -> ClientFrame | Reply | Error:
    """The frame, or else the answer to it."""
    try:
        return _CLIENT_FRAME.validate_json(well_formed(text))
    except ValidationError as error:
        code = "too_deep" if "recursion limit" in error.errors()[0]["msg"] else "bad_frame"
        problem = Problem(code=code, message=explain(error))
    # A command must get its reply, or the client would send it for ever.
    id = top_level_id(text)
    return Reply(id=id, refusal=problem) if id else Error(problem=problem)


class Wire:
    """Each method raises `WebSocketDisconnect` once the socket has closed."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket

    async def receive(self) -> ClientFrame | Reply | Error:
        message = await self._socket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        if message.get("text") is None:
            raise Hangup(Close.BAD_FRAME, "Frames are JSON text, not binary.")
        return parse(message["text"])

    async def send(self, frame: ServerFrame) -> None:
        try:
            async with asyncio.timeout(_SEND_SECONDS):
                await self._socket.send_text(frame.model_dump_json())
        except TimeoutError:
            raise Hangup(Close.TOO_SLOW, problems.TOO_SLOW) from None
        except RuntimeError:  # The server has closed the socket itself.
            raise WebSocketDisconnect from None

    async def hang_up(self, hangup: Hangup) -> None:
        with suppress(TimeoutError, WebSocketDisconnect, RuntimeError):
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self.send(Error(problem=hangup.problem))
                await self._socket.close(hangup.code)
