"""Moves one socket's files in and out, a piece at a time.

Files travel on the socket and have no URL, so no browser can be led to open one as a page.
"""

import asyncio
import re
from base64 import b64encode

from sayso.contracts.attachments import FILE_BYTES, Attachment
from sayso.contracts.base import digest
from sayso.contracts.commands import STORE_FULL, Erase, QueuedCommand
from sayso.contracts.events import Problem
from sayso.contracts.frames import Download, Transferred, Upload
from sayso.contracts.subjects import Address
from sayso.event_store.conversation_log import is_erased
from sayso.event_store.files import read_piece, store_file
from sayso.gateway import metrics
from sayso.gateway.gateway import Gateway
from sayso.gateway.quotas import Quota
from sayso.gateway.refusal import Refusal
from sayso.gateway.submitting import NO_FILE
from sayso.messaging.bus import Outage, StoreFull

# The name goes on to the app's API, where these could be read as a path or end a header.
_NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f/\\]|^\.+$")


class Transfers:
    def __init__(self, gateway: Gateway, address: Address, quota: Quota) -> None:
        self._gateway, self._address, self._quota = gateway, address, quota
        self._received = bytearray()
        self._receiving: tuple[str, int] | None = None
        """The name and the size that the first piece gave."""

    async def answer(self, frame: Upload | Download) -> Transferred:
        try:
            if isinstance(frame, Upload):
                return Transferred(id=frame.id, file=await self._upload(frame))
            piece = await read_piece(self._gateway.bus, self._address, frame.file, frame.piece)
            if piece is not None:
                return Transferred(id=frame.id, data=b64encode(piece).decode())
            problem = NO_FILE
        except Refusal as refusal:
            problem = refusal.problem
        except StoreFull:
            problem = STORE_FULL
        except Outage:
            problem = Problem(code="unavailable", message="Files are unavailable for a moment.")
        if isinstance(frame, Upload):
            self._received, self._receiving = bytearray(), None
        metrics.REFUSALS.labels(problem.code).inc()
        return Transferred(id=frame.id, refusal=problem)

    async def _upload(self, frame: Upload) -> Attachment | None:
        name = _NOT_IN_A_NAME.sub("_", frame.name)
        if frame.offset == 0:
            await self._admit(name, frame.size)
            self._received, self._receiving = bytearray(), (name, frame.size)
        is_next = self._receiving == (name, frame.size) and frame.offset == len(self._received)
        if not is_next or frame.offset + len(frame.data) > frame.size:
            raise Refusal("bad_frame", "A file's pieces must come in order, on one socket.")
        self._received += frame.data
        if len(self._received) < frame.size:
            return None
        content, self._received, self._receiving = bytes(self._received), bytearray(), None
        return await self._store(name, content)

    async def _admit(self, name: str, size: int) -> None:
        """All that can be refused before the rest of the file is sent."""
        if not self._gateway.settings.attachments:
            raise Refusal("no_files", "This assistant takes no files.")
        if size > FILE_BYTES:
            raise Refusal("file_too_large", f"“{name}” is larger than {FILE_BYTES / 1e6:g} MB.")
        if size == 0:
            raise Refusal("file_type", f"“{name}” is empty.")
        if not self._quota.files.take():
            limit = self._quota.files.per_minute
            raise Refusal("rate_limited", f"At most {limit} files a minute. Wait a moment.")
        await self._gateway.capacity.measure_size()
        if self._gateway.capacity.is_full():
            raise StoreFull

    async def _store(self, name: str, content: bytes) -> Attachment:
        # Imported here, so that a gateway that gets no files does not hold these libraries.
        from sayso.gateway.file_types import Unacceptable, identify

        bus, address = self._gateway.bus, self._address
        try:
            media_type, tokens = await asyncio.to_thread(identify, content)
        except Unacceptable as fault:
            raise Refusal("file_type", f"“{name}” {fault}") from None
        file = await store_file(
            bus, address, content, name=name, media_type=media_type, tokens=tokens
        )
        if await is_erased(bus, address):
            # The erasure may have come before these bytes, so the agent is asked to purge again.
            await bus.enqueue("user", address, QueuedCommand(id=digest(file.id), command=Erase()))
            raise Refusal("erased", "This conversation was deleted.")
        return file
