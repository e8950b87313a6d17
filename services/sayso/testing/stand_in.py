"""What all stand-ins do alike: follow the script, keep records, and pace and break streams.

They serve from a small threaded HTTP server, which can stream, stall and drop a connection.
"""

import socket
import socketserver
import threading
import traceback
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler
from typing import Any, Self

from pydantic_core import from_json, to_json

from sayso.testing.request import Json, Refusal, Request
from sayso.testing.script import Reply, Script

EVENT_STREAM = {"Content-Type": "text/event-stream"}


@dataclass(frozen=True)
class Post:
    path: str
    headers: Mapping[str, str]
    """With names in lower case."""
    body: bytes


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes | Iterable[list[bytes]]
    """A stream yields the chunks of one write at a time. Raising `ConnectionError` cuts it."""
    headers: Mapping[str, str] = field(default_factory=lambda: {"Content-Type": "application/json"})


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, host: str, port: int, respond: Callable[[Post], Response]) -> None:
        super().__init__((host, port), _Handler)
        self.respond = respond
        self.connections: set[socket.socket] = set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            with suppress(ConnectionError):
                super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        """For health checks."""
        self._send(Response(200, b'{"stand_in":true}'))

    def do_POST(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = int(headers.get("content-length", 0))
        # A client that died while it was sending has made no request, and so no malformed one.
        if len(body := self.rfile.read(length)) == length:
            self._send(self.server.respond(Post(self.path, headers, body)))

    def _send(self, response: Response) -> None:
        self.send_response_only(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        if isinstance(response.body, bytes):
            self.send_header("Content-Length", str(len(response.body)))
            self.end_headers()
            self.wfile.write(response.body)
            return
        # With a Content-Length, boto3 holds back the first event until the last has come.
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunks in response.body:
            self.wfile.write(b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in chunks))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        pass


def server_sent(event: Json) -> bytes:
    return b"data: %b\n\n" % to_json(event)


@dataclass(frozen=True)
class Frames:
    """A reply on the wire. Faults and gates take effect half-way through `content`."""

    opening: list[bytes]
    content: list[bytes]
    closing: list[bytes]
    error: bytes
    refusal: bytes = b""


class StandIn(ABC):
    """Serves inside a `with` block, on a free loopback port unless told otherwise.

    Given `key` or `model_id`, it refuses any other. With `record=False` it keeps no requests.
    """

    KEY = "stand-in"
    overflow_message: str

    def __init__(
        self,
        script: Script,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        key: str | None = None,
        model_id: str | None = None,
        record: bool = True,
    ) -> None:
        self.requests: list[dict[str, Any]] = []
        """The body of every request, refused or not."""
        self.refusals: list[str] = []
        """Why requests were refused. Scripted faults are not among them."""
        self._script = script if callable(script) else deque(script)
        self._address = host, port
        self._key = key
        self._model_id = model_id
        self._record = record
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        self._server = Server(*self._address, self._respond)
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._server.stop()

    @property
    def url(self) -> str:
        return f"http://{self._address[0]}:{self._server.server_address[1]}"

    @property
    @abstractmethod
    def env(self) -> dict[str, str]:
        """The variables that point a chat-agent at this stand-in."""

    @abstractmethod
    def _admit(self, post: Post, body: dict[str, Any]) -> Request:
        """Raises `Refusal`."""

    @abstractmethod
    def _answer(self, post: Post, request: Request, reply: Reply) -> Response: ...

    @abstractmethod
    def _error(self, status: int, message: str, code: str | None = None) -> Response: ...

    def _overflow(self, post: Post, request: Request) -> str:
        return self.overflow_message

    def _throttled(self, retry_after: int | None) -> Response:
        response = self._error(429, "Too many requests, please wait before trying again.")
        wait = {} if retry_after is None else {"Retry-After": str(retry_after)}
        return replace(response, headers={**response.headers, **wait})

    def _respond(self, post: Post) -> Response:
        try:
            request = self._read(post)
            reply = self._next_reply(request)
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            return self._error(refusal.status, str(refusal), refusal.code)
        if reply.latency:
            self._closed.wait(reply.latency)
        match reply.fault:
            case "throttle":
                return self._throttled(reply.retry_after)
            case "unavailable":
                return self._error(503, "The service is unavailable. Try again later.")
            case "overflow":
                return self._error(400, self._overflow(post, request))
        return self._answer(post, request, reply)

    def _read(self, post: Post) -> Request:
        try:
            body = from_json(post.body, allow_inf_nan=False)
            if self._record:
                self.requests.append(body)
            return self._admit(post, body)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Refusal(f"Malformed input request: {error!r}") from error

    def _next_reply(self, request: Request) -> Reply:
        if isinstance(self._script, deque) and not self._script:
            raise Refusal("The stand-in's script has no reply left.")
        try:
            entry = self._script(request) if callable(self._script) else self._script.popleft()
        except Refusal:
            raise
        except Exception as error:
            traceback.print_exc()
            raise Refusal(f"The stand-in's script raised {error!r}") from error
        return entry if isinstance(entry, Reply) else Reply(entry)

    def _stream(self, reply: Reply, frames: Frames) -> Iterator[list[bytes]]:
        half = (len(frames.content) + 1) // 2
        first, second = frames.opening + frames.content[:half], frames.content[half:]
        if not (reply.gate or reply.fault):
            yield from self._paced(reply, first + second + frames.closing)
            return
        yield from self._paced(reply, first)
        if reply.gate:
            reply.gate.reached.set()
            while not (reply.gate.released.wait(0.1) or self._closed.is_set()):
                pass
        match reply.fault:
            case None:
                yield from self._paced(reply, second + frames.closing)
            case "stream_error":
                yield [frames.error]
            case "stream_refusal":
                yield [frames.refusal]
            case "stall":
                self._closed.wait()
            case "cut":
                raise ConnectionAbortedError

    def _paced(self, reply: Reply, frames: list[bytes]) -> Iterator[list[bytes]]:
        if not reply.delay:
            yield frames
            return
        for frame in frames:
            yield [frame]
            self._closed.wait(reply.delay)
