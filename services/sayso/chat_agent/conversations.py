"""The shell around the rules: load, decide, append, announce."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Callable
from datetime import UTC, datetime

import structlog
from pydantic_core import to_json

from sayso.chat_agent import metrics
from sayso.chat_agent.aftermath import carry_out
from sayso.chat_agent.parked_timers import ParkedTimers
from sayso.chat_agent.replay import Replay
from sayso.chat_agent.rules import turns
from sayso.chat_agent.rules.decide import decide
from sayso.chat_agent.rules.evolve import evolve
from sayso.chat_agent.rules.own_commands import OwnCommand
from sayso.chat_agent.rules.state import Conversation, Policy, Refused, Situation
from sayso.contracts import subjects
from sayso.contracts.commands import Command, Erase
from sayso.contracts.events import Event
from sayso.contracts.log import Entry, OpenTurn
from sayso.contracts.people import User
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import Logged, read_entry
from sayso.event_store.stored import Conflict, append
from sayso.messaging.bus import Bus

log = structlog.get_logger()

_ENDINGS = {"call.closed", "turn.ended", "conversation.erased"}
_RACES = 20
_ENVELOPE_BYTES = 2048
"""Room for headers, and for the CloudEvent around an entry's largest event."""


class Conversations:
    def __init__(
        self, bus: Bus, policy: Policy, cache_size: int, store_is_full: Callable[[], bool]
    ) -> None:
        self._bus, self.policy, self._store_is_full = bus, policy, store_is_full
        self._cache: OrderedDict[Address, tuple[asyncio.Lock, Replay]] = OrderedDict()
        self._cache_size = cache_size
        self.timers = ParkedTimers(cache_size)

    async def execute(
        self,
        address: Address,
        command_id: str,
        command: Command | OwnCommand,
        user: User | None = None,
    ) -> Conversation:
        """Carry out a command at most once, and return the state. Raises `Refused`.

        The cached state is only a guess. The append proves it right, or else the log is read.
        """
        senders_id = command_id.rpartition(":")[2]
        lock, replay = self._cached(address)
        async with lock:
            fresh = False
            for _ in range(_RACES):
                if fresh and (sequence := replay.commands.get(command_id)):
                    await self._carry_out_again(address, sequence)
                    return replay.state
                situation = Situation(
                    self.policy, datetime.now(UTC), senders_id, user, self._store_is_full()
                )
                try:
                    if command_id not in replay.commands:
                        if events := decide(replay.state, command, situation):
                            await self._record(address, replay, command_id, events, situation.now)
                        if events or fresh:
                            return replay.state
                except Refused:
                    if fresh:
                        raise
                except Conflict:
                    pass
                await replay.catch_up(self._bus, address, to_erase=isinstance(command, Erase))
                fresh = True
        raise TimeoutError("Other writers kept winning.")

    def guess(self, address: Address) -> Conversation:
        """The state as this replica last saw it."""
        return self._cached(address)[1].state

    async def load(self, address: Address) -> Conversation:
        lock, replay = self._cached(address)
        async with lock:
            await replay.catch_up(self._bus, address)
            return replay.state

    async def repeat_aftermath(self, address: Address, command_id: str) -> None:
        """For a command and its parts (`<id>-...`), whose worker may have died after appending."""
        _, replay = self._cached(address)
        await self.load(address)
        for known, sequence in list(replay.commands.items()):
            if f"{known}-".startswith(f"{command_id}-"):
                await self._carry_out_again(address, sequence)

    async def _carry_out_again(self, address: Address, sequence: int) -> None:
        await carry_out(self._bus, address, await read_entry(self._bus, address, sequence))

    async def _record(
        self, address: Address, replay: Replay, command_id: str, events: list[Event], now: datetime
    ) -> None:
        before = state = replay.state
        for event in events:
            state = evolve(state, event, now)
        entry = Entry(
            previous=0 if state.erased else replay.head,
            command=command_id,
            time=now,
            announced=replay.announced,
            allowances=dict(state.allowances),
            open_turn=self._open_turn(state),
            events=tuple(events),
        )
        payload = to_json(entry)
        if len(payload) > self._bus.nats.max_payload - _ENVELOPE_BYTES:
            raise Refused("too_large", "This is too large to store.")
        sequence = await append(self._bus, subjects.log(address), payload, after=replay.head)
        replay.advance(Logged(sequence, entry), state)
        metrics.observe(before, entry)
        _log(entry)
        await carry_out(self._bus, address, Logged(sequence, entry))
        self.timers.drop_ended(address, entry)

    def _open_turn(self, state: Conversation) -> OpenTurn | None:
        if (turn := state.turn) is None:
            return None
        return OpenTurn(
            number=turn.number,
            deadline=turns.deadline(turn, self.policy),
            working=turn.awaits_model or any(call.phase != "waiting" for call in turn.open_calls),
        )

    def _cached(self, address: Address) -> tuple[asyncio.Lock, Replay]:
        if address in self._cache:
            self._cache.move_to_end(address)
        else:
            self._cache[address] = asyncio.Lock(), Replay()
            if len(self._cache) > self._cache_size:
                self._cache.popitem(last=False)
        return self._cache[address]


def _log(entry: Entry) -> None:
    """How calls and turns end is information. The moves between are for debugging."""
    types = dict.fromkeys([event.type for event in entry.events])
    level = logging.INFO if types.keys() & _ENDINGS else logging.DEBUG
    if not log.is_enabled_for(level):
        return
    fields = [vars(event) for event in entry.events]
    calls = sorted({each["call"] for each in fields if "call" in each})
    ids = {"turn": fields[-1].get("turn"), "call": " ".join(calls)}
    known = {name: value for name, value in ids.items() if value}
    log.log(level, " ".join(types), **known, content=entry.events)
