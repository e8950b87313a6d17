"""A conversation's state as of one entry, and how to bring it up to date."""

from dataclasses import dataclass, field

from sayso.chat_agent.rules.evolve import evolve
from sayso.chat_agent.rules.state import Conversation
from sayso.contracts import subjects
from sayso.contracts.events import HistorySummarised, TurnStarted, for_subscribers
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import BrokenLog, Logged, read_back, read_head
from sayso.event_store.stored import fetch
from sayso.messaging.bus import Bus


@dataclass(slots=True)
class Replay:
    state: Conversation = field(default_factory=Conversation)
    head: int = 0
    announced: int = 0
    commands: dict[str, int] = field(default_factory=dict)
    """The sequence of each command's entry."""

    def advance(self, logged: Logged, state: Conversation) -> None:
        sequence, entry = logged
        self.state, self.head = state, sequence
        self.announced = entry.announced + len(for_subscribers(entry.events))
        if state.erased:
            self.commands.clear()
        self.commands[entry.command] = sequence

    async def catch_up(self, bus: Bus, address: Address, *, to_erase: bool = False) -> None:
        """Even a conversation that cannot be read can be erased: that takes only its head."""
        try:
            await self._read(bus, address)
        except BrokenLog:
            if not to_erase:
                raise
            head = await fetch(bus, subjects.LOG_STREAM, subject=subjects.log(address))
            self._restart(Conversation())
            self.head = head.sequence if head else 0

    async def _read(self, bus: Bus, address: Address) -> None:
        """Reads back only as far as what is known, or as what the latest summary kept."""
        head = await read_head(bus, address)
        if head is None or head.sequence < self.head:
            self._restart(Conversation())
        newer: list[Logged] = []
        first_kept_turn = 0
        async for logged in read_back(bus, address, head, after=self.head):
            newer.append(logged)
            for event in logged.entry.events:
                if isinstance(event, HistorySummarised):
                    first_kept_turn = max(first_kept_turn, event.first_kept_turn)
            if _starts(logged, first_kept_turn):
                break
        if newer and newer[-1].entry.previous != self.head:
            self._restart(Conversation(allowances=newer[-1].entry.allowances))
        for logged in reversed(newer):
            state = self.state
            for event in logged.entry.events:
                state = evolve(state, event, logged.entry.time)
            self.advance(logged, state)

    def _restart(self, state: Conversation) -> None:
        self.state, self.head, self.announced, self.commands = state, 0, 0, {}


def _starts(logged: Logged, turn: int) -> bool:
    return any(isinstance(e, TurnStarted) and e.turn == turn for e in logged.entry.events)
