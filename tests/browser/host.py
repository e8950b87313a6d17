"""A small web app that has added Sayso. It runs under a strict CSP, and records its API's calls."""

import json
import mimetypes
import secrets
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from tests.support.stack import PROJECT, ticket

APP = Path(__file__).with_name("notes_app")
WEB = Path(__file__).parents[2] / "web"
ACCESS_TOKEN = "access-token-that-only-the-sdk-may-hold"
POLICY = (
    "default-src 'none'; script-src 'self' http://127.0.0.1:*; style-src 'self'; img-src 'self'; "
    "connect-src 'self' ws://127.0.0.1:*; require-trusted-types-for 'script'"
)
FILES = {
    "/app.js": APP / "app.js",
    "/app.css": APP / "app.css",
    "/sayso.js": WEB / "dist" / "sayso.js",
    "/sayso-query.js": WEB / "dist" / "sayso-query.js",
}
REPLIES = {
    "GET /api/me": (200, {"name": "Sample User", "email": "sample@app.test"}),
    "GET /api/notes": (200, [{"id": 1, "text": "Water the plants"}]),
    "POST /api/notes": (201, {"id": 2}),
    "POST /api/scans": (201, {"id": 3}),
    "DELETE /api/notes/1": (204, None),
}


class ApiCall(NamedTuple):
    route: str
    body: object
    headers: dict


class Raw(NamedTuple):
    """A reply that is sent as it is, where a status and a JSON body will not do."""

    status: int
    headers: dict
    body: bytes


class Host(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answering = threading.Event()
        """Clear it, and the API does its work but holds back the response."""

    def reset(self, socket_url):
        self.user = secrets.token_hex(8)
        self.ticket_options = {}
        self.calls, self.replies = [], dict(REPLIES)
        self.config = {
            "socket": socket_url,
            "bundle": "/sayso.js",
            "token": ACCESS_TOKEN,
            "context": {"project": PROJECT, "file": 2, "page": 3},
        }
        self.answering.set()

    @property
    def routes(self):
        return [call.route for call in self.calls]

    def __enter__(self):
        assert FILES["/sayso.js"].exists(), "The bundle is not built. Run `make setup`."
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        if self.path.startswith("/api/"):
            self._serve_api()
        elif self.path == "/ticket":
            self._send(200, "text/plain", ticket(host.user, **host.ticket_options).encode())
        elif self.path == "/config":
            self._send(200, "application/json", json.dumps(host.config).encode())
        else:
            file = FILES.get(self.path, APP / "index.html")
            self._send(200, mimetypes.guess_type(file)[0], file.read_bytes())

    def _serve_api(self):
        host, route = self.server, f"{self.command} {self.path}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_form = "form" in self.headers.get("Content-Type", "")
        content = body if is_form else json.loads(body or "null")
        host.calls.append(ApiCall(route, content, dict(self.headers)))
        host.answering.wait()
        answer = host.replies.get(route, (404, {"detail": "No such note"}))
        if isinstance(answer, Raw):
            self._send_raw(*answer)
            return
        status, reply = answer
        self._send(status, "application/json", b"" if reply is None else json.dumps(reply).encode())

    do_POST = do_PATCH = do_DELETE = _serve_api

    def _send(self, status, content_type, body):
        headers = {"Content-Type": content_type, "Content-Security-Policy": POLICY}
        self._send_raw(status, headers, body)

    def _send_raw(self, status, headers, body):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
