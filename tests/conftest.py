from contextlib import suppress

import pytest
from hypothesis import HealthCheck, settings
from nats.js.errors import NotFoundError

from sayso.messaging.bus import connect
from sayso.messaging.streams import StreamSettings, provision, stream_configs
from sayso.runtime.settings import BusSettings
from tests.support import containers
from tests.support.offline import go_offline

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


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
