"""Keeps each user's list of conversations, so that listing never searches the store."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.log import Index, Listing
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import read_index
from sayso.event_store.stored import Conflict, append
from sayso.messaging.bus import Bus

LISTED = 200
_TITLE_CHARACTERS = 80
_RACES = 20


async def add(bus: Bus, address: Address, first_message: str, at: datetime) -> None:
    title = " ".join(first_message.split())
    if len(title) > _TITLE_CHARACTERS:
        title = title[: _TITLE_CHARACTERS - 1] + "…"
    listing = Listing(id=address.conversation, title=title, started_at=at)
    await _update(bus, address, lambda others: [listing, *others])


async def remove(bus: Bus, address: Address) -> None:
    await _update(bus, address, lambda others: others)


async def _update(
    bus: Bus, address: Address, change: Callable[[list[Listing]], list[Listing]]
) -> None:
    for _ in range(_RACES):
        sequence, index = await read_index(bus, address.owner)
        others = [each for each in index.conversations if each.id != address.conversation]
        listed = sorted(change(others), key=lambda each: each.started_at, reverse=True)[:LISTED]
        if listed == index.conversations:
            return
        with suppress(Conflict):
            payload = to_json(Index(conversations=listed))
            await append(bus, subjects.index(address.owner), payload, after=sequence)
            return
    raise TimeoutError("Other writers kept winning.")
