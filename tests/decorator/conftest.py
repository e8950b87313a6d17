import pytest
from redis import Redis

from tests.eval import scoring
from tests.eval.plan_server import serving


@pytest.fixture(scope="session")
def by_rules():
    return scoring.by_rules


@pytest.fixture
async def source():
    async with serving() as server:
        yield server


@pytest.fixture
def redis(redis_url):
    with Redis.from_url(redis_url) as client:
        client.flushall()
        yield client
