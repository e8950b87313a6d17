"""Everything that the report says of a period, gathered one conversation at a time."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from typing import NamedTuple

from sayso.contracts.events import Problem
from sayso.contracts.people import User
from sayso.messaging.bus import Bus
from sayso.operations.active import ActiveConversation, Unreadable, read_active
from sayso.operations.bad_turns import Rated, ratings
from sayso.operations.report.tools import ToolRecord, proposals
from sayso.operations.report.turns import Turn, turns_of
from sayso.operations.usage import UsageRow, first_day, read_usage


class CountedTurn(NamedTuple):
    """A turn without its text, of which a long period has too much to keep."""

    time: datetime
    outcome: str
    first_word_seconds: float | None


class ThumbsDown(NamedTuple):
    conversation: str
    user: User
    turn: Turn
    rated: Rated


@dataclass
class Figures:
    since: datetime
    until: datetime
    usage: list[UsageRow]
    turns: list[CountedTurn] = field(default_factory=list)
    conversations: int = 0
    users: set[User] = field(default_factory=set)
    failures: Counter[Problem] = field(default_factory=Counter)
    tools: defaultdict[str, ToolRecord] = field(default_factory=lambda: defaultdict(ToolRecord))
    ratings: list[Rated] = field(default_factory=list)
    thumbs_down: list[ThumbsDown] = field(default_factory=list)
    uncounted: list[int] = field(default_factory=list)
    """The tokens of each turn that the first release ran, which are in no daily count."""
    unreadable: list[Unreadable] = field(default_factory=list)

    def add(self, conversation: ActiveConversation) -> None:
        address, user, trail = conversation
        turns = turns_of(trail)
        if recent := [turn for turn in turns.values() if turn.time >= self.since]:
            self.conversations += 1
            self.users.add(user)
        for turn in recent:
            self._add_turn(turn)
        for proposal in proposals(trail, self.since):
            self.tools[proposal.tool].add(proposal)
        for rated in ratings(trail, self.since):
            self.ratings.append(rated)
            if rated.rating == "down":
                turn = turns[rated.turn]
                self.thumbs_down.append(ThumbsDown(address.conversation, user, turn, rated))

    def _add_turn(self, turn: Turn) -> None:
        ended = turn.ended
        outcome = ended.outcome if ended else "open"
        self.turns.append(CountedTurn(turn.time, outcome, turn.first_word_seconds))
        # The first release neither counted tokens by the day nor put the user in this event.
        if ended and ended.user is None:
            self.uncounted.append(ended.usage.total)
        if ended and ended.outcome == "failed" and ended.problem:
            self.failures[ended.problem] += 1


async def read_figures(bus: Bus, since: datetime, now: datetime) -> Figures:
    """Tokens are counted by the day, so the period of every figure starts with a day in UTC."""
    start = datetime.combine(first_day(since), time(), UTC)
    figures = Figures(start, now, await read_usage(bus, start))
    async for found in read_active(bus, start):
        if isinstance(found, Unreadable):
            figures.unreadable.append(found)
        else:
            figures.add(found)
    return figures
