"""Reads a conversation for a browser, a number of whole turns at a time."""

from itertools import takewhile
from typing import NamedTuple

from sayso.contracts.events import BrowserEvent, TurnStarted, for_browsers
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import Logged, read_back, read_entry
from sayso.messaging.bus import Bus


class Turns(NamedTuple):
    events: list[BrowserEvent]
    older: int | None
    """The entry in which the first of these turns starts, if there are turns before it."""


async def latest_turns(bus: Bus, address: Address, head: Logged | None, turns: int) -> Turns:
    newest_first: list[BrowserEvent] = []
    async for sequence, entry in read_back(bus, address, head):
        for event in reversed(for_browsers(entry.events)):
            newest_first.append(event)
            if isinstance(event, TurnStarted) and not (turns := turns - 1):
                return Turns(newest_first[::-1], sequence if event.turn > 1 else None)
    return Turns(newest_first[::-1], None)


async def turns_before(bus: Bus, address: Address, cursor: int, turns: int) -> Turns:
    """The entry that starts a turn can also end the one before, so it is cut in two."""
    entry = (await read_entry(bus, address, cursor)).entry
    ending = tuple(takewhile(lambda event: not isinstance(event, TurnStarted), entry.events))
    rest = Logged(cursor, entry.model_copy(update={"events": ending}))
    return await latest_turns(bus, address, rest, turns)
