"""Named rules and vetoes, which are tried in the order in which they are written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, TypeVar

Candidate = TypeVar("Candidate")
Finding = TypeVar("Finding")
Veto = Literal["foreign", "doubtful", "unavailable"]


class Rule(NamedTuple):
    applies: Callable[[Any], Any]
    """Its name is the rule's, and its docstring gives the reason."""
    veto: Veto | None
    example: str
    """A text that this rule decides. The tests check that it does."""


@dataclass(frozen=True)
class Verdict(Generic[Finding]):
    rule: str = ""
    """Empty if no rule applied."""
    veto: Veto | None = None
    finding: Finding | None = None
    """What the rule returned, unless it is a veto."""


class Rules(Generic[Candidate, Finding]):
    """The first rule or veto that applies to a candidate decides."""

    def __init__(self) -> None:
        self.listed: list[Rule] = []

    def rule(self, example: str) -> Callable[[Callable[[Candidate], Finding | None]], None]:
        return lambda applies: self.listed.append(Rule(applies, None, example))

    def veto(self, outcome: Veto, example: str) -> Callable[[Callable[[Candidate], object]], None]:
        return lambda applies: self.listed.append(Rule(applies, outcome, example))

    def decide(self, candidate: Candidate) -> Verdict[Finding]:
        for applies, veto, _ in self.listed:
            if finding := applies(candidate):
                return Verdict(applies.__name__, veto, None if veto else finding)
        return Verdict()


def together(*rules: str) -> str:
    """One name for a decision that took several rules."""
    return " + ".join(filter(None, rules))
