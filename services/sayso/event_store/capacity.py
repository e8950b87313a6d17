"""How full the store is, measured against what NATS really allows.

NATS tells a client its account's limit, but never the server's. It does refuse to reserve more
for a stream than either limit leaves. So `sayso provision` finds the largest reservation that is
accepted, and writes the result into the log stream's description, where a chat-agent can read it.
Sizes of the whole store count every replica, as NATS does for an account.
"""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import replace
from math import inf, isqrt

import structlog
from nats.js import JetStreamContext, api
from nats.js.errors import APIError, NotFoundError
from pydantic import ByteSize, Field

from sayso.contracts import subjects
from sayso.messaging.bus import Bus, Outage, Outgoing, StoreFull
from sayso.messaging.metrics import STORE_BYTES
from sayso.runtime.settings import Settings

log = structlog.get_logger()

_USABLE = 0.9
"""New turns may use this share of what NATS allows. The rest is for open turns and erasing."""
_MEASURE_SECONDS = 5
_ASK_AGAIN_SECONDS = 60
_SCRATCH_STREAM = "sayso-measuring"
_CANNOT_RESERVE = 10047
PROBE = subjects.index("probe")
_TEST_WRITES = [Outgoing(PROBE, b"{}".ljust(size)) for size in (4096, 0)]
"""An empty index that is nobody's. Each copy replaces the last, so a short one follows the long
one: otherwise the next long one would need no new room."""


async def record_allowance(js: JetStreamContext) -> int:
    """Find how many bytes the account's streams may hold in all, and record it on the log."""
    config = (await js.stream_info(subjects.LOG_STREAM)).config
    replicas = config.num_replicas or 1
    allowed = await largest_reservation(js, replicas) * replicas
    # What the account's streams have reserved already is theirs to fill too.
    for stream in await js.streams_info():
        if stream.config.storage == api.StorageType.FILE:
            allowed += max(stream.config.max_bytes or 0, 0) * (stream.config.num_replicas or 1)
    await js.update_stream(replace(config, description=f"NATS allows {allowed} bytes in all."))
    return allowed


def recorded_allowance(log_description: str | None) -> float:
    recorded = re.match(r"NATS allows (\d+) bytes", log_description or "")
    return int(recorded[1]) if recorded else inf


async def largest_reservation(js: JetStreamContext, replicas: int) -> int:
    """A binary search, to within 1%, on an empty stream.

    It updates one stream, because a cluster judges a new one by the room that is free just now.
    """
    accepted, refused = 1024, 2**50
    scratch = api.StreamConfig(name=_SCRATCH_STREAM, num_replicas=replicas, max_bytes=accepted)
    with suppress(NotFoundError):  # An earlier run may have been killed.
        await js.delete_stream(_SCRATCH_STREAM)
    await js.add_stream(scratch)
    try:
        while refused > accepted * 1.01:
            size = isqrt(accepted * refused)
            try:
                await js.update_stream(replace(scratch, max_bytes=size))
                accepted = size
            except APIError as error:
                if error.err_code != _CANNOT_RESERVE:
                    raise
                refused = size
    finally:
        await js.delete_stream(_SCRATCH_STREAM)
    return accepted


class StoreSettings(Settings):
    store_soft_limit: ByteSize = Field(default=ByteSize(8 * 2**30), gt=0)
    """At this size of the log with its files, new turns and files are refused."""


class Capacity:
    """The latest measurement. The chat-agent keeps it up to date, and others take one."""

    def __init__(self, bus: Bus, soft_limit: int) -> None:
        self._bus, self._soft_limit = bus, soft_limit
        self._log_share = self._store_share = 0.0
        self._stored, self._other_bytes, self._ask_at = 0, 0, 0.0
        self.allowed: float = inf
        self.refuses_writes = False
        self.changed = asyncio.Event()
        """Set when the store fills, and when it has room again."""

    def used(self) -> float:
        """The share that is in use of whichever limit is nearer. From 1, new turns are refused."""
        return max(self._log_share, self._store_share, float(self.refuses_writes))

    def is_full(self) -> bool:
        return self.used() >= 1

    def advice(self) -> str:
        """Which limit is nearer, and what the operator can do about it."""
        if self.refuses_writes:
            state = "NATS refuses writes, because its store is full."
        elif self._store_share > self._log_share:
            state = f"The streams hold {self._store_share * _USABLE:.0%} of what NATS allows."
        else:
            state = f"The log is at {self._log_share:.0%} of its soft limit."
            return f"{state} Raise SAYSO_STORE_SOFT_LIMIT, or lower SAYSO_RETENTION_DAYS."
        return (
            f"{state} Raise its max_file_store or the account's max_file and run "
            "`sayso provision`, or lower SAYSO_RETENTION_DAYS or SAYSO_EVENT_RETENTION_DAYS."
        )

    async def check(self) -> None:
        """For `/readyz`. At a limit the agent is still ready, since it still finishes turns."""
        if self.refuses_writes:
            raise StoreFull

    async def watch(self) -> None:
        while True:
            before = self.is_full(), self.refuses_writes
            with suppress(Outage):
                await self.measure()
                STORE_BYTES.labels("used").set(self._stored)
                STORE_BYTES.labels("allowed").set(self.allowed)
            if (self.is_full(), self.refuses_writes) != before:
                self.changed.set()
                if self.is_full():
                    log.error("store.full", advice=self.advice())
                else:
                    log.info("store.has_room")
            await asyncio.sleep(_MEASURE_SECONDS)

    async def measure(self) -> None:
        # Only a write shows whether NATS takes writes, since other accounts may share the server.
        try:
            await self._bus.store(_TEST_WRITES)
            self.refuses_writes = False
        except StoreFull:
            self.refuses_writes = True
        except Outage:
            pass
        await self.measure_size()

    async def measure_size(self) -> None:
        """The part that writes nothing, which is all that a gateway may do."""
        stream = await self._bus.js.stream_info(subjects.LOG_STREAM)
        replicas = stream.config.num_replicas or 1
        log_bytes = stream.state.bytes * replicas
        if time.monotonic() >= self._ask_at:
            try:
                self._other_bytes = (await self._bus.js.account_info()).storage - log_bytes
            except Outage:
                # An older nats-account.conf forbids this request, and NATS logs each attempt.
                self._ask_at = time.monotonic() + _ASK_AGAIN_SECONDS
        self.allowed = recorded_allowance(stream.config.description)
        self._stored = log_bytes + self._other_bytes
        self._log_share = stream.state.bytes / self._soft_limit
        self._store_share = self._stored / (self.allowed * _USABLE)
        # Where the account demands a limit on each stream, the log can use only its own part.
        if (reserved := stream.config.max_bytes or -1) > 0:
            self.allowed = min(self.allowed, self._stored - log_bytes + reserved * replicas)
            self._store_share = max(self._store_share, stream.state.bytes / (reserved * _USABLE))
