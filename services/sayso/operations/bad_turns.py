"""Picks out of a conversation's trail the turns that failed or got a thumbs-down. Pure."""

from collections.abc import Iterable
from datetime import datetime

from sayso.contracts.base import Record
from sayso.contracts.cloud_events import AnyCloudEvent
from sayso.contracts.events import FeedbackGiven, Rating, TurnEnded


class Failure(Record):
    turn: int
    time: datetime
    code: str


class Rated(Record):
    turn: int
    time: datetime
    rating: Rating
    note: str | None


def failures(trail: Iterable[AnyCloudEvent], since: datetime | None) -> list[Failure]:
    return [
        Failure(turn=ended.turn, time=event.time, code=ended.problem.code if ended.problem else "")
        for event in trail
        if isinstance(ended := event.data, TurnEnded) and ended.outcome == "failed"
        if since is None or event.time >= since
    ]


def ratings(trail: Iterable[AnyCloudEvent], since: datetime | None) -> list[Rated]:
    """The latest of each turn, unless the user took it back. It counts when it was given."""
    latest = {e.data.turn: (e.time, e.data) for e in trail if isinstance(e.data, FeedbackGiven)}
    return [
        Rated(turn=turn, time=time, rating=given.rating, note=given.note)
        for turn, (time, given) in sorted(latest.items())
        if given.rating and (since is None or time >= since)
    ]


def thumbs_down(trail: Iterable[AnyCloudEvent], since: datetime | None) -> list[Rated]:
    return [rated for rated in ratings(trail, since) if rated.rating == "down"]
