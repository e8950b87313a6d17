"""The lines of `sayso conversations list`."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import NamedTuple

from sayso.contracts.base import Record
from sayso.contracts.people import User
from sayso.event_store.listings import read_listing
from sayso.messaging.bus import Bus
from sayso.operations import bad_turns
from sayso.operations.active import Unreadable, read_active
from sayso.operations.terminal import plain, timestamp


class Selection(NamedTuple):
    """With both `failed` and `thumbs_down`, a conversation needs only one of them."""

    since: datetime | None
    user: User | None
    failed: bool
    thumbs_down: bool


class Listed(Record):
    id: str
    user: User
    title: str
    started_at: datetime
    active_at: datetime
    failed: list[bad_turns.Failure]
    thumbs_down: list[bad_turns.Rated]

    def line(self, *, with_user: bool) -> str:
        marks = [(each.turn, f"failed: {each.code}") for each in self.failed]
        marks += [(each.turn, "thumbs-down") for each in self.thumbs_down]
        turns = ", ".join(f"turn {turn} {what}" for turn, what in sorted(marks))
        user = self.user.subject if with_user else ""
        parts = timestamp(self.started_at), self.id, user, turns and f"[{turns}]", self.title
        return plain("  ".join(filter(None, parts)))


async def select(bus: Bus, wanted: Selection) -> AsyncIterator[Listed | Unreadable]:
    """The last active comes first, and the log is read only as far as the caller goes on."""
    async for found in read_active(bus, wanted.since, wanted.user):
        if isinstance(found, Unreadable):
            yield found
            continue
        failed = bad_turns.failures(found.trail, wanted.since)
        thumbs_down = bad_turns.thumbs_down(found.trail, wanted.since)
        is_filtered = wanted.failed or wanted.thumbs_down
        is_match = (wanted.failed and failed) or (wanted.thumbs_down and thumbs_down)
        # A conversation whose trail was just read lacks a listing only if it has since been erased.
        if (is_match or not is_filtered) and (listing := await read_listing(bus, found.address)):
            yield Listed(
                id=listing.id,
                user=found.user,
                title=listing.title,
                started_at=listing.started_at,
                active_at=listing.last_activity,
                failed=failed,
                thumbs_down=thumbs_down,
            )
