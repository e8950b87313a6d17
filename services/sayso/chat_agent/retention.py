"""Keeps the log within bounds, never by cutting a conversation: whole idle ones go instead."""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import structlog

from sayso.chat_agent.announcing import announce
from sayso.chat_agent.conversations import Conversations, Request
from sayso.chat_agent.rules.internal_commands import Retire
from sayso.contracts import subjects
from sayso.contracts.subjects import EVERYONE, Address
from sayso.event_store.capacity import Capacity
from sayso.event_store.conversation_log import BrokenLog, parse
from sayso.event_store.files import purge_files
from sayso.event_store.stored import fetch, scan
from sayso.messaging.bus import Bus, StoreFull

log = structlog.get_logger()

_SWEEP_SECONDS = 3600


async def keep_sweeping(
    bus: Bus, conversations: Conversations, retention: timedelta, capacity: Capacity
) -> None:
    """Every replica sweeps, each at its own time. Two at once do no harm.

    A store that fills is swept at once, and again when it has room, to finish those erasures.
    """
    while retention:
        with suppress(TimeoutError):
            await asyncio.wait_for(
                capacity.changed.wait(), _SWEEP_SECONDS * random.uniform(0.1, 1.9)
            )
        capacity.changed.clear()
        try:
            await sweep(bus, conversations, datetime.now(UTC) - retention)
        except Exception as error:
            log.warning("retention.failed", exc_info=error)


async def sweep(bus: Bus, conversations: Conversations, idle_since: datetime) -> None:
    """Walk the log from its oldest entry, as far as entries are older than `idle_since`.

    It goes by the times that NATS keeps, so a conversation that cannot be read is retired too.
    """
    async for address in _written_before(bus, subjects.log(EVERYONE), idle_since):
        with suppress(StoreFull):  # That still purged, and the next one frees more room.
            await _retire_if_idle(bus, conversations, address, idle_since)
    # Files are stored before their message, and that may never have been sent.
    async for address in _written_before(bus, subjects.file("piece", EVERYONE), idle_since):
        if not await fetch(bus, subjects.LOG_STREAM, subject=subjects.log(address)):
            await purge_files(bus, address)


async def _written_before(bus: Bus, subject: str, time: datetime) -> AsyncIterator[Address]:
    seen = set()
    async for found in scan(bus, subjects.LOG_STREAM, subject):
        if found.time >= time:
            return
        if found.subject not in seen:
            seen.add(found.subject)
            yield Address.of(found.subject)


async def _retire_if_idle(
    bus: Bus, conversations: Conversations, address: Address, idle_since: datetime
) -> None:
    if (head := await fetch(bus, subjects.LOG_STREAM, subject=subjects.log(address))) is None:
        return
    is_idle = head.time < idle_since
    with suppress(BrokenLog):
        if (logged := parse(head.sequence, head.payload)).entry.is_tombstone:
            if is_idle:
                await bus.js.purge_stream(subjects.LOG_STREAM, subject=subjects.log(address))
            else:
                await announce(bus, address, logged)  # Whoever erased it died half-way.
            return
    if is_idle:
        await conversations.execute(address, Request("retire", Retire(head.sequence)))
