"""What every kind of reference is given, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sayso.contracts.links import AppObject
from sayso.contracts.people import PageContext
from sayso.decorator.books import Catalog
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import Page, PlanIndex
from sayso.decorator.targets import Target, Targets

Outcome = Target | Literal["not_found", "unavailable", "foreign", "doubtful"]
"""A veto gives one of the last two. `foreign` is a reference to something that is not ours, and
nothing else may link its words. `doubtful` may be no reference at all, and leaves its words free.
"""


@dataclass(frozen=True)
class Scope:
    """All that one answer may link to."""

    plan: PlanIndex | None = None
    catalog: Catalog = field(default_factory=Catalog)
    context: PageContext = field(default_factory=PageContext)
    targets: Targets = field(default_factory=Targets)
    objects: tuple[AppObject, ...] = ()
    has_source: bool = True
    """False if plans and books are not in use, as opposed to out of reach."""

    def link_to(self, page: Page | None) -> Outcome:
        if self.plan is None:
            return "unavailable"
        return self.targets.page(self.plan.id, page) if page else "not_found"


class Reference(NamedTuple):
    passage: Passage
    span: tuple[int, int]
    """In the passage's text."""
    kind: str
    outcome: Outcome
    core: tuple[int, int] | None = None
    """The part to link if markup splits the span, as in `Sheet **E1.0**`."""
    by: Literal["rule", "model"] = "rule"
    rule: str = ""
    """The name of the rule that found it, or of the veto that stopped it, for `--explain`."""
    is_whole_name: bool = False
    """If so, the link may take in inline code, an address or brackets that the name holds."""


@dataclass(frozen=True)
class Answer:
    """What a kind of reference is given."""

    passages: Sequence[Passage]
    """Its paragraphs, headings and table cells. Each has the `text` that a reader sees."""
    scope: Scope

    @property
    def context(self) -> PageContext:
        """What the reader is looking at."""
        return self.scope.context
