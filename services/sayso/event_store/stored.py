"""Reads from a stream's leader, and writes by compare-and-set."""

from collections.abc import AsyncIterator, Mapping
from datetime import datetime
from typing import NamedTuple

from nats.js.errors import APIError
from pydantic import Base64Bytes, BaseModel, JsonValue
from pydantic_core import to_json

from sayso.contracts.subjects import Address
from sayso.messaging.bus import REQUEST_SECONDS, Bus, Outgoing

RACES = 20
"""How often a writer that loses a race reads and tries again, before it takes a pause."""

_MESSAGE_API = "$JS.API.STREAM.MSG"
_NO_MESSAGE = 10037
_LOST_THE_RACE = {10071, 10164}


class Stored(NamedTuple):
    sequence: int
    subject: str
    payload: bytes
    time: datetime
    """By the clock of the NATS server."""


class Conflict(Exception):
    """Someone else wrote first. After a retry, that someone can be us."""


class _Message(BaseModel):
    seq: int
    subject: str
    data: Base64Bytes = b""
    time: datetime


class _Response(BaseModel):
    message: _Message | None = None
    error: dict[str, JsonValue] = {}


def may_fetch(bus: Bus, stream: str) -> bool:
    """False once the account has forbidden it, as an older nats-account.conf does for some."""
    return not bus.was_forbidden(f"{_MESSAGE_API}.GET.{stream}")


async def fetch(
    bus: Bus, stream: str, *, sequence: int | None = None, subject: str | None = None
) -> Stored | None:
    """The message at `sequence`, the last on `subject`, or with both, the next on `subject`.

    This is JetStream's plain get, because a follower can answer a direct get with stale data.
    """
    query = {"seq": sequence, "next_by_subj" if sequence else "last_by_subj": subject}
    response = await _ask(bus, "GET", stream, {key: value for key, value in query.items() if value})
    if found := response.message:
        return Stored(found.seq, found.subject, found.data, found.time)
    if response.error["err_code"] == _NO_MESSAGE:
        return None
    raise APIError.from_error(response.error)


async def scan(bus: Bus, stream: str, subject: str, *, after: int = 0) -> AsyncIterator[Stored]:
    """The messages that match `subject`, oldest first. It needs no consumer."""
    while found := await fetch(bus, stream, sequence=after + 1, subject=subject):
        yield found
        after = found.sequence


async def last_before(bus: Bus, stream: str, time: datetime | None) -> int:
    """The sequence of the last message before `time`, by binary search. None means now."""
    state = (await bus.js.stream_info(stream)).state
    if time is None:
        return state.last_seq
    low, high = max(state.first_seq - 1, 0), state.last_seq
    while low < high:
        middle = (low + high + 1) // 2
        # Ask for the next message from there, because erasing leaves gaps.
        found = await fetch(bus, stream, sequence=middle, subject=">")
        if found and found.time < time:
            low = middle
        else:
            high = middle - 1
    return low


async def addresses(bus: Bus, stream: str, subject: str) -> set[Address]:
    """The conversations that have a message which matches `subject`."""
    info = await bus.js.stream_info(stream, subjects_filter=subject)
    return set(map(Address.of, info.state.subjects or ()))


async def delete(bus: Bus, stream: str, sequence: int) -> None:
    """Someone else may have deleted it first.

    nats-py's `delete_msg` also has the message's bytes overwritten. NATS 2.15 rewrites a whole
    block file for that, and stores nothing else in the stream meanwhile.
    """
    response = await _ask(bus, "DELETE", stream, {"seq": sequence, "no_erase": True})
    if response.error and await fetch(bus, stream, sequence=sequence):
        raise APIError.from_error(response.error)


async def append(bus: Bus, subject: str, payload: bytes, *, after: int) -> int:
    """Store only if the subject's last sequence is still `after`. Returns the new sequence."""
    try:
        return (await bus.publish(Outgoing(subject, payload, after=after))).seq
    except APIError as error:
        if error.err_code in _LOST_THE_RACE:
            raise Conflict from None
        raise


async def _ask(bus: Bus, action: str, stream: str, request: Mapping[str, object]) -> _Response:
    subject = f"{_MESSAGE_API}.{action}.{stream}"
    reply = await bus.nats.request(subject, to_json(request), REQUEST_SECONDS)
    return _Response.model_validate_json(reply.data)
