"""Checks NATS: the connection, the streams, their consumers, and the workers on those."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from math import ceil, inf
from pathlib import Path

from nats.js import api
from nats.js.errors import NotFoundError

from sayso.chat_agent.settings import AgentSettings
from sayso.contracts import subjects
from sayso.event_store.capacity import Capacity
from sayso.messaging.bus import Bus
from sayso.messaging.streams import StreamSettings, consumer_config, stream_configs
from sayso.operations.connection import connected
from sayso.operations.doctor.findings import Finding, is_set
from sayso.operations.terminal import count
from sayso.runtime.settings import load

_SAMPLES = 4
_HOUR, _DAY = 3_600, 86_400
_NEARLY_FULL = 0.8
_PROVISION = "Run `sayso provision`."


class _AgentLimits(AgentSettings):
    """The agent's settings, which this check must be able to read without a manifest."""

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
            findings += [await _store(bus), *await _consumers(bus)]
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
        return [Finding("fail", f"Missing: {', '.join(missing)}. {_PROVISION}")]
    findings = [
        *(f for name in wanted for f in _config_faults(found[name].config, wanted[name])),
        *_log_faults(found[subjects.LOG_STREAM].config),
        *_retention_faults(found[subjects.EVENT_STREAM].config, load(_AgentLimits)),
    ]
    if dead := found[subjects.DEAD_STREAM].state.messages:
        findings.append(Finding("warn", f"{count(dead, 'dead letter')}. See `sayso dlq list`."))
    return findings or [Finding("ok", f"The {len(wanted)} streams are in order.")]


async def _consumers(bus: Bus) -> list[Finding]:
    findings = await asyncio.gather(*(_consumer(bus, each) for each in subjects.CONSUMERS))
    in_order = Finding("ok", f"Each of the {len(findings)} consumers has a worker.")
    return [finding for finding in findings if finding] or [in_order]


async def _consumer(bus: Bus, consumer: subjects.Consumer) -> Finding | None:
    """Check a consumer's settings, and that some worker is asking it for messages.

    Between two of its requests a worker briefly has none open, so this looks several times.
    """
    wanted = consumer_config(consumer)
    checked = ("filter_subject", "ack_wait", "max_ack_pending", "max_deliver")
    progress = set()
    for _ in range(_SAMPLES):
        try:
            info = await bus.js.consumer_info(consumer.stream, consumer.name)
        except NotFoundError:
            return Finding("fail", f"Missing: consumer {consumer.name}. {_PROVISION}")
        if wrong := [key for key in checked if getattr(info.config, key) != getattr(wanted, key)]:
            fault = f"Consumer {consumer.name} has a wrong {', '.join(wrong)}."
            return Finding("fail", f"{fault} {_PROVISION}")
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


def _config_faults(found: api.StreamConfig, wanted: api.StreamConfig) -> Iterator[Finding]:
    if found.subjects != wanted.subjects:
        yield Finding("fail", f"{found.name} listens on the wrong subjects. {_PROVISION}")
    fixed = {
        "retention policy": (found.retention, wanted.retention or api.RetentionPolicy.LIMITS),
        "storage": (found.storage, wanted.storage),
        "RePublish": (_republish(found), _republish(wanted)),
    }
    for name, (has, needs) in fixed.items():
        if has != needs:
            yield Finding(
                "fail",
                f"{found.name} has the wrong {name}, which NATS may refuse to change. "
                "Back the stream up, delete it, and run `sayso provision`.",
            )


def _republish(config: api.StreamConfig) -> tuple[str | None, str | None] | None:
    return (config.republish.src, config.republish.dest) if config.republish else None


def _log_faults(log: api.StreamConfig) -> Iterator[Finding]:
    names = ["max_age", "max_msgs", "max_msgs_per_subject"]
    if log.discard != api.DiscardPolicy.NEW:
        names.insert(1, "max_bytes")
    if limits := [name for name in names if (getattr(log, name) or 0) > 0]:
        yield Finding(
            "warn",
            f"{log.name} has a limit ({', '.join(limits)}), which cuts the start off live "
            "conversations. Run `sayso provision` to lift it, and bound the log with "
            "SAYSO_RETENTION_DAYS and SAYSO_STORE_SOFT_LIMIT.",
        )


async def _store(bus: Bus) -> Finding:
    capacity = Capacity(bus, load(_AgentLimits).store_soft_limit)
    await capacity.measure()
    if capacity.is_full():
        return Finding("fail", f"New turns are refused. {capacity.advice()}")
    if capacity.used() >= _NEARLY_FULL:
        return Finding("warn", f"New turns will soon be refused. {capacity.advice()}")
    if capacity.allowed == inf:
        return Finding("warn", f"What NATS allows has not been measured. {_PROVISION}")
    return Finding("ok", f"The store is at {capacity.used():.0%} of its limit.")


def _retention_faults(events: api.StreamConfig, agent: AgentSettings) -> Iterator[Finding]:
    # A turn lasts longest if every step and every call uses its whole timeout.
    call = agent.verdict_timeout + agent.approval_timeout + agent.result_timeout
    longest = agent.max_steps * (agent.step_timeout + call)
    if events.max_age and events.max_age < longest:
        yield Finding(
            "warn",
            f"Events are kept for {events.max_age / _HOUR:.4g} h, but a turn can last "
            f"{longest / _HOUR:.4g} h, and without its first event it never expires. "
            f"Set SAYSO_EVENT_RETENTION_DAYS={ceil(longest / _DAY)} and run `sayso provision`.",
        )
