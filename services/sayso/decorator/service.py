"""Answers every `answer.completed` with a decoration."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

import structlog
from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.cloud_events import CloudEvent
from sayso.contracts.commands import Decorate, QueuedCommand
from sayso.contracts.events import AnswerCompleted
from sayso.contracts.links import Decoration
from sayso.decorator.decorating import Decorator, open_decorator
from sayso.decorator.metrics import DECORATION_SECONDS, LINKS, UNRESOLVED
from sayso.decorator.references.reference import Scope
from sayso.decorator.settings import DecoratorSettings
from sayso.decorator.sources.library import Library, open_library
from sayso.messaging.app import ConsumerRouter, run_app
from sayso.messaging.bus import Bus

_MOST_BYTES = 256 * 1024
"""A decoration has to fit in one message on the bus, beside the rest of its entry."""

log = structlog.get_logger()


@asynccontextmanager
async def running(bus: Bus, settings: DecoratorSettings) -> AsyncIterator[None]:
    router = ConsumerRouter(bus, subjects.DECORATOR, concurrency=settings.decorator_concurrency)

    @router.durable_subscriber
    async def decorate(event: CloudEvent[AnswerCompleted]) -> None:
        answer, started = event.data, time.perf_counter()
        structlog.contextvars.bind_contextvars(turn=answer.turn)
        decoration = await _decorate(answer, library, decorator)
        seconds = time.perf_counter() - started
        _record(decoration, seconds)
        timed = decoration.model_copy(update={"duration_ms": round(seconds * 1000, 1)})
        command = Decorate(turn=answer.turn, step=answer.step, decoration=timed)
        await bus.enqueue("decorator", event.address, QueuedCommand(id=event.id, command=command))

    async with (
        open_library(settings) as library,
        open_decorator(settings) as decorator,
        run_app(bus, router),
    ):
        yield


async def _decorate(
    answer: AnswerCompleted, library: Library | None, decorator: Decorator
) -> Decoration:
    context = answer.context
    scope = await library.scope(context) if library else Scope(context=context, has_source=False)
    decoration = await decorator.decorate(answer.text, replace(scope, objects=answer.objects))
    if decoration.skipped:
        return decoration
    if not (library or answer.objects or decoration.links or decoration.unresolved):
        return Decoration(markdown=answer.text, skipped="No source of plans and books is set.")
    if len(to_json(decoration)) > _MOST_BYTES:
        reason = "The answer has too many references to send."
        return Decoration(markdown=answer.text, skipped=reason, usage=decoration.usage)
    return decoration


def _record(decoration: Decoration, seconds: float) -> None:
    DECORATION_SECONDS.observe(seconds)
    for link in decoration.links:
        LINKS.labels(link.kind, link.by).inc()
    for reference in decoration.unresolved:
        UNRESOLVED.labels(reference.kind, reference.reason).inc()
    log.debug(
        "answer.decorated",
        links=len(decoration.links),
        unresolved=len(decoration.unresolved),
        skipped=decoration.skipped,
    )
