"""How many bytes NATS really allows the streams, counting every replica.

NATS tells a client its account's limit, but never the server's. It does refuse to reserve more
for a stream than either limit leaves. So `sayso provision` finds the largest reservation that is
accepted, and writes the result into the log stream's description, where a chat-agent can read it.
"""

import re
from contextlib import suppress
from dataclasses import replace
from math import inf, isqrt

from nats.js import JetStreamContext, api
from nats.js.errors import APIError, NotFoundError

from sayso.contracts import subjects

_SCRATCH_STREAM = "sayso-measuring"
_CANNOT_RESERVE = 10047


async def record_allowance(js: JetStreamContext) -> int:
    """Find how many bytes the account's streams may hold in all, and record it on the log."""
    config = (await js.stream_info(subjects.LOG_STREAM)).config
    replicas = config.num_replicas or 1
    allowed = await largest_reservation(js, replicas) * replicas
    # What the account's streams have reserved already is theirs to fill too.
    for stream in await js.streams_info():
        if stream.config.storage == api.StorageType.FILE:
            allowed += max(stream.config.max_bytes or 0, 0) * (stream.config.num_replicas or 1)
    await js.update_stream(replace(config, description=f"NATS allows {allowed} bytes in all."))
    return allowed


def recorded_allowance(log_description: str | None) -> float:
    recorded = re.match(r"NATS allows (\d+) bytes", log_description or "")
    return int(recorded[1]) if recorded else inf


async def largest_reservation(js: JetStreamContext, replicas: int) -> int:
    """A binary search, to within 1%, on an empty stream.

    It updates one stream, because a cluster judges a new one by the room that is free just now.
    """
    accepted, refused = 1024, 2**50
    scratch = api.StreamConfig(name=_SCRATCH_STREAM, num_replicas=replicas, max_bytes=accepted)
    with suppress(NotFoundError):  # An earlier run may have been killed.
        await js.delete_stream(_SCRATCH_STREAM)
    await js.add_stream(scratch)
    try:
        while refused > accepted * 1.01:
            size = isqrt(accepted * refused)
            try:
                await js.update_stream(replace(scratch, max_bytes=size))
                accepted = size
            except APIError as error:
                if error.err_code != _CANNOT_RESERVE:
                    raise
                refused = size
    finally:
        await js.delete_stream(_SCRATCH_STREAM)
    return accepted
