"""Caches the indexes of plans, or of books, in this process.

A record is looked for here, then in Redis, and then at the source. This process uses its copy only
while Redis holds a record with the same digest, so deleting a key in Redis refreshes every worker.
Without Redis, a copy is used until its time to live has passed.
"""

import asyncio
import hashlib
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import structlog
from pydantic import ValidationError
from redis.exceptions import RedisError

from sayso.decorator.books import Book
from sayso.decorator.metrics import CACHE_LOOKUPS, SOURCE_FETCHES
from sayso.decorator.plans import Plan
from sayso.decorator.sources.port import SourceError
from sayso.decorator.sources.shared_cache import SharedCache

Shape = TypeVar("Shape", Plan, Book)
Index = TypeVar("Index")

log = structlog.get_logger()

TRUSTED_SECONDS = 1.0
"""For this long after Redis has confirmed a copy, it is used without asking Redis again."""


@dataclass
class _Copy(Generic[Index]):
    index: Index
    digest: bytes
    made_at: float
    trusted_until: float = 0


class IndexCache(Generic[Shape, Index]):
    def __init__(
        self,
        shape: type[Shape],
        fetch: Callable[[str], Awaitable[Shape]],
        build: Callable[[Shape], Index],
        shared: SharedCache | None,
        *,
        ttl: float,
        capacity: int,
    ) -> None:
        self._shape: type[Shape] = shape
        self._fetch: Callable[[str], Awaitable[Shape]] = fetch
        self._build: Callable[[Shape], Index] = build
        self._kind = shape.__name__.lower()
        self._shared = shared
        self._ttl = ttl
        self._capacity = capacity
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
        except SourceError as error:
            SOURCE_FETCHES.labels("failed").inc()
            log.warning("fetch failed", kind=self._kind, id=name, reason=str(error))
            self._copies.pop(name, None)
            return None
        finally:
            del self._lookups[name]
        copy.trusted_until = time.monotonic() + TRUSTED_SECONDS
        self._copies[name] = copy
        self._copies.move_to_end(name)
        if len(self._copies) > self._capacity:
            self._copies.popitem(last=False)
        return copy.index

    async def _find(self, name: str) -> _Copy[Index]:
        copy = self._copies.get(name)
        is_fresh = copy and time.monotonic() - copy.made_at < self._ttl
        if self._shared is None:
            CACHE_LOOKUPS.labels("hit" if is_fresh else "miss").inc()
        else:
            try:
                return await self._find_shared(self._shared, name, copy)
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
        record = await self._fetch(name)
        SOURCE_FETCHES.labels("ok").inc()
        json = record.model_dump_json().encode()
        return await asyncio.to_thread(self._copy, record, json), json

    async def _from_json(self, json: bytes | None) -> _Copy[Index] | None:
        if json is None:
            return None
        try:
            return await asyncio.to_thread(
                lambda: self._copy(self._shape.model_validate_json(json), json)
            )
        except ValidationError:
            return None

    def _copy(self, record: Shape, json: bytes) -> _Copy[Index]:
        return _Copy(
            self._build(record), hashlib.sha256(json).hexdigest().encode(), time.monotonic()
        )
