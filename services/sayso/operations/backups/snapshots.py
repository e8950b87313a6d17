"""JetStream's API for a stream's snapshot, which nats-py does not wrap."""

import asyncio
import time
from pathlib import Path
from typing import Any

from nats.aio.msg import Msg
from nats.errors import NoRespondersError
from nats.js.errors import APIError
from pydantic_core import from_json, to_json

from sayso.contracts.base import SaysoError
from sayso.messaging.bus import Bus
from sayso.messaging.streams import NO_PEERS
from sayso.operations.backups.folder import SavedStream

SETTLING_SECONDS = 60
"""How long a cluster may take to get over a stream's being deleted or created."""

_CHUNK_BYTES = 128 * 1024
_SILENCE_SECONDS = 30
_UNPACKING_SECONDS = 3600
_COMPLETE = "204"


async def read_config(bus: Bus, stream: str) -> dict[str, Any]:
    """With every field that this server has, and not only those that nats-py knows."""
    return dict((await _request(bus, f"$JS.API.STREAM.INFO.{stream}"))["config"])


async def download(bus: Bus, stream: str, file: Path, *, with_consumers: bool) -> SavedStream:
    reconnects = bus.nats.stats["reconnects"]
    # With a limit, nats-py would drop the chunks that do not fit.
    inbox = await bus.nats.subscribe(
        bus.nats.new_inbox(), pending_msgs_limit=0, pending_bytes_limit=0
    )
    request = {"deliver_subject": inbox.subject, "no_consumers": not with_consumers}
    began = await _request(bus, f"$JS.API.STREAM.SNAPSHOT.{stream}", to_json(request))
    with file.open("wb") as snapshot:
        while (chunk := await inbox.next_msg(_SILENCE_SECONDS)).data:
            snapshot.write(chunk.data)
            if chunk.reply:
                await bus.nats.publish(chunk.reply)
    await inbox.unsubscribe()
    ending = chunk.headers or {}
    if ending.get("Status", _COMPLETE) != _COMPLETE or bus.nats.stats["reconnects"] != reconnects:
        cause = ending.get("Description", "the connection was lost")
        raise SaysoError(f"The snapshot of {stream} broke off ({cause}). No backup was made.")
    size = max(began["state"]["bytes"], (await bus.js.stream_info(stream)).state.bytes)
    return SavedStream(config=began["config"], state=began["state"], size=size)


async def upload(bus: Bus, file: Path, config: dict[str, Any], state: dict[str, Any]) -> None:
    """Create the stream that `config` describes, with what the snapshot holds."""
    request = to_json({"config": config, "state": state})
    accepted = await _request_until_taken(bus, f"$JS.API.STREAM.RESTORE.{config['name']}", request)
    with file.open("rb") as snapshot:
        while chunk := snapshot.read(min(_CHUNK_BYTES, bus.nats.max_payload)):
            await _request_until_taken(bus, accepted["deliver_subject"], chunk)
    await _request(bus, accepted["deliver_subject"], seconds=_UNPACKING_SECONDS)


async def _request_until_taken(bus: Bus, subject: str, body: bytes) -> Any:
    """Repeats a request that had no effect, because a cluster's servers were not yet up to date.

    The leader counts a deleted stream's room as taken until each server's next report. And the
    answer that names the subject for chunks can arrive before every server routes that subject.
    """
    deadline = time.monotonic() + SETTLING_SECONDS
    while True:
        try:
            return await _request(bus, subject, body)
        except (NoRespondersError, APIError) as error:
            is_early = isinstance(error, NoRespondersError) or error.err_code == NO_PEERS
            if not is_early or time.monotonic() > deadline:
                raise
        await asyncio.sleep(0.25)


async def _request(
    bus: Bus, subject: str, body: bytes = b"", *, seconds: float = _SILENCE_SECONDS
) -> Any:
    return _parse(await bus.nats.request(subject, body, seconds))


def _parse(reply: Msg) -> Any:
    """NATS answers a chunk with nothing if all is well, and otherwise with JSON or with text."""
    if reply.data.startswith(b"-ERR"):
        raise APIError(description=reply.data.decode().removeprefix("-ERR").strip(" '"))
    response = from_json(reply.data or b"{}")
    if "error" in response:
        raise APIError.from_error(response["error"])
    return response
