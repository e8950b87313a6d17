"""Each user's share of this replica."""

import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sayso.gateway.settings import GatewaySettings

_MINUTE = 60


class TooManySockets(Exception):
    def __init__(self, limit: int) -> None:
        self.message = f"At most {limit} tabs can be open at once."


@dataclass(slots=True)
class Rate:
    """A token bucket that holds a minute's worth."""

    per_minute: int
    used: float = 0
    at: float = 0

    def take(self) -> bool:
        now = time.monotonic()
        self.used = max(0, self.used - (now - self.at) * self.per_minute / _MINUTE)
        self.at = now
        if self.used + 1 > self.per_minute:
            return False
        self.used += 1
        return True

    def give_back(self) -> None:
        self.used -= 1


@dataclass(slots=True)
class Quota:
    frames: Rate
    turns: Rate
    files: Rate
    sockets: int = 0


class Quotas:
    def __init__(self, settings: GatewaySettings) -> None:
        self._settings = settings
        self._quotas: dict[str, Quota] = {}
        self._idle_since: OrderedDict[str, float] = OrderedDict()

    @contextmanager
    def socket_of(self, owner: str) -> Iterator[Quota]:
        """A quota outlives the user's last socket by a minute, so reconnecting resets nothing."""
        self._forget_idle_users()
        settings = self._settings
        quota = self._quotas.setdefault(
            owner,
            Quota(
                Rate(settings.frames_per_minute),
                Rate(settings.turns_per_minute),
                Rate(settings.files_per_minute),
            ),
        )
        if quota.sockets >= settings.sockets_per_user:
            raise TooManySockets(settings.sockets_per_user)
        self._idle_since.pop(owner, None)
        quota.sockets += 1
        try:
            yield quota
        finally:
            quota.sockets -= 1
            if not quota.sockets:
                self._idle_since[owner] = time.monotonic()

    def _forget_idle_users(self) -> None:
        cutoff = time.monotonic() - _MINUTE
        while self._idle_since and next(iter(self._idle_since.values())) < cutoff:
            del self._quotas[self._idle_since.popitem(last=False)[0]]
