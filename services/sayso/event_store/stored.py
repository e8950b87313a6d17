"""Reads from a stream's leader, and writes by compare-and-set."""

from binascii import a2b_base64
from typing import NamedTuple

from nats.js.errors import APIError
from pydantic_core import to_json

from sayso.messaging.bus import Bus
from sayso.runtime import tracing

_NO_MESSAGE = 10037
_LOST_THE_RACE = {10071, 10164}


class Stored(NamedTuple):
    sequence: int
    subject: str
    payload: bytes


class Conflict(Exception):
    """Someone else wrote first. After a retry, that someone can be us."""


async def fetch(
    bus: Bus, stream: str, *, sequence: int | None = None, subject: str | None = None
) -> Stored | None:
    """The message at `sequence`, the last on `subject`, or with both, the next on `subject`.

    Never a direct get, which a follower can answer with stale data.
    """
    query = {"seq": sequence, "next_by_subj" if sequence else "last_by_subj": subject}
    request = to_json({key: value for key, value in query.items() if value})
    try:
        (reply,) = await bus.requester.send([(f"$JS.API.STREAM.MSG.GET.{stream}", request, None)])
    except APIError as error:
        if error.err_code == _NO_MESSAGE:
            return None
        raise
    found = reply["message"]
    return Stored(found["seq"], found["subject"], a2b_base64(found.get("data", "")))


async def append(bus: Bus, subject: str, payload: bytes, *, after: int) -> int:
    """Store only if the subject's last sequence is still `after`. Returns the new sequence."""
    headers = {"Nats-Expected-Last-Subject-Sequence": str(after), **tracing.headers()}
    try:
        (stored,) = await bus.requester.send([(subject, payload, headers)])
    except APIError as error:
        if error.err_code in _LOST_THE_RACE:
            raise Conflict from None
        raise
    return int(stored["seq"])
