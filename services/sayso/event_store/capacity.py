"""How full the store is, measured against the soft limit and against what NATS allows.

Sizes of the whole store count every replica, as NATS does for an account.
"""

import asyncio
import time
from contextlib import suppress
from math import inf

import structlog
from pydantic import ByteSize, Field

from sayso.contracts import subjects
from sayso.event_store.allowance import recorded_allowance
from sayso.messaging.bus import Bus, Outage, Outgoing, StoreFull
from sayso.messaging.metrics import STORE_BYTES
from sayso.runtime.settings import Settings

log = structlog.get_logger()

_USABLE = 0.9
"""New turns may use this share of what NATS allows. The rest is for open turns and erasing."""
_MEASURE_SECONDS = 5
_ASK_AGAIN_SECONDS = 60
PROBE = subjects.index("probe")
_TEST_WRITES = [Outgoing(PROBE, b"{}".ljust(size)) for size in (4096, 0)]
"""An empty index that is nobody's. Each copy replaces the last, so a short one follows the long
one: otherwise the next long one would need no new room."""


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
