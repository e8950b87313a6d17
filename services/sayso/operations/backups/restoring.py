"""Replaces the streams with a backup's. Every check comes before the first change."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nats.errors import NoRespondersError
from nats.js.errors import APIError, NotFoundError
from pydantic import ByteSize

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.subjects import COMMAND_STREAM, EVENT_STREAM, LOG_STREAM, Address
from sayso.event_store.allowance import record_allowance, recorded_allowance
from sayso.event_store.capacity import PROBE
from sayso.messaging.bus import REQUEST_SECONDS, Bus, Outage
from sayso.messaging.streams import add_consumers
from sayso.operations.backups import folder, snapshots
from sayso.operations.backups.erasures import Erasure, queue_erasures, stored_erasures
from sayso.operations.backups.folder import Description
from sayso.operations.backups.permission import check_permission
from sayso.operations.backups.reconciling import announce_missing, skip_delivered_sequences
from sayso.operations.backups.rewritten import restore_rewritten
from sayso.operations.terminal import count

Configs = dict[str, dict[str, Any]]


async def restore(
    bus: Bus, backup: Path, saved: Description, erasures: Sequence[Erasure], *, overwrite: bool
) -> int:
    """Returns how many conversations the chat-agents will erase again."""
    await check_permission(bus)
    _check_version(bus, saved)
    present = await _present_configs(bus, saved)
    _check_room(present, saved)
    await _check_spare_room(bus, present, saved)
    if not overwrite:
        await _check_empty(bus, present)
    await _check_agents_stopped(bus)
    if EVENT_STREAM in present:
        erasures = [*erasures, *await stored_erasures(bus)]
    try:
        await _replace_streams(bus, backup, saved, present)
        await restore_rewritten(bus, backup / folder.REWRITTEN)
        await skip_delivered_sequences(bus)
        await announce_missing(bus, saved.open_since)
        to_erase = await queue_erasures(bus, erasures)
        # A log that was there keeps its measurement. One from another NATS needs a new one.
        if LOG_STREAM not in present:
            with suppress(APIError):  # As in `sayso provision`, Sayso works without it.
                await record_allowance(bus.js)
        # A chat-agent that has started meanwhile waits for the consumer of commands.
        await add_consumers(bus.js)
    except Outage as error:
        cause = error.description if isinstance(error, APIError) else str(error)
        raise SaysoError(
            f"The restore is not finished, because NATS failed it ({cause}). Keep the chat-agents "
            "stopped, mend that, run `sayso provision`, and restore again with --overwrite."
        ) from None
    return to_erase


async def _replace_streams(bus: Bus, backup: Path, saved: Description, present: Configs) -> None:
    """The queue goes first and comes back last, since no service is ready without it."""
    order = sorted(saved.streams, key=lambda stream: stream == COMMAND_STREAM)
    for stream in reversed(order):
        if stream in present:
            await bus.js.delete_stream(stream)
    for stream in order:
        config, state = saved.streams[stream].config, saved.streams[stream].state
        file = folder.snapshot_file(backup, stream)
        await snapshots.upload(bus, file, present.get(stream, config), state)
        await _until_served(bus, stream)


async def _until_served(bus: Bus, stream: str) -> None:
    """A cluster answers before the new stream and its consumers have elected their leaders."""
    for _ in range(snapshots.SETTLING_SECONDS * 4):
        with suppress(Outage):
            info = await bus.js.stream_info(stream)
            consumers = await bus.js.consumers_info(stream)
            clusters = [info.cluster, *(consumer.cluster for consumer in consumers)]
            have_leaders = all(cluster is None or cluster.leader for cluster in clusters)
            if have_leaders and len(consumers) == info.state.consumer_count:
                return
        await asyncio.sleep(0.25)
    raise Outage(f"{stream} has no leader")


async def _present_configs(bus: Bus, saved: Description) -> Configs:
    """A stream that exists keeps what `sayso provision` chose, not the backup's settings."""
    configs = {}
    for stream in saved.streams:
        with suppress(NotFoundError):
            configs[stream] = await snapshots.read_config(bus, stream)
    return configs


def _check_version(bus: Bus, saved: Description) -> None:
    server = bus.nats.connected_server_version
    if (server.major, server.minor) < saved.nats_version:
        raise SaysoError(
            "The backup needs NATS {}.{} or later, which made it.".format(*saved.nats_version)
            + f" This is {server.major}.{server.minor}. Nothing was changed."
        )


def _check_room(present: Configs, saved: Description) -> None:
    """NATS fits a stream to its limit by dropping its oldest messages. Only some may lose those."""
    limits = [
        (stream, saved.streams[stream].size, config["max_bytes"])
        for stream, config in present.items()
        if config["max_bytes"] > 0 and config["discard"] == "new"
    ]
    if log := present.get(LOG_STREAM):
        total = sum(each.size for each in saved.streams.values()) * log["num_replicas"]
        limits.append(("the streams", total, recorded_allowance(log.get("description"))))
    for what, needed, allowed in limits:
        if needed > allowed:
            raise SaysoError(
                f"The backup needs {ByteSize(needed).human_readable()} for {what}, and NATS allows "
                f"{ByteSize(allowed).human_readable()}. Raise its limit and run `sayso provision`. "
                "Nothing was changed."
            )


async def _check_spare_room(bus: Bus, present: Configs, saved: Description) -> None:
    """While NATS 2.10 restores a stream that has a limit, it counts the content on top of that."""
    server, allowed = bus.nats.connected_server_version, (await bus.js.account_info()).limits
    if (server.major, server.minor) != (2, 10) or not allowed.max_bytes_required or not present:
        return
    reserved = sum(config["max_bytes"] * config["num_replicas"] for config in present.values())
    replicas = max(config["num_replicas"] for config in present.values())
    needed = reserved + max(each.size for each in saved.streams.values()) * replicas
    if needed > allowed.max_storage > 0:
        raise SaysoError(
            f"For the time of the restore, NATS 2.10 needs the account's max_file to be {needed}. "
            "Raise it, without running `sayso provision`. Nothing was changed."
        )


async def _check_empty(bus: Bus, present: Configs) -> None:
    """Queued commands do not count. No page has been told that they were carried out."""
    for stream in sorted(present.keys() - {COMMAND_STREAM}):
        state = (await bus.js.stream_info(stream, subjects_filter=PROBE)).state
        if held := state.messages - (state.subjects or {}).get(PROBE, 0):
            raise SaysoError(
                f"{stream} holds {count(held, 'message')}. Nothing was changed. To replace all "
                "that NATS holds with the backup, pass --overwrite."
            )


async def _check_agents_stopped(bus: Bus) -> None:
    """An agent would take a log that is half restored for the whole, and drop work as stale.

    Every agent hears signals and answers none, and NATS says at once if nobody hears one.
    """
    signal = subjects.signal("resend", Address("nobody", "nothing"))
    with suppress(NoRespondersError):
        with suppress(TimeoutError):
            await bus.nats.request(signal, timeout=REQUEST_SECONDS)
        raise SaysoError(
            "A chat-agent is running. Stop every chat-agent, restore, and start them again. "
            "The other services can keep running. Nothing was changed."
        )
