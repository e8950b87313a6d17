"""The settings of streams and consumers that would lose work, or stall it."""

from collections.abc import Iterator
from math import ceil

from nats.js import api

from sayso.chat_agent.settings import AgentSettings
from sayso.contracts.subjects import Consumer
from sayso.messaging.streams import consumer_config
from sayso.operations.doctor.findings import Finding

_HOUR, _DAY = 3_600, 86_400
_NEARLY_FULL = 0.8
_MEND = "Run `sayso provision`."


def longest_turn(agent: AgentSettings) -> float:
    """In seconds: every step takes as long as it may, and so does each of its calls."""
    call = agent.verdict_timeout + agent.approval_timeout + agent.result_timeout
    return agent.max_steps * (agent.step_timeout + call)


def of_shape(found: api.StreamConfig, wanted: api.StreamConfig) -> Iterator[Finding]:
    if found.subjects != wanted.subjects:
        yield Finding("fail", f"{found.name} listens on the wrong subjects. {_MEND}")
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


def of_log(log: api.StreamInfo, agent: AgentSettings) -> Iterator[Finding]:
    names = ("max_age", "max_bytes", "max_msgs", "max_msgs_per_subject")
    if limits := [name for name in names if (getattr(log.config, name) or 0) > 0]:
        yield Finding(
            "warn",
            f"{log.config.name} has a limit ({', '.join(limits)}), which cuts the start off live "
            "conversations. Run `sayso provision` to lift it, and bound the log with "
            "SAYSO_RETENTION_DAYS and SAYSO_STORE_SOFT_LIMIT.",
        )
    if (used := log.state.bytes / agent.store_soft_limit) >= _NEARLY_FULL:
        yield Finding(
            "warn",
            f"{log.config.name} is at {used:.0%} of its soft limit, and at 100% new turns are "
            "refused. Raise SAYSO_STORE_SOFT_LIMIT, or lower SAYSO_RETENTION_DAYS.",
        )


def of_events(events: api.StreamConfig, agent: AgentSettings) -> Iterator[Finding]:
    longest = longest_turn(agent)
    if events.max_age and events.max_age < longest:
        yield Finding(
            "warn",
            f"Events are kept for {events.max_age / _HOUR:.4g} h, but a turn can last "
            f"{longest / _HOUR:.4g} h, and without its first event it never expires. "
            f"Set SAYSO_EVENT_RETENTION_DAYS={ceil(longest / _DAY)} and run `sayso provision`.",
        )


def of_consumer(found: api.ConsumerConfig, consumer: Consumer) -> Finding | None:
    wanted = consumer_config(consumer)
    names = ("filter_subject", "ack_wait", "max_ack_pending", "max_deliver")
    if wrong := [name for name in names if getattr(found, name) != getattr(wanted, name)]:
        return Finding("fail", f"Consumer {consumer.name} has a wrong {', '.join(wrong)}. {_MEND}")
    return None
