"""Keeps each user's one record: the list of their conversations, and which have an open turn.

Any replica updates it by compare-and-set, so listing and counting never search the log.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta

from pydantic_core import to_json

from sayso.chat_agent.rules.state import Refused
from sayso.contracts import subjects
from sayso.contracts.limits import LISTED_CONVERSATIONS
from sayso.contracts.log import Index, Listing
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import BrokenLog, read_head
from sayso.event_store.listings import read_index, read_listing, title_of
from sayso.event_store.stored import RACES, Conflict, append
from sayso.messaging.bus import Bus
from sayso.messaging.retries import Later

_TIME_TO_APPEND = timedelta(seconds=10)


async def add(bus: Bus, address: Address, first_message: str, at: datetime) -> None:
    listing = Listing(id=address.conversation, title=title_of(first_message), started_at=at)

    async def change(index: Index) -> Index:
        return _with(index, _listing_in(index, address) or listing)

    await _update(bus, address.owner, change)


async def renew_title(bus: Bus, address: Address) -> None:
    """The title is read from the log, so that repeating this after a later rename does no harm."""

    async def change(index: Index) -> Index:
        if (listed := _listing_in(index, address)) and (now := await read_listing(bus, address)):
            return _with(index, listed.model_copy(update={"title": now.title}))
        return index

    await _update(bus, address.owner, change)


async def remove(bus: Bus, address: Address) -> None:
    async def change(index: Index) -> Index:
        return _without(index, address)

    await _update(bus, address.owner, change)


async def admit_turn(
    bus: Bus, address: Address, now: datetime, limit: int, *, is_first: bool = False
) -> None:
    """Note that a turn starts. Raises `Refused` if `limit` others are being worked on.

    Nobody notes that a turn has ended. The logs are asked instead, once the notes reach the limit.
    """

    async def change(index: Index) -> Index:
        others = _without(index, address).started_turns
        if len(others) >= limit:
            others = {
                conversation: started
                for conversation, started in others.items()
                if await _is_worked_on(bus, Address(address.owner, conversation), started, now)
            }
        if len(others) >= limit:
            raise Refused(
                "too_many_turns",
                f"The assistant is still working in {limit} of your conversations. "
                "Wait for one to finish, or stop it.",
            )
        if not is_first and (
            listed := _listing_in(index, address) or await read_listing(bus, address)
        ):
            index = _with(index, listed.model_copy(update={"active_at": now}))
        return index.model_copy(update={"started_turns": others | {address.conversation: now}})

    await _update(bus, address.owner, change)


async def _is_worked_on(bus: Bus, address: Address, started: datetime, now: datetime) -> bool:
    try:
        head = await read_head(bus, address)
    except BrokenLog:
        return False
    if head is None or head.entry.time < started:
        return now - started < _TIME_TO_APPEND  # It was admitted, and is not in its log yet.
    return head.entry.open_turn is not None and head.entry.open_turn.working


def _listing_in(index: Index, address: Address) -> Listing | None:
    return next((each for each in index.conversations if each.id == address.conversation), None)


def _with(index: Index, listing: Listing) -> Index:
    listed = [listing, *(each for each in index.conversations if each.id != listing.id)]
    listed.sort(key=lambda each: each.last_activity, reverse=True)
    return index.model_copy(update={"conversations": listed[:LISTED_CONVERSATIONS]})


def _without(index: Index, address: Address) -> Index:
    left_out = address.conversation
    return Index(
        conversations=[each for each in index.conversations if each.id != left_out],
        started_turns={id: at for id, at in index.started_turns.items() if id != left_out},
        has_older=index.may_lack_some,
    )


async def _update(bus: Bus, owner: str, change: Callable[[Index], Awaitable[Index]]) -> None:
    for _ in range(RACES):
        sequence, index = await read_index(bus, owner)
        with suppress(Conflict):
            if (changed := await change(index)) != index:
                await append(bus, subjects.index(owner), to_json(changed), after=sequence)
            return
    raise Later(0.25)
