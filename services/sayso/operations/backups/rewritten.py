"""The index's records that are rewritten during its snapshot, which NATS does not get right.

A new copy of a record removes the old one. The snapshot can come too late for the old copy and end
before the new one, so a backup saves the new copies beside it.
"""

from pathlib import Path

from pydantic import BaseModel

from sayso.contracts import subjects
from sayso.contracts.subjects import INDEX_STREAM
from sayso.event_store.stored import RACES, delete, scan
from sayso.messaging.bus import Bus, Outgoing

_EVERY_RECORD = subjects.index("*")


class _Copy(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    subject: str
    payload: bytes


async def save_rewritten(bus: Bus, file: Path, *, after: int) -> None:
    with file.open("w") as copies:
        async for found in scan(bus, INDEX_STREAM, _EVERY_RECORD, after=after):
            print(
                _Copy(subject=found.subject, payload=found.payload).model_dump_json(), file=copies
            )


async def restore_rewritten(bus: Bus, file: Path) -> None:
    with file.open() as copies:
        for copy in map(_Copy.model_validate_json, copies):
            await bus.publish(Outgoing(copy.subject, copy.payload))
    await delete_old_copies(bus)


async def delete_old_copies(bus: Bus) -> None:
    """NATS 2.9 keeps those that were replaced during a snapshot, and no erasure would find them."""
    index = await bus.js.stream_info(INDEX_STREAM, subjects_filter=_EVERY_RECORD)
    for subject in [name for name, copies in (index.state.subjects or {}).items() if copies > 1]:
        # A write meanwhile removes the oldest copy, and leaves another one behind.
        for _ in range(RACES):
            old = [each.sequence async for each in scan(bus, INDEX_STREAM, subject)][:-1]
            for sequence in reversed(old):
                await delete(bus, INDEX_STREAM, sequence)
            if not old:
                break
