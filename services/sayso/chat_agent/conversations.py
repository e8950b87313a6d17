"""The loop around the rules: read the log, decide, append, announce."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple, Protocol

import structlog
from pydantic_core import to_json

from sayso.chat_agent import index, metrics
from sayso.chat_agent.announcing import announce
from sayso.chat_agent.clock import Clock
from sayso.chat_agent.counting import count_call
from sayso.chat_agent.replay import CarriedOut, Replay
from sayso.chat_agent.rules import budgets, turns
from sayso.chat_agent.rules.decide import decide
from sayso.chat_agent.rules.evolve import evolve_all
from sayso.chat_agent.rules.internal_commands import InternalCommand, Retire
from sayso.chat_agent.rules.state import CommandContext, Conversation, Policy, Refused
from sayso.contracts import subjects
from sayso.contracts.commands import STORE_FULL, Command, Erase, Feedback, Send, fingerprint
from sayso.contracts.events import Event, Problem
from sayso.contracts.log import Entry
from sayso.contracts.people import User
from sayso.contracts.scope import Access
from sayso.contracts.subjects import Address
from sayso.contracts.usage import DailyUsage
from sayso.event_store.conversation_log import Logged, read_entry
from sayso.event_store.erasure import making_room
from sayso.event_store.files import read_file
from sayso.event_store.stored import RACES, Conflict, append
from sayso.event_store.usage import read_month
from sayso.messaging.bus import Bus, StoreFull
from sayso.messaging.retries import Later

log = structlog.get_logger()

_ENDINGS = {"call.closed", "turn.ended", "conversation.erased"}
_SECOND_LOOK_SECONDS = 1
_ENVELOPE_BYTES = 2048
"""Room for headers, and for the CloudEvent around an entry's largest event."""


class Request(NamedTuple):
    """A command, and how it came."""

    id: str
    """`<sender>:<id>`, or for one of the agent's own, just an id."""
    command: Command | InternalCommand
    user: User | None = None
    queued_at: datetime | None = None
    refusal: Problem | None = None
    """The gateway's, which holds unless the command was carried out before."""
    access: Access = Access()

    @property
    def fingerprint(self) -> str | None:
        is_users = self.user and not isinstance(self.command, InternalCommand)
        return fingerprint(self.command) if is_users else None  # type: ignore[arg-type]


class ConversationStore(Protocol):
    """What a step needs of `Conversations`. `sayso eval` gives it one that has no NATS."""

    policy: Policy
    clock: Clock

    async def execute(self, address: Address, request: Request) -> Conversation: ...

    async def load(self, address: Address) -> Conversation: ...

    async def announce_again(self, address: Address, command_id: str) -> None: ...

    async def read_file(self, address: Address, file_id: str) -> bytes | None: ...

    async def count_call(self, address: Address, user: User, call: DailyUsage) -> None: ...


class Conversations:
    def __init__(
        self, bus: Bus, policy: Policy, cache_size: int, store_is_full: Callable[[], bool]
    ) -> None:
        self._bus, self.policy, self._store_is_full = bus, policy, store_is_full
        self.clock = Clock()
        self.on_append: list[Callable[[Address, Entry], Awaitable[None]]] = []
        # The lock only saves this replica from racing itself. The append is what keeps it safe.
        self._cached = lru_cache(cache_size)(lambda _address: (asyncio.Lock(), Replay()))

    async def execute(self, address: Address, request: Request) -> Conversation:
        """Carry out a command at most once, and return the state after it. Raises `Refused`."""
        try:
            return await self._read_decide_append(address, request)
        except Refused as refusal:
            if refusal.code != "stale":
                raise
        # A NATS leader that was frozen and replaced answers from its old copy for a moment when it
        # wakes. An append would notice that, but a refusal appends nothing, and would drop a
        # verdict, an answer or its links for good. So we look once more before we believe it.
        await asyncio.sleep(_SECOND_LOOK_SECONDS)
        return await self._read_decide_append(address, request)

    async def _read_decide_append(self, address: Address, request: Request) -> Conversation:
        """The append succeeds only if the log still ends where we read it.

        If another replica got there first, we read what it wrote and decide again.
        """
        lock, replay = self._cached(address)
        to_erase = isinstance(request.command, Erase | Retire)
        async with lock, making_room(self._bus, address) if to_erase else nullcontext():
            for _ in range(RACES):
                await replay.catch_up(self._bus, address, to_erase=to_erase)
                if earlier := replay.commands.get(request.id):
                    await self._repeat(address, earlier, request)
                    return replay.state
                if request.refusal:
                    raise Refused.because(request.refusal)
                context = await self._context(address, replay, request)
                events = decide(replay.state, request.command, context)
                with suppress(Conflict):
                    if events:
                        await self._record(replay, request, events, context)
                    return replay.state
        raise Later(0.25)

    async def load(self, address: Address) -> Conversation:
        lock, replay = self._cached(address)
        async with lock:
            await replay.catch_up(self._bus, address)
            return replay.state

    async def announce_again(self, address: Address, command_id: str) -> None:
        """For a command and its parts (`<id>-...`), whose worker may have died after appending."""
        lock, replay = self._cached(address)
        async with lock:
            await replay.catch_up(self._bus, address)
            for known, (sequence, _) in replay.commands.items():
                if f"{known}-".startswith(f"{command_id}-"):
                    await self._announce_stored(address, sequence)

    async def read_file(self, address: Address, file_id: str) -> bytes | None:
        return await read_file(self._bus, address, file_id)

    async def count_call(self, address: Address, user: User, call: DailyUsage) -> None:
        await count_call(self._bus, address, user, call)

    async def _context(self, address: Address, replay: Replay, request: Request) -> CommandContext:
        now = self.clock.now()
        context = CommandContext(
            policy=self.policy,
            address=address,
            command_id=request.id.rpartition(":")[2],
            now=now,
            queued_at=request.queued_at or now,
            head=replay.head.sequence,
            user=request.user,
            access=request.access,
            store_full=self._store_is_full(),
        )
        match request.command:
            case Send() if budgets.daily_tokens(context):
                today = budgets.day_of(now)
                _, month = await read_month(self._bus, address.owner, today)
                return context._replace(tokens_today=month.tokens_on(today))
            case Feedback(turn=turn) if turn <= replay.state.turns:
                events = await replay.events_since_turn(self._bus, address, turn)
                return context._replace(since_rated_turn=events)
        return context

    async def _repeat(self, address: Address, earlier: CarriedOut, request: Request) -> None:
        if earlier.fingerprint not in (None, request.fingerprint):
            raise Refused("id_reused", "Another command was already sent under this id.")
        await self._announce_stored(address, earlier.sequence)

    async def _announce_stored(self, address: Address, sequence: int) -> None:
        await announce(self._bus, address, await read_entry(self._bus, address, sequence))

    async def _record(
        self, replay: Replay, request: Request, events: list[Event], context: CommandContext
    ) -> None:
        address, before = context.address, replay.state
        state = evolve_all(before, events, context.now)
        entry = Entry(
            previous=0 if state.erased else replay.head.sequence,
            previous_mark=None if state.erased else replay.head.mark,
            command=request.id,
            fingerprint=request.fingerprint,
            time=context.now,
            announced=replay.announced,
            allowances=dict(state.allowances),
            open_turn=turns.open_turn(state, self.policy),
            title=state.title,
            events=tuple(events),
        )
        logged = Logged(await self._append(entry, request, context), entry)
        replay.advance(logged, state)
        metrics.observe(before, entry)
        _log(entry)
        await announce(self._bus, address, logged)
        for listener in self.on_append:
            await listener(address, entry)

    async def _append(self, entry: Entry, request: Request, context: CommandContext) -> int:
        bus, address, payload = self._bus, context.address, to_json(entry)
        if len(payload) > bus.nats.max_payload - _ENVELOPE_BYTES:
            raise Refused("too_large", "This is too large to store.")
        try:
            if isinstance(request.command, Send):
                limit = self.policy.open_turns_per_user
                await index.admit_turn(bus, address, context.now, limit, is_first=not context.head)
            return await append(bus, subjects.log(address), payload, after=context.head)
        except StoreFull:
            # A user is told. An erasure, or what a service sent, is tried until there is room.
            if request.user and not entry.is_tombstone:
                raise Refused.because(STORE_FULL) from None
            raise


def _log(entry: Entry) -> None:
    """How calls and turns end is logged as information. The moves between are for debugging."""
    types = dict.fromkeys([event.type for event in entry.events])
    level = logging.INFO if types.keys() & _ENDINGS else logging.DEBUG
    fields = [vars(event) for event in entry.events]
    calls = sorted({each["call"] for each in fields if "call" in each})
    ids = {"turn": fields[-1].get("turn"), "call": " ".join(calls)}
    known = {name: value for name, value in ids.items() if value}
    log.log(level, " ".join(types), **known, content=entry.events)
