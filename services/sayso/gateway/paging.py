"""Reads a conversation for a browser, a number of whole turns at a time."""

from itertools import takewhile
from typing import NamedTuple

from sayso.contracts.events import BrowserEvent, TurnStarted, for_browsers
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import Logged, read_back, read_entry
from sayso.messaging.bus import Bus


class Page(NamedTuple):
    events: list[BrowserEvent]
    older: int | None
    """The entry in which this page's first turn starts, unless that is the first of all."""


async def latest_turns(bus: Bus, address: Address, head: Logged | None, turns: int) -> Page:
    newest_first: list[BrowserEvent] = []
    async for sequence, entry in read_back(bus, address, head):
        for event in reversed(for_browsers(entry.events)):
            newest_first.append(event)
            if isinstance(event, TurnStarted) and not (turns := turns - 1):
                return Page(newest_first[::-1], sequence if event.turn > 1 else None)
    return Page(newest_first[::-1], None)


async def turns_before(bus: Bus, address: Address, cursor: int, turns: int) -> Page:
    """The entry that starts a turn can also end the one before, so pages meet inside it."""
    entry = (await read_entry(bus, address, cursor)).entry
    ending = tuple(takewhile(lambda event: not isinstance(event, TurnStarted), entry.events))
    rest = Logged(cursor, entry.model_copy(update={"events": ending}))
    return await latest_turns(bus, address, rest, turns)
