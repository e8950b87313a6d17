"""A conversation's state as of one entry, and how to bring it up to date."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sayso.chat_agent.rules.evolve import evolve_all
from sayso.chat_agent.rules.state import Conversation
from sayso.contracts import subjects
from sayso.contracts.events import (
    Event,
    HistorySummarised,
    TurnStarted,
    UnknownEvent,
    for_subscribers,
)
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import (
    START,
    BrokenLog,
    Logged,
    NewerLog,
    OtherHistory,
    Position,
    read_back,
    read_entry,
    read_head,
)
from sayso.event_store.stored import fetch
from sayso.messaging.bus import Bus


class CarriedOut(NamedTuple):
    """A command that has an entry in the log."""

    sequence: int
    fingerprint: str | None


@dataclass(slots=True)
class Replay:
    state: Conversation = field(default_factory=Conversation)
    head: Position = START
    announced: int = 0
    commands: dict[str, CarriedOut] = field(default_factory=dict)

    def advance(self, logged: Logged, state: Conversation) -> None:
        sequence, entry = logged
        self.state, self.head = state, logged.position
        self.announced = entry.announced + len(for_subscribers(entry.events))
        if state.erased:
            self.commands.clear()
        self.commands[entry.command] = CarriedOut(sequence, entry.fingerprint)

    async def catch_up(self, bus: Bus, address: Address, *, to_erase: bool = False) -> None:
        """Even a conversation that cannot be read can be erased, which takes only its head."""
        try:
            await self._read(bus, address)
        except OtherHistory:
            self._restart(Conversation())
            await self.catch_up(bus, address, to_erase=to_erase)
        except BrokenLog:
            if not to_erase:
                raise
            head = await fetch(bus, subjects.LOG_STREAM, subject=subjects.log(address))
            self._restart(Conversation())
            # No entry has an empty mark, so the next read throws this empty state away.
            self.head = Position(head.sequence, "") if head else START

    async def events_since_turn(self, bus: Bus, address: Address, turn: int) -> list[Event]:
        """From the entry in which the turn started up to `head`, however long ago that was."""
        newer: list[Logged] = []
        head = await read_entry(bus, address, self.head.sequence)
        async for logged in read_back(bus, address, head):
            newer.append(logged)
            if _starts_turn(logged, turn):
                break
        return [event for logged in reversed(newer) for event in _understood(logged)]

    async def _read(self, bus: Bus, address: Address) -> None:
        """Read back as far as what is known, or as the first turn that a summary has kept."""
        newer: list[Logged] = []
        first_kept_turn = 0
        async for logged in read_back(bus, address, await read_head(bus, address), after=self.head):
            newer.append(logged)
            events = logged.entry.events
            cuts = (e.first_kept_turn for e in events if isinstance(e, HistorySummarised))
            first_kept_turn = max([first_kept_turn, *cuts])
            if _starts_turn(logged, first_kept_turn):
                entry = logged.entry
                self._restart(Conversation(allowances=entry.allowances, title=entry.title))
                break
        for logged in reversed(newer):
            self.advance(logged, evolve_all(self.state, _understood(logged), logged.entry.time))

    def _restart(self, state: Conversation) -> None:
        self.state, self.head, self.announced, self.commands = state, START, 0, {}


def _starts_turn(logged: Logged, turn: int) -> bool:
    return any(isinstance(e, TurnStarted) and e.turn == turn for e in logged.entry.events)


def _understood(logged: Logged) -> Iterator[Event]:
    """A reader may skip an event. A writer that did could approve what that event forbade."""
    for event in logged.entry.events:
        if isinstance(event, UnknownEvent):
            raise NewerLog(f"Entry {logged.sequence} has an event of a later release.")
        yield event
