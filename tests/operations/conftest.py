"""One stack for the whole folder. It has no decorator: a test that wants one starts it."""

import asyncio
import os
import secrets
from typing import NamedTuple
from unittest.mock import patch

import pytest
import structlog
from typer.testing import CliRunner

from sayso.cli.main import app
from sayso.contracts.base import SaysoError
from sayso.messaging.bus import connect
from sayso.runtime.settings import BusSettings
from tests.support.otlp import OtlpReceiver
from tests.support.source_folder import write_source_folder
from tests.support.stack import WITHOUT_DECORATOR, Stack


@pytest.fixture(scope="session")
def otlp():
    with OtlpReceiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def stack(tmp_path_factory, otlp, redis_url):
    folder = tmp_path_factory.mktemp("operations")
    stack = Stack(
        folder,
        services=WITHOUT_DECORATOR,
        source_folder=write_source_folder(folder / "source"),
        redis_url=redis_url,
        turns_per_minute=1000,
    )
    with patch.dict(os.environ, otlp.env):
        stack.__enter__()
    yield stack
    stack.__exit__()


@pytest.fixture
async def stack_bus(stack):
    async with connect(BusSettings(nats_url=stack.nats.url, max_deliveries=1), "test") as bus:
        yield bus


@pytest.fixture
def name():
    """A user whom no other test has."""
    return f"user-{secrets.token_hex(6)}"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run_sayso():
    """Runs the command line in this process, which saves a second each time."""

    def invoke(arguments, env):
        result = CliRunner().invoke(app, list(map(str, arguments)), env=env)
        if isinstance(result.exception, SaysoError):
            return Outcome(1, result.stdout, str(result.exception))
        if not isinstance(result.exception, SystemExit | None):
            raise result.exception
        return Outcome(result.exit_code, result.stdout, result.stderr)

    logging = structlog.get_config()
    yield lambda *arguments, env: asyncio.to_thread(invoke, arguments, env)
    structlog.configure(**logging)


@pytest.fixture
def sayso(run_sayso, stack):
    return lambda *arguments, **settings: run_sayso(*arguments, env=stack.env(**settings))
