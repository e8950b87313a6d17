"""The agent's metrics. A tool's name becomes a label only after it has passed the manifest."""

from typing import get_args

from prometheus_client import Counter, Gauge, Histogram

from sayso.chat_agent.rules.state import Conversation
from sayso.contracts.events import (
    CallApproved,
    CallClosed,
    CallDeclined,
    HistorySummarised,
    StepRecorded,
    TurnEnded,
    TurnOutcome,
)
from sayso.contracts.log import Entry

FIRST_TOKEN = Histogram(
    "sayso_time_to_first_token_seconds",
    "From the request for a step to its first text.",
    buckets=(0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60),
)
APPROVAL_WAIT = Histogram(
    "sayso_approval_wait_seconds",
    "From a proposal to the user's decision.",
    buckets=(1, 2, 5, 10, 30, 60, 300, 900, 3600),
)
TURNS = Counter("sayso_turns", "Turns that ended.", ["outcome"])
CALLS = Counter("sayso_calls", "Calls that closed.", ["tool", "status"])
TOKENS = Counter("sayso_model_tokens", "Tokens of the chat model.", ["kind"])
MODEL_ERRORS = Counter("sayso_model_errors", "Model calls that failed.", ["kind"])
STORE_USED = Gauge("sayso_store_used_ratio", "How full the store is. From 1, turns are refused.")

# Prometheus cannot see a series rise unless it was there before, so it would miss a first failure.
for _outcome in get_args(TurnOutcome):
    TURNS.labels(_outcome)
for _kind in ("transient", "overflow", "fatal"):
    MODEL_ERRORS.labels(_kind)


def observe(before: Conversation, entry: Entry) -> None:
    for event in entry.events:
        match event:
            case TurnEnded():
                TURNS.labels(event.outcome).inc()
            case CallClosed():
                CALLS.labels(event.tool if event.shown else "", event.status).inc()
            case CallApproved(by="user") | CallDeclined() if before.turn:
                waited = entry.time - before.turn.calls[event.call].proposed_at
                APPROVAL_WAIT.observe(waited.total_seconds())
            case StepRecorded() | HistorySummarised():
                usage = event.reply.usage if isinstance(event, StepRecorded) else event.usage
                for kind, count in usage:
                    if count:
                        TOKENS.labels(kind.removesuffix("_tokens")).inc(count)
