"""Holds the log against what the API did and what the tabs saw.

It shares no code with the rules, so a fault in them cannot hide itself. Each check yields pairs:
the name of a violation, and where it was found. An erased conversation has no log, so its calls
are checked against the events that its tabs saw.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations

from sayso.contracts.cloud_events import announcements
from sayso.contracts.events import for_browsers


def violations(evidence):
    """The places at which each kind of violation was found. Empty if all is well."""
    conversations, found = _conversations(evidence), defaultdict(list)
    for conversation in conversations:
        for check in (_log, _turns, _calls, _order_of_writes, _commands, _views, _remains):
            for name, place in check(conversation, evidence):
                found[name].append(f"{conversation.address} {place}".strip())
    for name, place in _whole_run(conversations, evidence):
        found[name].append(place)
    return dict(found)


def outcomes(evidence):
    """How often each thing happened, so that a run can show that it tested something."""
    counts = Counter({"API calls": len(evidence.api_calls)})
    for _, command, reply in evidence.exchanges:
        counts[f"refusals: {reply.refusal.code}" if reply.refusal else "acknowledged commands"] += 1
        counts["calls claimed"] += command.type == "claim" and reply.grant is not None
    for conversation in _conversations(evidence):
        each = conversation.each
        counts["conversations erased"] += conversation.erased
        counts["edits accepted"] += sum(card.revision > 1 for card in each("call.validated"))
        counts["edits rejected"] += len(each("edit.rejected"))
        counts["late results"] += len(each("call.noted"))
        counts["steps started again"] += len(each("step.started"))
        counts.update(f"turns {event.outcome}" for event in each("turn.ended"))
        counts.update(f"calls {event.status}" for event in each("call.closed"))
        counts.update(f"approvals by {event.by}" for event in each("call.approved"))
    return counts


@dataclass
class _Call:
    id: str
    events: dict = field(default_factory=dict)
    """By their position in the conversation."""
    runs: list = field(default_factory=list)

    def each(self, type, before=float("inf")):
        return [e for position, e in self.events.items() if e.type == type and position < before]

    def position(self, type):
        """Of the first such event. What never happened comes after everything."""
        return next((at for at, e in self.events.items() if e.type == type), float("inf"))


class _Conversation:
    def __init__(self, address, entries, views, exchanges, announced, runs_by_key):
        self.address, self.entries, self.views = address, entries, views
        self.exchanges, self.announced = exchanges, announced
        self.events = [event for entry in entries.values() for event in entry.events]
        self.erased = bool(self.each("conversation.erased"))
        if self.erased:
            self.events = _joined(views)
        self.calls = {}
        for position, event in enumerate(self.events):
            if id := getattr(event, "call", None):
                self.calls.setdefault(id, _Call(id)).events[position] = event
        for call in self.calls.values():
            keys = {release.idempotency_key for release in call.each("call.released")}
            call.runs = [run for key in keys for run in runs_by_key[key]]

    def each(self, type):
        return [event for event in self.events if event.type == type]

    def was_cut_short(self, turn):
        """Erasing ends an open turn without an event."""
        last = max((event.turn for event in self.each("turn.started")), default=0)
        has_ended = any(event.turn == turn for event in self.each("turn.ended"))
        return self.erased and turn == last and not has_ended


def _conversations(evidence):
    views, exchanges, announced, runs = (defaultdict(list) for _ in range(4))
    for view in evidence.views:
        views[view.address].append(view.events)
    for exchange in evidence.exchanges:
        exchanges[exchange.address].append(exchange)
    for event in evidence.announced:
        announced[event.address].append(event)
    for order, run in enumerate(evidence.api_calls):
        runs[run["idempotencyKey"]].append({**run, "order": order})
    return [
        _Conversation(at, evidence.log.get(at, {}), views[at], exchanges[at], announced[at], runs)
        for at in sorted({*evidence.log, *views, *exchanges, *announced})
        if at.owner not in evidence.bystanders
    ]


def _joined(views):
    """Views overlap, and one that was opened late lacks the first turns."""
    views = [events for events in map(_before_erasure, views) if events]
    history = []
    for events in sorted(views, key=lambda events: getattr(events[0], "turn", 0)):
        start = history.index(events[0]) if events[0] in history else len(history)
        history += events[len(history) - start :]
    return history


def _before_erasure(events):
    return events[:-1] if events and events[-1].type == "conversation.erased" else events


def _log(conversation, _):
    previous, due = 0, {}
    for sequence, entry in conversation.entries.items():
        if entry.previous != previous and not conversation.erased:
            yield "forks in a log", f"entry {sequence}"
        previous = sequence
        due |= {event.id: event for event in announcements(conversation.address, entry)}
    for event in conversation.announced:
        if due.get(event.id) != event and not conversation.erased:
            yield "announced events that are not in the log", event.type
    for id in due.keys() - {event.id for event in conversation.announced}:
        yield "events never announced", due[id].type


def _turns(conversation, _):
    endings = Counter(event.turn for event in conversation.each("turn.ended"))
    for started in conversation.each("turn.started"):
        if endings[started.turn] > 1:
            yield "turns ended twice", f"turn {started.turn}"
        if not endings[started.turn] and not conversation.was_cut_short(started.turn):
            yield "stuck turns", f"turn {started.turn}"
    # The stand-in always answers, and no fault lasts as long as a turn waits for a service.
    for ended in conversation.each("turn.ended"):
        if ended.outcome == "failed":
            yield "turns that failed", f"turn {ended.turn}: {ended.problem}"
    decorated = {(event.turn, event.step) for event in conversation.each("answer.decorated")}
    for answer in conversation.each("answer.completed"):
        if (answer.turn, answer.step) not in decorated and not conversation.erased:
            yield "answers never decorated", f"turn {answer.turn}"


def _calls(conversation, _):
    for call in conversation.calls.values():
        released, results = call.position("call.released"), call.each("call.closed")
        turn = next(iter(call.events.values())).turn
        if len(results) > 1 or not (results or conversation.was_cut_short(turn)):
            yield "calls without exactly one result", call.id
        if len(call.each("call.released")) > 1:
            yield "calls released twice", call.id
        if call.position("call.closed") < released < float("inf"):
            yield "calls released after their result", call.id
        if len(call.runs) > 1:
            yield "calls run twice", call.id

        approvals = call.each("call.approved", before=released)
        cards = call.each("call.validated", before=released)
        if call.each("call.released") and not (approvals and cards):
            yield "calls released unapproved", call.id
        elif any(
            (run["operation"], run["arguments"]) != agreed
            for run in call.runs
            for agreed in [
                (cards[-1].definition.name, cards[-1].arguments),
                (approvals[-1].tool, approvals[-1].arguments),
            ]
        ):
            yield "calls run with other arguments than their card", call.id

        # Every API call here gets a response, so `error` always means that the API refused.
        truth = {"ok" if run["status"] < 300 else "error" for run in call.runs}
        for result in results + call.each("call.noted"):
            if result.status in ("ok", "error"):
                if result.status not in truth:
                    yield "results that the API did not give", f"{call.id}: {result.status}"
            elif result.status != "unknown" and call.runs:
                yield "calls that ran but closed as not run", f"{call.id}: {result.status}"


def _order_of_writes(conversation, _):
    steps = defaultdict(dict)
    for call in conversation.calls.values():
        if any(card.definition.risk != "read" for card in call.each("call.validated")):
            step, _, number = call.id.rpartition("-")
            steps[step][int(number)] = call
    for writes in steps.values():
        for earlier, later in combinations([writes[number] for number in sorted(writes)], 2):
            if not later.each("call.released"):
                continue
            closed = earlier.position("call.closed")
            if closed > later.position("call.released") or any(
                first["order"] > second["order"] for first in earlier.runs for second in later.runs
            ):
                yield "writes out of order", later.id
                continue
            # A decline cancels the approved writes after it. The others can still be approved.
            status = earlier.events[closed].status
            approved_since = later.position("call.approved") > closed
            if status != "ok" and not (status in ("declined", "cancelled") and approved_since):
                yield "writes released after an earlier one did not succeed", later.id


def _commands(conversation, _):
    stored = Counter(entry.command for entry in conversation.entries.values())
    if conversation.erased:
        stored.update(f"user:{event.message}" for event in conversation.each("turn.started"))
    for command, count in stored.items():
        if count > 1 and command.startswith("user:"):
            yield "commands carried out twice", command
    holders = defaultdict(set)
    for _, command, reply in conversation.exchanges:
        place = f"{command.type} {reply.id}"
        if reply.refusal:
            if stored[f"user:{reply.id}"]:
                yield "refused commands that happened", f"{place}: {reply.refusal.code}"
        elif not (stored[f"user:{reply.id}"] or _needs_no_entry(command, conversation)):
            yield "acknowledged commands lost", place
        if reply.grant:
            holders[reply.grant.call].add(command.nonce)
    for call, nonces in holders.items():
        if len(nonces) > 1:
            yield "calls granted to two tabs", call


def _needs_no_entry(command, conversation):
    """Whether the entry was erased, or what the command asks for was brought about by another."""
    if conversation.erased:
        return True
    call = conversation.calls.get(getattr(command, "call", None))
    match command.type:
        case "stop":
            return any(event.turn == command.turn for event in conversation.each("turn.ended"))
        case "approve":
            return bool(call and call.each("call.approved"))
        case "claim":
            return bool(call and call.each("call.released"))
        case "revoke":
            changes = conversation.each("allowance.changed")
            return not (changes and changes[-1].allowed)
    return False


def _views(conversation, _):
    """A tab gets the log from the start of some turn onwards, with nothing left out or repeated."""
    history = for_browsers(conversation.events)
    for view in conversation.views:
        events = _before_erasure(view) if conversation.erased else view
        if not events:
            continue
        first = events[0]
        start = history.index(first) if first.type == "turn.started" and first in history else None
        if start is None or history[start : start + len(events)] != events:
            yield "tabs that saw something other than the log", f"from {first.type}"


def _remains(conversation, evidence):
    address = conversation.address
    if not conversation.erased:
        if conversation.entries and address not in evidence.listed:
            yield "conversations missing from their user's list", ""
        return
    remains = {
        "log": any(not entry.is_tombstone for entry in conversation.entries.values()),
        "events": any(e.data.type != "conversation.erased" for e in conversation.announced),
        "list": address in evidence.listed,
        "commands": address in evidence.queued,
    }
    for place in filter(remains.get, remains):
        yield "erased conversations that left something", place
    if not any(exchange.command.type == "erase" for exchange in conversation.exchanges):
        yield "conversations erased unasked", ""


def _whole_run(conversations, evidence):
    keys = {e.idempotency_key for each in conversations for e in each.each("call.released")}
    for run in evidence.api_calls:
        if run["idempotencyKey"] not in keys:
            yield "calls run without a release", str(run["arguments"])
    for address in evidence.dead_letters:
        yield "dead letters", str(address)
    if not any(e.outcome == "completed" for each in conversations for e in each.each("turn.ended")):
        yield "no turn succeeded", ""
