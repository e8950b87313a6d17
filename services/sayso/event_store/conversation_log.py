"""Reads a conversation's log.

Each entry names the one before it, and the log is read backwards from its latest entry, the head.
So a reader can stop as soon as it has enough, however long the conversation is.
"""

from collections.abc import AsyncIterator
from typing import NamedTuple

from pydantic import ValidationError

from sayso.contracts import subjects
from sayso.contracts.log import Entry
from sayso.contracts.subjects import Address
from sayso.event_store.stored import Stored, fetch, scan
from sayso.messaging.bus import Bus
from sayso.messaging.retries import FromLaterRelease

_NATS_REPLIES = (b'{"type":"io.nats.', b'{"stream":', b'{"error":')


class Position(NamedTuple):
    """The entry that a reader has got to. Without a mark, only the sequence can be checked."""

    sequence: int = 0
    mark: str | None = None

    def matches(self, other: "Position") -> bool:
        marks_agree = self.mark == other.mark or None in (self.mark, other.mark)
        return self.sequence == other.sequence and marks_agree


START = Position()


class Logged(NamedTuple):
    sequence: int
    entry: Entry

    @property
    def position(self) -> Position:
        return Position(self.sequence, self.entry.mark)

    def follows(self, position: Position) -> bool:
        """A tombstone replaces the whole log, so it follows any entry."""
        entry = self.entry
        return entry.is_tombstone or position.matches(Position(entry.previous, entry.previous_mark))


class BrokenLog(Exception):
    """An entry is missing or unreadable. Going on without it would rewrite the conversation."""


class NewerLog(BrokenLog, FromLaterRelease):
    """The log holds something that only a later release understands."""


class OtherHistory(Exception):
    """A reader's position is not in the log, as after a restore from an earlier copy."""


def parse(sequence: int, payload: bytes) -> Logged:
    try:
        return Logged(sequence, Entry.model_validate_json(payload))
    except ValidationError as error:
        is_newer = any(fault["loc"] == ("version",) for fault in error.errors())
        kind = NewerLog if is_newer else BrokenLog
        raise kind(f"Entry {sequence} of the log cannot be read.") from None


async def read_head(bus: Bus, address: Address) -> Logged | None:
    found = await fetch(bus, subjects.LOG_STREAM, subject=subjects.log(address))
    return await _entry_at(bus, found) if found else None


async def is_erased(bus: Bus, address: Address) -> bool:
    try:
        head = await read_head(bus, address)
    except BrokenLog:
        return False
    return head is not None and head.entry.is_tombstone


async def read_entry(bus: Bus, address: Address, sequence: int) -> Logged:
    found = await fetch(bus, subjects.LOG_STREAM, sequence=sequence) if sequence else None
    # A sequence can come from a browser, and must not open someone else's conversation.
    if found is None or found.subject != subjects.log(address):
        raise BrokenLog(f"Conversation {address.conversation} has no entry {sequence}.")
    return await _entry_at(bus, found)


async def _entry_at(bus: Bus, found: Stored) -> Logged:
    """A stray reply of NATS's stands for the entry before it, so the chain goes on through it.

    Under an older nats-account.conf, any client can have a reply sent to a log's subject. Deleting
    it is no remedy, because NATS 2.9 and 2.10 then lose track of the subject's last message.
    """
    payload = found.payload
    if _is_stray(payload):
        async for earlier in scan(bus, subjects.LOG_STREAM, found.subject):
            if earlier.sequence < found.sequence and not _is_stray(earlier.payload):
                payload = earlier.payload
    return parse(found.sequence, payload)


def _is_stray(payload: bytes) -> bool:
    return not payload or payload.startswith(_NATS_REPLIES)


async def read_back(
    bus: Bus, address: Address, newest: Logged | None, *, after: Position = START
) -> AsyncIterator[Logged]:
    """`newest` and the entries before it, back to `after`.

    Raises `OtherHistory` at the end if they do not lead to `after`.
    """
    while newest is not None and newest.sequence > after.sequence:
        yield newest
        if newest.follows(after):
            return
        previous = newest.entry.previous
        newest = await read_entry(bus, address, previous) if previous > after.sequence else None
    if not after.matches(newest.position if newest else START):
        raise OtherHistory
