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
from sayso.event_store.stored import Stored, fetch
from sayso.messaging.bus import Bus, Outgoing
from sayso.operations.conversations import read_trail
from sayso.operations.erasure import erase, is_erased
from sayso.operations.replay_plan import Prospect, prospect
from sayso.operations.scanning import scan

log = structlog.get_logger()

_AGENT_PATIENCE = 30


class Filed(NamedTuple):
    number: int
    address: Address
    letter: DeadLetter


async def letters(bus: Bus, numbers: Sequence[int] = ()) -> list[Filed]:
    """Those with these numbers, or without any, all that there are now and that can be read."""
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
            found.append(Filed(stored.sequence, Address.of(stored.subject), letter))
    return found


async def existing(bus: Bus, numbers: Sequence[int] = ()) -> list[int]:
    """As `letters`, but only their numbers, so the unreadable ones too."""
    return [stored.sequence async for stored in _stored(bus, numbers)]


async def _stored(bus: Bus, numbers: Sequence[int]) -> AsyncIterator[Stored]:
    if not numbers:
        async for stored in scan(bus, DEAD_STREAM, subjects.dead_letter("*", EVERYONE)):
            yield stored
    for number in dict.fromkeys(numbers):
        if not (found := await fetch(bus, DEAD_STREAM, sequence=number)):
            raise SaysoError(f"There is no dead letter {number}. See `sayso dlq list`.")
        yield found


async def appraise(bus: Bus, filed: Filed) -> Prospect:
    """A damaged conversation is a likely cause of dead letters, and must not hide the others."""
    with suppress(SaysoError, ValidationError):
        return prospect(filed.letter, await read_trail(bus, filed.address))
    return Prospect("its conversation's log cannot be read")


async def replay(bus: Bus, filed: Filed) -> Prospect:
    """A letter that has a remedy is removed. If the work fails again, it leaves a new one."""
    outlook, address = await appraise(bus, filed), filed.address
    if (remedy := outlook.remedy) is None:
        return outlook
    if not isinstance(remedy, Erase):
        subject = subjects.event(remedy.data.type, address)
        # Under the event's own id, JetStream would drop it as a duplicate.
        message_id = digest("replay", remedy.id, str(filed.number))
        await bus.store([Outgoing(subject, remedy.model_dump_json().encode(), message_id)])
    # If it was erased since the log was read, the event has just missed the purge.
    if isinstance(remedy, Erase) or await is_erased(bus, address):
        await erase(bus, [address], _AGENT_PATIENCE)
    await discard(bus, filed.number)
    return outlook


async def discard(bus: Bus, number: int) -> None:
    if await fetch(bus, DEAD_STREAM, sequence=number):
        await bus.js.delete_msg(DEAD_STREAM, number)
