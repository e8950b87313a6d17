"""Checks NATS: the connection, the streams, their consumers, and the workers on those."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from nats.js.errors import NotFoundError

from sayso.chat_agent.settings import AgentSettings
from sayso.contracts import subjects
from sayso.messaging.bus import Bus
from sayso.messaging.streams import StreamSettings, stream_configs
from sayso.operations.connection import connected
from sayso.operations.doctor import stream_faults
from sayso.operations.doctor.findings import Finding, is_set
from sayso.operations.terminal import count
from sayso.runtime.settings import load

_LOOKS = 4


class _AgentLimits(AgentSettings):
    manifest: Path = Path()


async def check() -> AsyncIterator[Finding]:
    if not is_set("SAYSO_NATS_URL"):
        yield Finding("skip", "SAYSO_NATS_URL is not set.")
        return
    async with connected() as bus:
        version = bus.nats.connected_server_version
        yield Finding("ok", f"Connected to NATS {version.major}.{version.minor}.{version.patch}.")
        findings = await _streams(bus)
        if not any(finding.level == "fail" for finding in findings):
            findings += await _consumers(bus)
    for finding in findings:
        yield finding


async def _streams(bus: Bus) -> list[Finding]:
    found, missing = {}, []
    wanted = {str(config.name): config for config in stream_configs(load(StreamSettings))}
    for name in wanted:
        try:
            found[name] = await bus.js.stream_info(name)
        except NotFoundError:
            missing.append(name)
    if missing:
        return [Finding("fail", f"Missing: {', '.join(missing)}. Run `sayso provision`.")]
    findings = [
        *(f for name in wanted for f in stream_faults.of_shape(found[name].config, wanted[name])),
        *stream_faults.of_log(found[subjects.LOG_STREAM], limits := load(_AgentLimits)),
        *stream_faults.of_events(found[subjects.EVENT_STREAM].config, limits),
    ]
    if dead := found[subjects.DEAD_STREAM].state.messages:
        findings.append(Finding("warn", f"{count(dead, 'dead letter')}. See `sayso dlq list`."))
    return findings or [Finding("ok", f"The {len(wanted)} streams are in order.")]


async def _consumers(bus: Bus) -> list[Finding]:
    findings = await asyncio.gather(*(_consumer(bus, each) for each in subjects.CONSUMERS))
    in_order = Finding("ok", f"Each of the {len(findings)} consumers has a worker.")
    return [finding for finding in findings if finding] or [in_order]


async def _consumer(bus: Bus, consumer: subjects.Consumer) -> Finding | None:
    """A worker shows as an open request, which is missing for an instant between two."""
    progress = set()
    for _ in range(_LOOKS):
        try:
            info = await bus.js.consumer_info(consumer.stream, consumer.name)
        except NotFoundError:
            return Finding("fail", f"Missing: consumer {consumer.name}. Run `sayso provision`.")
        if fault := stream_faults.of_consumer(info.config, consumer):
            return fault
        progress.add(info.delivered.consumer_seq if info.delivered else 0)
        if info.num_waiting or len(progress) > 1:
            return None
        await asyncio.sleep(0.2)
    service = "chat-agent" if consumer.name.startswith("agent-") else consumer.name
    waiting = count(info.num_pending or 0, "message")
    return Finding(
        "warn",
        f"No worker is free on {consumer.name}, which has {waiting} waiting. "
        f"Start `sayso serve {service}`, or add a replica.",
    )
