"""Reads the list of a user's conversations: the latest from their index, and any from its log."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from sayso.contracts import subjects
from sayso.contracts.events import TurnStarted
from sayso.contracts.limits import TITLE_CHARACTERS
from sayso.contracts.log import Index, Listing
from sayso.contracts.subjects import LOG_STREAM, Address
from sayso.event_store.conversation_log import BrokenLog, parse, read_head
from sayso.event_store.stored import addresses, fetch
from sayso.messaging.bus import Bus

_AT_ONCE = 32
_Item = TypeVar("_Item")


def title_of(first_message: str) -> str:
    title = " ".join(first_message.split())
    return title if len(title) <= TITLE_CHARACTERS else title[: TITLE_CHARACTERS - 1] + "…"


async def read_index(bus: Bus, owner: str) -> tuple[int, Index]:
    """A user's conversations, and the sequence that an update must name."""
    found = await fetch(bus, subjects.INDEX_STREAM, subject=subjects.index(owner))
    return (found.sequence, Index.model_validate_json(found.payload)) if found else (0, Index())


async def read_listing(bus: Bus, address: Address) -> Listing | None:
    """None if it has not begun, was erased or cannot be read."""
    found = await fetch(bus, LOG_STREAM, sequence=1, subject=subjects.log(address))
    try:
        head = await read_head(bus, address)
        if found is None or head is None or head.entry.is_tombstone:
            return None
        first = parse(found.sequence, found.payload).entry
    except BrokenLog:
        return None
    text = next((event.text for event in first.events if isinstance(event, TurnStarted)), "")
    return Listing(
        id=address.conversation,
        title=head.entry.title or title_of(text),
        started_at=first.time,
        active_at=head.entry.time,
    )


async def read_listings(bus: Bus, owner: str, *, without: Iterable[str] = ()) -> list[Listing]:
    """All of a user's conversations, the one last written to first. Each takes two reads."""
    found = await addresses(bus, LOG_STREAM, subjects.log(Address(owner, "*")))
    wanted = found - {Address(owner, conversation) for conversation in without}
    listings = await _read_each(wanted, lambda address: read_listing(bus, address))
    return sorted(listings, key=lambda listing: listing.last_activity, reverse=True)


async def with_waiting_marks(bus: Bus, owner: str, listings: Iterable[Listing]) -> list[Listing]:
    async def marked(listing: Listing) -> Listing:
        try:
            head = await read_head(bus, Address(owner, listing.id))
        except BrokenLog:
            return listing  # It stays in the list, so that it can be deleted.
        turn = head.entry.open_turn if head else None
        return listing.model_copy(update={"waiting": turn is not None and not turn.working})

    return await _read_each(listings, marked)


async def _read_each(
    items: Iterable[_Item], read: Callable[[_Item], Awaitable[Listing | None]]
) -> list[Listing]:
    listings: list[Listing] = []
    waiting = list(items)
    for start in range(0, len(waiting), _AT_ONCE):
        listings += filter(
            None, await asyncio.gather(*map(read, waiting[start : start + _AT_ONCE]))
        )
    return listings
