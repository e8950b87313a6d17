"""Loads the kinds of reference that packages register, and runs each apart from the others."""

import asyncio
import inspect
import re
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextvars import copy_context
from importlib.metadata import EntryPoint, entry_points
from threading import Thread

import structlog

from sayso.contracts.base import SaysoError
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.metrics import KIND_FAILURES
from sayso.decorator.references.reference import Answer, Reference
from sayso.decorator.targets import Target

GROUP = "sayso.references"
_MOST_OVERDUE = 8
"""A thread cannot be stopped. While this many are past their deadline, a kind is given no more."""
_LABEL = re.compile(r"[a-z][a-z0-9_-]{0,39}")

log = structlog.get_logger()


class Kind:
    def __init__(self, name: str, find: Callable[[Answer], Iterable[Reference]]) -> None:
        self.name = name
        self.find = find
        self._overdue: list[Thread] = []
        # Prometheus would miss a first failure if its series were not there before.
        for reason in ("error", "timeout", "stuck"):
            KIND_FAILURES.labels(name, reason)

    async def references(self, answer: Answer, timeout: float) -> list[Reference]:
        """Empty if the kind fails or is late, so that the other kinds' links still go out."""
        self._overdue = [thread for thread in self._overdue if thread.is_alive()]
        if len(self._overdue) >= _MOST_OVERDUE:
            return self._failed("stuck")
        found: Future[list[Reference]] = Future()
        found.set_running_or_notify_cancel()
        context = copy_context()
        # An executor's thread would keep the process from exiting for as long as a kind hangs.
        thread = Thread(
            target=lambda: found.set_result(context.run(self._checked, answer)), daemon=True
        )
        thread.start()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(found), timeout)
        except TimeoutError:
            self._overdue.append(thread)
            return self._failed("timeout")

    def _checked(self, answer: Answer) -> list[Reference]:
        try:
            passages = set(answer.passages)
            return [_valid(reference, passages) for reference in self.find(answer)]
        except (Exception, SystemExit):
            return self._failed("error")

    def _failed(self, reason: str) -> list[Reference]:
        KIND_FAILURES.labels(self.name, reason).inc()
        log.error("kind failed", kind=self.name, reason=reason, exc_info=reason == "error")
        return []


def _valid(reference: object, passages: set[Passage]) -> Reference:
    match reference:
        case Reference(
            Passage() as passage,
            (int(start), int(end)),
            str(kind),
            Target(str(), str() | None, bool())
            | "not_found"
            | "unavailable"
            | "foreign"
            | "doubtful" as outcome,
            None | (int(), int()),
            "rule",
        ) if passage in passages and 0 <= start < end <= len(passage.text):
            if not _LABEL.fullmatch(kind):
                raise ValueError("A reference's kind is a short word in lower case.")
            "".join(map(str, outcome)).encode()  # Half a surrogate pair could not be sent.
            return reference
    raise TypeError("Expected Reference(passage, (start, end), kind, outcome) within the answer.")


def load_kinds() -> list[Kind]:
    """In the order of their names."""
    kinds: dict[str, Kind] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        if entry.name in kinds:
            raise SaysoError(f"Two packages register the kind of reference `{entry.name}`.")
        kinds[entry.name] = _load(entry)
    if not kinds:
        raise SaysoError("No kind of reference is registered, not even Sayso's. Install it again.")
    return list(kinds.values())


def has_added_kinds() -> bool:
    return any(not entry.module.startswith("sayso.") for entry in entry_points(group=GROUP))


def _load(entry: EntryPoint) -> Kind:
    named = f"The kind of reference `{entry.name}` ({entry.value})"
    try:
        find = entry.load()
    except Exception as error:
        raise SaysoError(f"{named} cannot be loaded: {type(error).__name__}: {error}") from None
    if not callable(find) or inspect.iscoroutinefunction(find) or inspect.isasyncgenfunction(find):
        raise SaysoError(f"{named} must be a function, and not an async one.")
    return Kind(entry.name, find)
