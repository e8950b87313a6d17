"""What the report needs to know of each turn of a conversation. Pure."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from sayso.contracts import events
from sayso.contracts.cloud_events import AnyCloudEvent


@dataclass
class Turn:
    time: datetime
    question: str
    answers: list[str] = field(default_factory=list)
    ended: events.TurnEnded | None = None
    waited_for_user: bool = False
    """Whether the user had to decide on a card before the first answer could come."""

    @property
    def first_word_seconds(self) -> float | None:
        """None where it would measure the user, and not the assistant."""
        return self.ended.first_word_seconds if self.ended and not self.waited_for_user else None


def turns_of(trail: Iterable[AnyCloudEvent]) -> dict[int, Turn]:
    """By number, those that began with a message. An undo or a retry asks nothing of the model."""
    turns: dict[int, Turn] = {}
    for each in trail:
        match event := each.data:
            case events.TurnStarted(action=None):
                turns[event.turn] = Turn(each.time, event.text)
            case events.AnswerCompleted() if event.turn in turns:
                turns[event.turn].answers.append(event.text)
            case events.TurnEnded() if event.turn in turns:
                turns[event.turn].ended = event
            case (
                events.CallApproved(by="user")
                | events.CallDeclined()
                | events.CallClosed(status="expired")
            ) if event.turn in turns and not turns[event.turn].answers:
                turns[event.turn].waited_for_user = True
    return turns
