"""What became of the calls that the model proposed, by tool. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from sayso.contracts import events
from sayso.contracts.base import JsonObject
from sayso.contracts.cloud_events import AnyCloudEvent
from sayso.contracts.results import CallError

Setback = Literal["declined", "edited", "rejected", "undone", "failed"]
SETBACKS: tuple[Setback, ...] = get_args(Setback)


@dataclass
class Proposal:
    tool: str
    setbacks: dict[Setback, str] = field(default_factory=dict)
    """Each with its reason, which may be empty. That of an edit names the changed arguments."""


@dataclass
class ToolRecord:
    proposed: int = 0
    with_setback: int = 0
    """A call can have several setbacks, as when it is edited and later undone."""
    reasons: defaultdict[Setback, Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )

    def add(self, proposal: Proposal) -> None:
        self.proposed += 1
        self.with_setback += bool(proposal.setbacks)
        for setback, reason in proposal.setbacks.items():
            self.reasons[setback][" ".join(reason.split())] += 1

    def times(self, setback: Setback) -> int:
        return self.reasons[setback].total()

    def typical_reasons(self, setback: Setback, limit: int) -> list[tuple[str, int]]:
        return [given for given in self.reasons[setback].most_common() if given[0]][:limit]


def worst_tools(tools: Mapping[str, ToolRecord]) -> list[tuple[Setback, str, ToolRecord]]:
    """For each setback that happened, the tool that had it most often. The most frequent first."""
    worst = []
    for setback in SETBACKS:
        times = Counter({name: record.times(setback) for name, record in sorted(tools.items())})
        worst += [(setback, name, tools[name]) for name, _ in (+times).most_common(1)]
    return sorted(worst, key=lambda each: each[2].times(each[0]), reverse=True)


def proposals(trail: Iterable[AnyCloudEvent], since: datetime) -> list[Proposal]:
    """The model's own. An undo counts against the call that it took back, if it succeeded."""
    calls: dict[str, Proposal] = {}
    first_cards: dict[str, JsonObject] = {}
    undoes: dict[str, str] = {}
    for each in trail:
        match event := each.data:
            case events.CallProposed(undoes=str(earlier)):
                undoes[event.call] = earlier
            case events.CallProposed(revision=1, retries=None) if each.time >= since:
                calls[event.call] = Proposal(event.tool)
            case events.CallRejected() if each.time >= since:
                rejected = calls.setdefault(event.call, Proposal(event.tool))
                rejected.setbacks["rejected"] = event.reason
            case events.CallValidated() if event.call in calls:
                first = first_cards.setdefault(event.call, event.arguments)
                calls[event.call].setbacks.pop("edited", None)  # An edit can be taken back.
                if changed := _changed(first, event.arguments):
                    calls[event.call].setbacks["edited"] = ", ".join(changed)
            case events.CallDeclined() if event.call in calls:
                calls[event.call].setbacks["declined"] = event.reason or ""
            case events.CallClosed() | events.CallNoted():
                if event.status == "error" and event.call in calls:
                    calls[event.call].setbacks["failed"] = _describe(event.error)
                if event.status == "ok" and undoes.get(event.call) in calls:
                    calls[undoes[event.call]].setbacks["undone"] = ""
    return list(calls.values())


def _changed(before: JsonObject, after: JsonObject) -> list[str]:
    absent = object()
    names = sorted(before.keys() | after.keys())
    return [name for name in names if before.get(name, absent) != after.get(name, absent)]


def _describe(error: CallError | None) -> str:
    return f"{error.status or ''} {error.message}" if error else ""
