"""Where the shared fixtures take their servers from.

Except in the last test the engine is a stand-in, which knows images but runs no container.
"""

import hashlib
import json
import socket
import socketserver
import threading
from contextlib import closing, nullcontext
from http.server import BaseHTTPRequestHandler
from tempfile import TemporaryDirectory

import docker
import pytest
from redis import Redis
from testcontainers.core.config import testcontainers_config
from testcontainers.core.docker_client import get_docker_host

from tests.support import containers
from tests.support.containers import engine_answers
from tests.support.servers import free_port


class StandInEngine(BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.server.is_well:
            self.reply(500, message="The engine is failing")
        elif "/images/" in self.path and not self.server.has_image:
            self.reply(404, message="No such image")
        else:
            self.reply(200, ApiVersion="1.44", Id="sha256:0")

    def do_POST(self):
        self.server.has_image = self.server.can_pull
        self.reply(200 if self.server.can_pull else 500, message="Pulling")

    def reply(self, status, **fields):
        body = b"OK" if self.path.endswith("/_ping") else json.dumps(fields).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def engine(monkeypatch, tmp_path):
    """DOCKER_HOST is not set. As with Docker Desktop, the current context names the engine."""
    # A socket's path must be short, and pytest's folders are not.
    with (
        TemporaryDirectory() as folder,
        socketserver.UnixStreamServer(f"{folder}/engine", StandInEngine) as engine,
    ):
        engine.is_well = engine.has_image = engine.can_pull = True
        host = f"unix://{folder}/engine"
        context = tmp_path / "contexts" / "meta" / hashlib.sha256(b"stand-in").hexdigest()
        context.mkdir(parents=True)
        endpoints = {"docker": {"Host": host, "SkipTLSVerify": False}}
        meta = {"Name": "stand-in", "Metadata": {}, "Endpoints": endpoints}
        (context / "meta.json").write_text(json.dumps(meta))
        (tmp_path / "config.json").write_text('{"currentContext": "stand-in"}')
        monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
        # Set to nothing rather than deleted, so that what testcontainers puts there is undone.
        for name in "DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH":
            monkeypatch.setenv(name, "")
        monkeypatch.setattr(testcontainers_config, "tc_properties", {})
        assert get_docker_host() == host
        threading.Thread(target=engine.serve_forever, args=(0.01,), daemon=True).start()
        yield engine
        engine.shutdown()


@pytest.fixture
def container_url(monkeypatch):
    """A listening port stands in for the container."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        monkeypatch.setattr(containers, "_container", lambda *_: nullcontext(port))
        yield f"redis://127.0.0.1:{port}"


def assert_local_program_serves(folder):
    with containers.redis(folder) as url:
        assert (folder / "redis.log").exists()
        with Redis.from_url(url) as redis:
            assert redis.ping()


@pytest.mark.parametrize("has_image", [True, False])
def test_an_engine_that_can_get_the_image_is_used(engine, container_url, tmp_path, has_image):
    engine.has_image, engine.can_pull = has_image, not has_image

    with containers.redis(tmp_path) as url:
        assert url == container_url

    assert engine.has_image


def test_an_engine_that_cannot_get_the_image_is_not_used(engine, container_url, tmp_path):
    engine.has_image = engine.can_pull = False

    with pytest.warns(UserWarning, match="A local program replaces the image"):
        assert_local_program_serves(tmp_path)


def test_a_failing_engine_is_not_used(engine, container_url, tmp_path):
    engine.is_well = False

    assert_local_program_serves(tmp_path)


def test_without_an_engine_local_programs_serve(engine, container_url, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{engine.server_address}-missing")

    assert_local_program_serves(tmp_path)


def test_a_container_that_is_out_of_reach_is_not_used(engine, monkeypatch, tmp_path):
    monkeypatch.setattr(containers, "_container", lambda *_: nullcontext(free_port()))

    with pytest.warns(UserWarning, match="out of reach"):
        assert_local_program_serves(tmp_path)


@pytest.mark.heavy
async def test_with_an_engine_the_servers_are_containers_on_loopback(bus, nats_url, redis_url):
    assert engine_answers(), "No Docker engine answers."
    assert (await bus.js.account_info()).streams == 5
    with Redis.from_url(redis_url) as redis:
        assert redis.ping()
    with closing(docker.from_env()) as engine:
        published = {
            f"{binding['HostIp']}:{binding['HostPort']}"
            for container in engine.containers.list()
            for bindings in container.ports.values()
            for binding in bindings or ()
        }
    assert published >= {url.partition("://")[2] for url in (nats_url, redis_url)}
