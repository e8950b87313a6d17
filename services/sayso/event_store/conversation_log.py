"""Reads a conversation backwards from its head, so the cost follows what is needed of it."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from pydantic import ValidationError

from sayso.contracts import subjects
from sayso.contracts.log import Entry, Index
from sayso.contracts.subjects import Address
from sayso.event_store.stored import Stored, fetch
from sayso.messaging.bus import Bus


class Logged(NamedTuple):
    sequence: int
    entry: Entry


class BrokenLog(Exception):
    """An entry is missing or unreadable. Going on without it would rewrite the conversation."""


def parse(found: Stored) -> Logged:
    try:
        return Logged(found.sequence, Entry.model_validate_json(found.payload))
    except ValidationError:
        raise BrokenLog(f"Entry {found.sequence} of the log cannot be read.") from None


async def read_head(bus: Bus, address: Address) -> Logged | None:
    found = await fetch(bus, subjects.LOG_STREAM, subject=subjects.log(address))
    return parse(found) if found else None


async def read_entry(bus: Bus, address: Address, sequence: int) -> Logged:
    found = await fetch(bus, subjects.LOG_STREAM, sequence=sequence) if sequence else None
    # A sequence can come from a browser, and must not open someone else's conversation.
    if found is None or found.subject != subjects.log(address):
        raise BrokenLog(f"Conversation {address.conversation} has no entry {sequence}.")
    return parse(found)


async def read_back(
    bus: Bus, address: Address, newest: Logged | None, *, after: int = 0
) -> AsyncIterator[Logged]:
    """`newest` and the entries before it, as far back as sequence `after`."""
    while newest is not None and newest.sequence > after:
        yield newest
        previous = newest.entry.previous
        newest = await read_entry(bus, address, previous) if previous > after else None


async def read_index(bus: Bus, owner: str) -> tuple[int, Index]:
    """A user's conversations, and the sequence that an update must name."""
    found = await fetch(bus, subjects.INDEX_STREAM, subject=subjects.index(owner))
    return (found.sequence, Index.model_validate_json(found.payload)) if found else (0, Index())
