"""What happened in one turn, read from its events."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sayso.chat_agent.rules.finding import unwrapped
from sayso.chat_agent.rules.state import call_id, step_of
from sayso.contracts import events
from sayso.contracts.base import JsonObject, Record
from sayso.contracts.history import ToolUse, Usage


@dataclass
class Proposal:
    step: int
    tool: str
    arguments: JsonObject
    """As the model gave them, with its slips mended."""
    card: events.CallValidated | None = None
    """The latest, so after an edit it has the user's arguments."""
    closed: events.CallClosed | None = None

    @property
    def is_valid(self) -> bool:
        """A search has no card, and closes at once."""
        return self.card is not None or (self.closed is not None and self.closed.status == "ok")


@dataclass
class Transcript:
    started: events.TurnStarted
    calls: dict[str, Proposal] = field(default_factory=dict)
    answers: dict[int, str] = field(default_factory=dict)
    """By step."""
    usage: Usage = field(default_factory=Usage)
    ended: events.TurnEnded | None = None

    @property
    def text(self) -> str:
        return "\n\n".join(self.answers.values())


def transcripts(log: Iterable[Record]) -> list[Transcript]:
    """One for each turn. The public events are enough for all but searches and `usage`."""
    turns: list[Transcript] = []
    for event in log:
        if isinstance(event, events.TurnStarted):
            turns.append(Transcript(event))
        elif turns:
            _add(turns[-1], event)
    return turns


def _add(turn: Transcript, event: Record) -> None:
    match event:
        case events.StepRecorded(step=step, reply=reply):
            turn.usage += reply.usage
            uses = (unwrapped(part) for part in reply.parts if isinstance(part, ToolUse))
            for place, use in enumerate(uses, 1):
                call = call_id(event.turn, step, place)
                turn.calls[call] = Proposal(step, use.name, use.arguments)
        case events.HistorySummarised():
            turn.usage += event.usage
        case events.AnswerCompleted():
            turn.answers[event.step] = event.text
        case events.CallProposed(revision=1):
            turn.calls[event.call] = Proposal(step_of(event.call), event.tool, event.arguments)
        case events.CallValidated():
            turn.calls[event.call].card = event
        case events.CallClosed() if event.call in turn.calls:
            turn.calls[event.call].closed = event
        case events.TurnEnded():
            turn.ended = event
