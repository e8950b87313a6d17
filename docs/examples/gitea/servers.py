"""Starts and stops the example's servers, all on loopback."""

import json
import os
import pwd
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import parse_qs, urlsplit

import httpx2

HERE = Path(__file__).resolve().parent
LOOPBACK = "127.0.0.1"
START_SECONDS = 120


def free_port(wanted: int = 0) -> int:
    try:
        with socket.create_server((LOOPBACK, wanted)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError):
        raise SystemExit(f"Cannot listen on port {wanted}. Pass another with --port.") from None


def install(name: str, folder: Path, **values: object) -> None:
    """Copies one of the example's files, with each `$NAME` filled in."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(Template((HERE / name).read_text()).safe_substitute(values))


@contextmanager
def running(command: list[Any], ready_url: str, log: Path, **options: Any) -> Iterator[None]:
    """Enters once `ready_url` answers, and stops the process on leaving."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(ready_url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"{Path(command[0]).name} did not start:\n{log.read_text()}")
            time.sleep(0.2)
        yield
    finally:
        process.terminate()
        process.wait()


def _answers(url: str) -> bool:
    with suppress(httpx2.TransportError):
        return httpx2.get(url, trust_env=False).is_success
    return False


@contextmanager
def gitea_server(program: Path, home: Path, port: int, admin: tuple[str, str]) -> Iterator[None]:
    """A new Gitea in the empty folder `home`, whose only user is `admin`."""
    install("app.ini", home / "custom/conf", PORT=port)
    install("footer.tmpl", home / "custom/templates/custom")
    (home / "custom/public/assets").mkdir(parents=True)
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "GITEA_WORK_DIR": str(home)}
    options: dict[str, Any] = {"cwd": home, "env": env}
    if os.geteuid() == 0:
        # Gitea refuses to run as root, and `nobody` may be unable to reach root's checkout.
        program = Path(shutil.copy(program, home))
        nobody = pwd.getpwnam("nobody")
        for path in (home, *home.rglob("*")):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    name, password = admin
    create = ["admin", "user", "create", "--admin", "--must-change-password=false"]
    create += ["--username", name, "--password", password, "--email", f"{name}@example.com"]
    for arguments in (["migrate"], create):
        done = subprocess.run([program, *arguments], capture_output=True, text=True, **options)
        if done.returncode:
            raise SystemExit(f"gitea {arguments[0]} failed:\n{done.stdout}{done.stderr}")
    ready_url = f"http://{LOOPBACK}:{port}/api/healthz"
    with running([program, "web"], ready_url, home / "gitea.log", **options):
        yield


@contextmanager
def ticket_server(port: int, origin: str, sign_in: Callable[[str], object]) -> Iterator[None]:
    """Answers `GET /?code=...` with what `sign_in` gives, for the pages of `origin`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            try:
                [code] = parse_qs(urlsplit(self.path).query)["code"]
                status, body = 200, sign_in(code)
            except (KeyError, ValueError):
                status, body = 401, {"message": "That is not a code from Gitea."}
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Cache-Control", "no-store")
            self.send_header("Access-Control-Allow-Origin", origin)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_: object) -> None:
            """The default would print each request, with its code."""

    with ThreadingHTTPServer((LOOPBACK, port), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield
        finally:
            server.shutdown()
