"""Keeps the bytes of attached files, under the address of their conversation.

NATS's own object store puts a file's pieces on a random subject. Those of an upload that was cut
off could then not be found by conversation, and so could not be erased.
"""

import asyncio
from hashlib import sha256

from pydantic_core import to_json

from sayso.contracts import subjects
from sayso.contracts.attachments import PIECE_BYTES, Attachment
from sayso.contracts.log import StoredFile
from sayso.contracts.subjects import LOG_STREAM, Address
from sayso.event_store.stored import fetch
from sayso.messaging.bus import Bus, Outgoing


async def store_file(
    bus: Bus, address: Address, content: bytes, *, name: str, media_type: str, tokens: int
) -> Attachment:
    subject = subjects.file("piece", address)
    pieces = [
        (await bus.publish(Outgoing(subject, content[start : start + PIECE_BYTES]))).seq
        for start in range(0, len(content), PIECE_BYTES)
    ]
    record = StoredFile(
        name=name,
        media_type=media_type,
        size=len(content),
        tokens=tokens,
        digest=sha256(content).hexdigest()[:32],
        pieces=pieces,
    )
    stored = await bus.publish(Outgoing(subjects.file("record", address), to_json(record)))
    return _attachment(f"{stored.seq}-{record.digest}", record)


async def is_stored(bus: Bus, address: Address, file: Attachment) -> bool:
    """Whether the conversation has this file, just as it is described."""
    record = await _read_record(bus, address, file.id)
    return record is not None and _attachment(file.id, record) == file


async def read_piece(bus: Bus, address: Address, file_id: str, number: int) -> bytes | None:
    record = await _read_record(bus, address, file_id)
    if record is None or number >= len(record.pieces):
        return None
    return await _read(bus, subjects.file("piece", address), record.pieces[number])


async def read_file(bus: Bus, address: Address, file_id: str) -> bytes | None:
    if (record := await _read_record(bus, address, file_id)) is None:
        return None
    subject = subjects.file("piece", address)
    pieces = await asyncio.gather(*(_read(bus, subject, sequence) for sequence in record.pieces))
    return b"".join(filter(None, pieces)) if all(pieces) else None


async def purge_files(bus: Bus, address: Address) -> None:
    # The pieces go last, because it is by them that unfinished work is found again.
    for kind in ("record", "piece"):
        await bus.js.purge_stream(LOG_STREAM, subject=subjects.file(kind, address))


def _attachment(file_id: str, record: StoredFile) -> Attachment:
    return Attachment(id=file_id, **record.model_dump(exclude={"version", "digest", "pieces"}))


async def _read_record(bus: Bus, address: Address, file_id: str) -> StoredFile | None:
    sequence, _, digest = file_id.partition("-")
    if not (sequence.isdecimal() and 0 < int(sequence) < 2**63):
        return None
    payload = await _read(bus, subjects.file("record", address), int(sequence))
    record = StoredFile.model_validate_json(payload) if payload else None
    return record if record and record.digest == digest else None


async def _read(bus: Bus, subject: str, sequence: int) -> bytes | None:
    found = await fetch(bus, LOG_STREAM, sequence=sequence)
    # A sequence can come from a browser, and must not open someone else's file.
    return found.payload if found and found.subject == subject else None
