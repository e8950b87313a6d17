"""The time that the agent sets deadlines by."""

import time
from datetime import UTC, datetime


class Clock:
    """This machine's time, but never earlier than NATS's.

    Deadlines are checked by NATS's clock, which all replicas share. One that a machine with a slow
    clock set by its own time could be over at once.
    """

    def __init__(self) -> None:
        self._nats_offset = float("-inf")

    def observe(self, stored_at: datetime) -> None:
        """NATS has stored a message at this time, so its clock shows at least this much now."""
        self._nats_offset = max(self._nats_offset, stored_at.timestamp() - time.monotonic())

    def now(self) -> datetime:
        return datetime.fromtimestamp(max(time.time(), time.monotonic() + self._nats_offset), UTC)
