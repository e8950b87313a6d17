"""The latest turns of a conversation, folded from what a browser may see."""

from dataclasses import dataclass, field
from typing import Literal

from sayso.contracts import events
from sayso.contracts.frames import Delta
from sayso.contracts.results import CallError

Phase = Literal["waiting", "approved", "released", "unknown", "closed"]
"""`unknown` is closed too, but a late result is still worth reporting."""


@dataclass(slots=True)
class Call:
    card: events.CallValidated
    phase: Phase = "waiting"
    key: str | None = None
    """The idempotency key, which is also the call's id in AG-UI."""
    rejected_edit: str | None = None
    cancelled_because: str | None = None


@dataclass(slots=True)
class Answer:
    text: str = ""
    stage: Literal["draft", "completed", "decorated"] = "draft"
    attempt: int = 0


@dataclass(slots=True)
class Turn:
    started: events.TurnStarted
    ended: events.TurnEnded | None = None
    answers: dict[int, Answer] = field(default_factory=dict)
    finished_step: int = 0

    def finish(self, step: int) -> None:
        """A draft that did not become an answer was never stored, so it must not stay on show."""
        self.finished_step = max(self.finished_step, step)
        self.answers = {
            number: answer
            for number, answer in self.answers.items()
            if number > step or answer.stage != "draft"
        }


@dataclass(slots=True)
class Thread:
    turns: dict[int, Turn] = field(default_factory=dict)
    calls: dict[str, Call] = field(default_factory=dict)

    @property
    def latest(self) -> Turn | None:
        return next(reversed(self.turns.values()), None)

    def calls_in(self, *phases: Phase) -> list[Call]:
        """In the model's order, whichever verdict came first."""
        found = (call for call in self.calls.values() if call.phase in phases)
        return sorted(found, key=lambda call: (len(call.card.call), call.card.call))

    def claimable(self) -> list[Call]:
        """The approved reads, and the first open write if it is approved."""
        open_calls = self.calls_in("waiting", "approved", "released")
        writes = [call for call in open_calls if call.card.definition.risk != "read"]
        return [call for call in open_calls if call.phase == "approved" and call not in writes[1:]]

    def write(self, delta: Delta) -> None:
        turn = self.turns.get(delta.turn)
        if turn is None or turn.ended or delta.step <= turn.finished_step:
            return
        draft = turn.answers.setdefault(delta.step, Answer())
        if delta.attempt > draft.attempt:
            draft.text, draft.attempt = "", delta.attempt
        if delta.attempt == draft.attempt and delta.offset <= len(draft.text):
            draft.text += delta.text[len(draft.text) - delta.offset :]

    def apply(self, event: events.BrowserEvent) -> None:
        match event:
            case events.TurnStarted():
                self.turns[event.turn] = Turn(event)
            case events.AllowanceChanged() | events.ConversationErased():
                pass
            # Links and notes can be about a turn from before the first that was read.
            case _ if turn := self.turns.get(event.turn):
                self._apply_within(turn, event)

    def _apply_within(self, turn: Turn, event: events.BrowserEvent) -> None:
        match event:
            case events.TurnEnded():
                turn.ended = event
                turn.finish(max(turn.answers, default=0))
            case events.AnswerCompleted():
                turn.answers[event.step] = Answer(event.text, "completed")
                turn.finish(event.step)
            case events.AnswerDecorated():
                turn.answers[event.step] = Answer(event.markdown, "decorated")
            case events.CallValidated():
                self.calls[event.call] = Call(event)
                turn.finish(event.step)
            case events.EditRejected():
                self.calls[event.call].rejected_edit = event.reason
            case events.CallApproved():
                self.calls[event.call].phase = "approved"
            case events.CallReleased():
                call = self.calls[event.call]
                call.phase, call.key = "released", event.idempotency_key
            case events.CallClosed(status="unknown"):
                self.calls[event.call].phase = "unknown"
            case events.CallClosed(status="cancelled", error=CallError(message=reason)):
                call = self.calls[event.call]
                call.phase, call.cancelled_because = "closed", reason
            case events.CallClosed() | events.CallNoted():
                self.calls[event.call].phase = "closed"
