import gc
from contextlib import suppress
from functools import cache

import pytest
import structlog
from botocore.loaders import JSONFileLoader
from hypothesis import HealthCheck, settings
from nats.js.errors import NotFoundError

from sayso.messaging.bus import connect
from sayso.messaging.streams import StreamSettings, provision, stream_configs
from sayso.runtime.settings import BusSettings
from tests.support import containers
from tests.support.chromium import PATIENCE_MS, chromium
from tests.support.offline import go_offline

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# By default structlog draws each traceback with rich and every local variable, which takes seconds.
*_processors, _ = structlog.get_config()["processors"]
_renderer = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
structlog.configure(processors=[*_processors, _renderer])


def pytest_collection_finish():
    """What is loaded by now stays to the end, so the garbage collector need not look at it."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def botocore_reads_its_data_once():
    """Otherwise every Bedrock client parses the description of all AWS endpoints again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(JSONFileLoader, "load_file", staticmethod(cache(JSONFileLoader().load_file)))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_real_accounts(request):
    if request.config.option.markexpr != "live":
        go_offline()


@pytest.fixture(scope="session")
def nats_url(tmp_path_factory):
    with containers.nats(tmp_path_factory.mktemp("nats")) as url:
        yield url


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with containers.redis(tmp_path_factory.mktemp("redis")) as url:
        yield url


@pytest.fixture
async def bus(nats_url):
    """A connection to freshly provisioned streams."""
    async with connect(BusSettings(nats_url=nats_url, drain_timeout=2), "test") as bus:
        for stream in stream_configs(StreamSettings()):
            with suppress(NotFoundError):
                await bus.js.delete_stream(stream.name)
        await provision(bus.js, StreamSettings())
        yield bus


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    """One browser profile. Its pages are tabs that share storage."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE_MS)
    errors = []
    context.on("weberror", lambda uncaught: errors.append(str(uncaught.error)))
    yield context
    context.close()
    assert errors == []


@pytest.fixture
def page(context):
    return context.new_page()
