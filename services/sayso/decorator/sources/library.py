"""Gathers the plan and the books that an answer may link to."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Protocol

from sayso.contracts.people import PageContext
from sayso.decorator.books import Book, BookIndex, Catalog
from sayso.decorator.plans import Plan, PlanIndex
from sayso.decorator.references.reference import Scope
from sayso.decorator.settings import DecoratorSettings
from sayso.decorator.sources import plan_service
from sayso.decorator.sources.cache import IndexCache, SharedCache, open_shared_cache
from sayso.decorator.sources.files import Folder


class Source(Protocol):
    """Raises `SaysoError` if it is down, lacks the id, or gives something that cannot be used."""

    async def plan(self, plan_id: str) -> Plan: ...

    async def book(self, book_id: str) -> Book: ...


class Library:
    def __init__(
        self, source: Source, shared: SharedCache | None, settings: DecoratorSettings
    ) -> None:
        ttl = settings.cache_ttl
        self._plans = IndexCache(Plan, source.plan, PlanIndex, shared, ttl=ttl, capacity=256)
        self._books = IndexCache(Book, source.book, BookIndex, shared, ttl=ttl, capacity=32)
        self._settings = settings

    async def scope(self, context: PageContext) -> Scope:
        plan = await self._plans.get(context.project) if context.project else None
        names = plan.books if plan and plan.books else self._settings.books
        books = await asyncio.gather(*map(self._books.get, names))
        return Scope(plan, Catalog(tuple(books)), context, self._settings.targets)


@asynccontextmanager
async def open_library(settings: DecoratorSettings) -> AsyncIterator[Library | None]:
    """None if no source is set. Neither the source nor Redis has to be up yet."""
    async with AsyncExitStack() as stack:
        source: Source | None = Folder(settings.source_folder) if settings.source_folder else None
        if address := settings.source_address:
            source = await stack.enter_async_context(plan_service.connect(address, settings))
        shared = None
        if url := settings.redis_url:
            connecting = open_shared_cache(url, settings.cache_ttl, settings.source_timeout)
            shared = await stack.enter_async_context(connecting)
        yield Library(source, shared, settings) if source else None
