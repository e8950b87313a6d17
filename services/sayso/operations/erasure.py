"""Removes a user's data. The agent does the erasing, since it alone writes conversations."""

import asyncio
import secrets
import time
from collections.abc import Collection
from datetime import UTC, date, datetime
from itertools import islice, product
from typing import NamedTuple

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.commands import Erase, QueuedCommand, Reply
from sayso.contracts.events import PUBLIC_TYPES
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import is_erased
from sayso.event_store.listings import read_index
from sayso.event_store.stored import addresses, delete, fetch, scan
from sayso.messaging.bus import Bus, StoreFull
from sayso.operations.terminal import count

_AT_ONCE = 16
_ROUNDS = 5
_FIRST_COUNTED_YEAR = 2026


class Erased(NamedTuple):
    conversations: int
    had_usage: bool


async def conversations_with_data(bus: Bus, owner: str) -> set[Address]:
    """The conversations of which any stream holds more than the record of their erasure."""
    every = Address(owner, "*")
    _, index = await read_index(bus, owner)
    held = {Address(owner, listing.id) for listing in index.conversations}
    held |= await addresses(bus, subjects.COMMAND_STREAM, subjects.command("*", every))
    held |= await addresses(bus, subjects.DEAD_STREAM, subjects.dead_letter("*", every))
    held |= await addresses(bus, subjects.LOG_STREAM, subjects.file("piece", every))
    for kind in PUBLIC_TYPES.keys() - {"conversation.erased"}:
        held |= await addresses(bus, subjects.EVENT_STREAM, subjects.event(kind, every))
    log = await bus.js.stream_info(subjects.LOG_STREAM, subjects_filter=subjects.log(every))
    for subject, entries in (log.state.subjects or {}).items():
        address = Address.of(subject)
        if address not in held and (entries > 1 or not await is_erased(bus, address)):
            held.add(address)
    return held


async def erase_user(bus: Bus, owner: str, timeout: float) -> Erased:
    """Erase every conversation of a user, and then the count of their tokens.

    It looks again after erasing, because work that was under way can store something more.
    """
    erased: set[Address] = set()
    for _ in range(_ROUNDS):
        if not (held := await conversations_with_data(bus, owner)):
            return Erased(len(erased), await _erase_usage(bus, owner))
        await erase(bus, held, timeout)
        erased |= held
        for address in held:
            # The agent would refuse each of these in a moment, but the next look must not see them.
            async for queued in scan(bus, subjects.COMMAND_STREAM, subjects.command("*", address)):
                await delete(bus, subjects.COMMAND_STREAM, queued.sequence)
    raise SaysoError(
        f"{count(len(erased), 'conversation')} erased, but more data keeps arriving. "
        "Stop issuing tickets to this user, wait for the last to expire, and run this again."
    )


async def _erase_usage(bus: Bus, owner: str) -> bool:
    """Whether there was any. No wildcard matches one user's months, so each is looked for."""
    had_any, years = False, range(_FIRST_COUNTED_YEAR, datetime.now(UTC).year + 2)
    for year, month in product(years, range(1, 13)):
        subject = subjects.usage(owner, date(year, month, 1))
        while found := await fetch(bus, subjects.INDEX_STREAM, subject=subject):
            await delete(bus, subjects.INDEX_STREAM, found.sequence)
            had_any = True
    return had_any


async def erase(bus: Bus, conversations: Collection[Address], timeout: float) -> None:
    """If NATS has no room even for the request to erase, make some and ask again."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        try:
            return await _ask_agent(bus, conversations, timeout)
        except StoreFull:
            for address in conversations:
                await _make_room(bus, address)
            await asyncio.sleep(0.5)  # A cluster takes a moment to count the room that was freed.
    raise SaysoError(
        "Most of the data is deleted, but NATS's store is still full, so erasing is not finished. "
        "Make more room, as `sayso doctor` says, and run this again."
    )


async def _make_room(bus: Bus, address: Address) -> None:
    """Delete all but the latest messages, by which a later run finds the conversation again.

    They go one by one, because NATS 2.9.10 does not count the room that a purge frees.
    """
    for stream, subject in (
        (subjects.LOG_STREAM, subjects.file("piece", address)),
        (subjects.LOG_STREAM, subjects.log(address)),
        (subjects.EVENT_STREAM, subjects.event("*.*", address)),
    ):
        for sequence in [stored.sequence async for stored in scan(bus, stream, subject)][:-2]:
            await delete(bus, stream, sequence)


async def _ask_agent(bus: Bus, conversations: Collection[Address], timeout: float) -> None:
    """Return once the agent has confirmed each. Fails if it is silent for `timeout` seconds."""
    token = f"operator.{secrets.token_hex(8)}"
    replies = await bus.nats.subscribe(subjects.reply(token))
    remaining = iter(conversations)
    while batch := list(islice(remaining, _AT_ONCE)):
        awaited = set(await asyncio.gather(*(queue_erasure(bus, each, token) for each in batch)))
        while awaited:
            try:
                reply = Reply.model_validate_json((await replies.next_msg(timeout)).data)
            except TimeoutError:
                raise SaysoError(
                    f"No chat-agent answered within {timeout:g} s, so erasing is not finished. "
                    "Start one, and run this again."
                ) from None
            if reply.refusal:
                raise SaysoError("The chat-agent failed to erase. See its logs, and try again.")
            awaited.discard(reply.id)
    await replies.unsubscribe()


async def queue_erasure(bus: Bus, address: Address, reply_token: str | None = None) -> str:
    """Returns the command's id, which the agent's reply will have."""
    queued = QueuedCommand(id=secrets.token_hex(16), command=Erase(), reply_token=reply_token)
    await bus.enqueue("operator", address, queued)
    return queued.id
