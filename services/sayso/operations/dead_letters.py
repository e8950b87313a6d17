"""Lists, replays and discards the messages that workers gave up on."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import structlog
from pydantic import ValidationError

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError, digest
from sayso.contracts.commands import Erase
from sayso.contracts.log import DeadLetter
from sayso.contracts.subjects import DEAD_STREAM, EVERYONE, Address
from sayso.event_store.conversation_log import is_erased
from sayso.event_store.stored import Stored, delete, fetch, scan
from sayso.messaging.bus import Bus, Outgoing
from sayso.operations.conversations import read_trail
from sayso.operations.erasure import erase
from sayso.operations.replay_plan import ReplayPlan, plan_replay

log = structlog.get_logger()

_AGENT_TIMEOUT = 30


class StoredLetter(NamedTuple):
    number: int
    address: Address
    letter: DeadLetter


async def letters(bus: Bus, numbers: Sequence[int] = ()) -> list[StoredLetter]:
    """The letters with these numbers. With no numbers, every letter that can be read."""
    found = []
    async for stored in _stored(bus, numbers):
        try:
            letter = DeadLetter.model_validate_json(stored.payload)
        except ValidationError:
            fault = f"This release cannot read dead letter {stored.sequence}, only discard it."
            if numbers:
                raise SaysoError(fault) from None
            log.warning(fault)
        else:
            found.append(StoredLetter(stored.sequence, Address.of(stored.subject), letter))
    return found


async def letter_numbers(bus: Bus, numbers: Sequence[int] = ()) -> list[int]:
    """Like `letters`, but parses nothing, so that an unreadable letter can be discarded."""
    return [stored.sequence async for stored in _stored(bus, numbers)]


async def _stored(bus: Bus, numbers: Sequence[int]) -> AsyncIterator[Stored]:
    if not numbers:
        async for stored in scan(bus, DEAD_STREAM, subjects.dead_letter("*", EVERYONE)):
            yield stored
    for number in dict.fromkeys(numbers):
        if not (found := await fetch(bus, DEAD_STREAM, sequence=number)):
            raise SaysoError(f"There is no dead letter {number}. See `sayso dlq list`.")
        yield found


async def read_plan(bus: Bus, stored: StoredLetter) -> ReplayPlan:
    """A damaged log often causes dead letters, so it must not stop the rest being listed."""
    with suppress(SaysoError, ValidationError):
        return plan_replay(stored.letter, await read_trail(bus, stored.address))
    return ReplayPlan("its conversation's log cannot be read")


async def replay(bus: Bus, stored: StoredLetter) -> ReplayPlan:
    """Carry out the plan and remove the letter. Work that fails again leaves a new letter."""
    plan, address = await read_plan(bus, stored), stored.address
    if (action := plan.action) is None:
        return plan
    if not isinstance(action, Erase):
        subject = subjects.event(action.data.type, address)
        # Under the event's own id, JetStream would drop it as a duplicate.
        message_id = digest("replay", action.id, str(stored.number))
        await bus.store([Outgoing(subject, action.model_dump_json().encode(), message_id)])
    # If the conversation was erased after we read its log, we have just stored its text again.
    if isinstance(action, Erase) or await is_erased(bus, address):
        await erase(bus, [address], _AGENT_TIMEOUT)
    await discard(bus, stored.number)
    return plan


async def discard(bus: Bus, number: int) -> None:
    await delete(bus, DEAD_STREAM, number)
