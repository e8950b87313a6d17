"""The copy of each plan and book that all workers share, in Redis."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from sayso.contracts.base import SaysoError

_TIMEOUT = 0.25
"""Short, because it is better to ask the source than to wait for a slow Redis."""


class SharedCache:
    """An entry has the fields `json` and `stamp`, its digest. Calls raise `RedisError`."""

    def __init__(self, redis: Redis, ttl: int, fetch_timeout: float) -> None:
        self._redis = redis
        self._ttl = ttl
        self._lock_seconds = fetch_timeout + 1

    async def digest(self, key: str) -> bytes | None:
        return _bytes(await self._redis.hget(key, "stamp"))

    async def read(self, key: str) -> bytes | None:
        return _bytes(await self._redis.hget(key, "json"))

    async def write(self, key: str, json: bytes, digest: bytes) -> None:
        async with self._redis.pipeline() as pipeline:
            pipeline.hset(key, mapping={"json": json, "stamp": digest})
            pipeline.expire(key, self._ttl)
            await pipeline.execute()

    @asynccontextmanager
    async def fetching(self, key: str) -> AsyncIterator[None]:
        """Waits while another worker fetches this key, but no longer than a fetch can take."""
        lock = self._redis.lock(
            f"sayso:fetching:{key}",
            self._lock_seconds,
            sleep=0.02,
            blocking_timeout=self._lock_seconds,
        )
        is_held = await lock.acquire()
        try:
            yield
        finally:
            if is_held:
                with suppress(RedisError):
                    await lock.release()


def _bytes(value: bytes | str | None) -> bytes | None:
    return value.encode() if isinstance(value, str) else value


@asynccontextmanager
async def connect(url: str, ttl: int, fetch_timeout: float) -> AsyncIterator[SharedCache]:
    try:
        redis = Redis.from_url(
            url,
            socket_timeout=_TIMEOUT,
            socket_connect_timeout=_TIMEOUT,
            retry=Retry(NoBackoff(), 1),
        )
    except ValueError:
        raise SaysoError("SAYSO_REDIS_URL: write it as redis://HOST:PORT or rediss://.") from None
    try:
        yield SharedCache(redis, ttl, fetch_timeout)
    finally:
        await redis.aclose()
