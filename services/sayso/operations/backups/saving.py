"""Makes one backup, while the services run."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.subjects import (
    COMMAND_STREAM,
    DEAD_STREAM,
    EVENT_STREAM,
    EVERYONE,
    INDEX_STREAM,
    LOG_STREAM,
)
from sayso.event_store.stored import delete, fetch, scan
from sayso.messaging.bus import Bus
from sayso.operations.backups import folder, snapshots
from sayso.operations.backups.erasures import stored_erasures
from sayso.operations.backups.folder import Description, SavedStream
from sayso.operations.backups.permission import check_permission
from sayso.operations.backups.rewritten import delete_old_copies, save_rewritten

ORDER = (EVENT_STREAM, COMMAND_STREAM, INDEX_STREAM, DEAD_STREAM, LOG_STREAM)
"""The order in which work flows, with the log last. `__init__.py` says why that matters."""

_TIME_TO_ANNOUNCE = timedelta(minutes=1)


async def save(bus: Bus, parent: Path) -> Path:
    await check_permission(bus)
    await _check_log_was_not_lost(bus, parent)
    now, server = datetime.now(UTC), bus.nats.connected_server_version
    backup = parent / folder.name_for(now)
    with folder.writing(backup) as unfinished:
        open_since = await _open_since(bus)
        streams = {stream: await _save_stream(bus, stream, unfinished) for stream in ORDER}
        # This comes last, because the log's snapshot may hold a part of what was erased during it.
        lines = [each.model_dump_json() + "\n" for each in await stored_erasures(bus)]
        (unfinished / folder.ERASURES).write_text("".join(lines))
        await _delete_handled_commands(bus)
        await delete_old_copies(bus)
        description = Description(
            time=now,
            nats_version=(server.major, server.minor),
            open_since=open_since,
            streams=streams,
            sha256=folder.checksums(unfinished),
        ).with_checksum()
        (unfinished / folder.DESCRIPTION).write_text(description.model_dump_json(indent=2))
    return backup


async def _save_stream(bus: Bus, stream: str, backup: Path) -> SavedStream:
    before = (await bus.js.stream_info(stream)).state.last_seq
    # A queue holds only what is not handled yet, so its consumer can start anew.
    file, is_queue = folder.snapshot_file(backup, stream), stream == COMMAND_STREAM
    saved = await snapshots.download(bus, stream, file, with_consumers=not is_queue)
    if stream == INDEX_STREAM:
        await save_rewritten(bus, backup / folder.REWRITTEN, after=before)
    return saved


async def _check_log_was_not_lost(bus: Bus, parent: Path) -> None:
    """After a loss, scheduled backups of the new, empty streams would push out the good ones."""
    backups = folder.backups_in(parent)
    if not backups or (await bus.js.stream_info(LOG_STREAM)).state.last_seq:
        return
    newest = backups[-1]
    if folder.read_verified(newest).streams[LOG_STREAM].state["messages"]:
        raise SaysoError(
            f"The log has never held anything, but {newest} has conversations. "
            "Restore that with `sayso restore`, or back up to another folder."
        )


async def _open_since(bus: Bus) -> datetime | None:
    """A little before the oldest turn that still has its timer, or else the log's latest entry."""
    timers = subjects.DEADLINES
    latest = await fetch(bus, LOG_STREAM, subject=subjects.log(EVERYONE))
    floor = (await bus.js.consumer_info(timers.stream, timers.name)).ack_floor
    after = floor.stream_seq if floor else 0
    oldest_timer = await fetch(bus, timers.stream, sequence=after + 1, subject=timers.subject)
    times = [each.time for each in (latest, oldest_timer) if each]
    return min(times) - _TIME_TO_ANNOUNCE if times else None


async def _delete_handled_commands(bus: Bus) -> None:
    """NATS 2.9 and 2.10 keep a command for ever if it is acknowledged during a snapshot."""
    queue = subjects.COMMANDS
    floor = (await bus.js.consumer_info(queue.stream, queue.name)).ack_floor
    # Deleting during the scan would make NATS 2.9 pass over the last message on a subject.
    for sequence in [command.sequence async for command in scan(bus, queue.stream, ">")]:
        if floor and sequence <= floor.stream_seq:
            await delete(bus, queue.stream, sequence)
