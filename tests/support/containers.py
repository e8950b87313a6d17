"""NATS and Redis from testcontainers where that works, and from local programs otherwise."""

import os
import socket
import warnings
from contextlib import closing, contextmanager

from docker.errors import DockerException, ImageNotFound
from testcontainers.core.config import testcontainers_config
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient
from testcontainers.core.wait_strategies import LogMessageWaitStrategy

from tests.support.servers import NatsServer, RedisServer, free_port


def engine_answers():
    """It is looked for at DOCKER_HOST, in the current Docker context, or at the usual socket."""
    try:
        with closing(DockerClient(timeout=5).client) as engine:
            return engine.ping()
    except (DockerException, OSError):
        return False


def engine_can_get(image):
    try:
        with closing(DockerClient().client) as engine:
            try:
                engine.images.get(image)
            except ImageNotFound:
                engine.images.pull(image)
    except (DockerException, OSError) as error:
        warnings.warn(f"A local program replaces the image {image}: {error}", stacklevel=1)
        return False
    return True


@contextmanager
def _container(image, command, port, ready_line):
    """Yields the port on the engine's loopback."""
    # The reaper listens on every address, and so does a port that is published the usual way.
    testcontainers_config.ryuk_disabled = True
    container = DockerContainer(image, command=command)
    container.ports[f"{port}/tcp"] = _, published = "127.0.0.1", free_port()
    with container.waiting_for(LogMessageWaitStrategy(ready_line)):
        yield published


@contextmanager
def _server(scheme, local_program, image, *how_to_run):
    if engine_answers() and engine_can_get(image):
        with _container(image, *how_to_run) as port:
            # The engine may be on another machine, or outside the container that runs the tests.
            with socket.socket() as probe:
                is_reachable = probe.connect_ex(("127.0.0.1", port)) == 0
            if is_reachable:
                yield f"{scheme}://127.0.0.1:{port}"
                return
        warnings.warn(f"A local program replaces {image}, which is out of reach.", stacklevel=1)
    with local_program() as server:
        yield server.url


def nats(folder):
    image = os.environ.get("NATS_IMAGE", "nats:2.15-alpine")
    how_to_run = "nats-server --jetstream", 4222, "Server is ready"
    return _server("nats", lambda: NatsServer(folder), image, *how_to_run)


def redis(folder):
    image = os.environ.get("REDIS_IMAGE", "redis:7-alpine")
    how_to_run = "redis-server --protected-mode no", 6379, "Ready to accept connections"
    return _server("redis", lambda: RedisServer(folder), image, *how_to_run)
