"""Caches the indexes of plans, or of books, in this process and in Redis, which workers share.

A record is looked for here, then in Redis, and then at the source. This process uses its copy only
while Redis holds a record with the same digest, so deleting a key in Redis refreshes every worker.
Without Redis, a copy is used until its time to live has passed.
"""

import asyncio
import hashlib
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import structlog
from pydantic import SecretStr, ValidationError
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from sayso.contracts.base import SaysoError
from sayso.decorator.books import Book
from sayso.decorator.metrics import CACHE_LOOKUPS, SOURCE_FETCHES
from sayso.decorator.plans import Plan

_REDIS_TIMEOUT = 0.25
"""Short, because it is better to ask the source than to wait for a slow Redis."""

Shape = TypeVar("Shape", Plan, Book)
Index = TypeVar("Index")

log = structlog.get_logger()

TRUSTED_SECONDS = 1.0
"""For this long after Redis has confirmed a copy, it is used without asking Redis again."""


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
async def open_shared_cache(
    url: SecretStr, ttl: int, fetch_timeout: float
) -> AsyncIterator[SharedCache]:
    try:
        redis = Redis.from_url(
            url.get_secret_value(),
            socket_timeout=_REDIS_TIMEOUT,
            socket_connect_timeout=_REDIS_TIMEOUT,
            retry=Retry(NoBackoff(), 1),
        )
    except ValueError:
        raise SaysoError("SAYSO_REDIS_URL: write it as redis://HOST:PORT or rediss://.") from None
    async with redis:
        yield SharedCache(redis, ttl, fetch_timeout)


@dataclass
class _Copy(Generic[Index]):
    index: Index
    digest: bytes
    made_at: float
    trusted_until: float = 0


@dataclass
class IndexCache(Generic[Shape, Index]):
    shape: type[Shape]
    fetch: Callable[[str], Awaitable[Shape]]
    build: Callable[[Shape], Index]
    shared: SharedCache | None
    ttl: float
    capacity: int

    def __post_init__(self) -> None:
        self._kind = self.shape.__name__.lower()
        self._copies: OrderedDict[str, _Copy[Index]] = OrderedDict()
        self._lookups: dict[str, asyncio.Task[Index | None]] = {}

    async def get(self, name: str) -> Index | None:
        """None if the source fails. Callers that arrive together share one look-up."""
        if (copy := self._copies.get(name)) and time.monotonic() < copy.trusted_until:
            CACHE_LOOKUPS.labels("hit").inc()
            return copy.index
        if name not in self._lookups:
            self._lookups[name] = asyncio.create_task(self._look_up(name))
        return await asyncio.shield(self._lookups[name])

    async def _look_up(self, name: str) -> Index | None:
        try:
            copy = await self._find(name)
        except SaysoError as error:
            SOURCE_FETCHES.labels("failed").inc()
            log.warning("fetch failed", kind=self._kind, id=name, reason=str(error))
            self._copies.pop(name, None)
            return None
        finally:
            del self._lookups[name]
        copy.trusted_until = time.monotonic() + TRUSTED_SECONDS
        self._copies[name] = copy
        self._copies.move_to_end(name)
        if len(self._copies) > self.capacity:
            self._copies.popitem(last=False)
        return copy.index

    async def _find(self, name: str) -> _Copy[Index]:
        copy = self._copies.get(name)
        is_fresh = copy and time.monotonic() - copy.made_at < self.ttl
        if self.shared is None:
            CACHE_LOOKUPS.labels("hit" if is_fresh else "miss").inc()
        else:
            try:
                return await self._find_shared(self.shared, name, copy)
            except RedisError as error:
                CACHE_LOOKUPS.labels("error").inc()
                log.warning("cache unavailable", reason=type(error).__name__)
        return copy if copy and is_fresh else (await self._from_source(name))[0]

    async def _find_shared(
        self, shared: SharedCache, name: str, copy: _Copy[Index] | None
    ) -> _Copy[Index]:
        key = f"sayso:v1:{self._kind}:{name}"
        if not (copy and copy.digest == await shared.digest(key)):
            copy = await self._from_json(await shared.read(key))
        if not copy:
            async with shared.fetching(key):
                if not (copy := await self._from_json(await shared.read(key))):
                    CACHE_LOOKUPS.labels("miss").inc()
                    copy, json = await self._from_source(name)
                    with suppress(RedisError):
                        await shared.write(key, json, copy.digest)
                    return copy
        CACHE_LOOKUPS.labels("hit").inc()
        return copy

    async def _from_source(self, name: str) -> tuple[_Copy[Index], bytes]:
        record = await self.fetch(name)
        SOURCE_FETCHES.labels("ok").inc()
        json = record.model_dump_json().encode()
        return await asyncio.to_thread(self._copy, record, json), json

    async def _from_json(self, json: bytes | None) -> _Copy[Index] | None:
        """None if Redis has no record, or one that cannot be read."""
        if json is None:
            return None
        try:
            record = await asyncio.to_thread(self.shape.model_validate_json, json)
        except ValidationError:
            return None
        return await asyncio.to_thread(self._copy, record, json)

    def _copy(self, record: Shape, json: bytes) -> _Copy[Index]:
        digest = hashlib.sha256(json).hexdigest().encode()
        return _Copy(self.build(record), digest, time.monotonic())
