"""Compares the decorator's links with the labels."""

from collections import Counter, defaultdict

from sayso.contracts.people import PageContext
from sayso.decorator.books import BookIndex, Catalog
from sayso.decorator.kinds import load_kinds
from sayso.decorator.markdown.document import read
from sayso.decorator.plans import PlanIndex
from sayso.decorator.references.reference import Answer, Scope
from sayso.decorator.references.resolver import decide, resolve, write
from sayso.decorator.sources.files import read_book, read_plan
from tests.eval.labels import BOOKS, HERE

CONTEXT = PageContext(project="harbor", file="2", page=3)
SCOPE = Scope(
    PlanIndex(read_plan(HERE / "plans/harbor.json")),
    Catalog(tuple(BookIndex(read_book(HERE / f"books/{name}.json")) for name in BOOKS)),
    CONTEXT,
)
KINDS = load_kinds()


def decisions_on(document, scope=SCOPE):
    """What the decorator does without a model, in one thread, so that a kind's error is raised."""
    answer = Answer(document.passages, scope)
    return decide(document, resolve(kind.find(answer) for kind in KINDS))


def by_rules(text, scope=SCOPE):
    document = read(text)
    return write(document, decisions_on(document, scope))


class Score:
    """A link is right if it overlaps a label's words and has that label's URL."""

    def __init__(self, needs=("must",)):
        self.needs = needs
        self.kinds = defaultdict(Counter)
        self.faults = []

    def add(self, answer, decoration):
        unmatched = list(answer.labels)
        for link in decoration.links:
            label = next((label for label in unmatched if fits(link, label)), None)
            counts = self.kinds[label.kind if label else link.kind]
            counts["made"] += 1
            if label:
                unmatched.remove(label)
                counts["found"] += label.need in self.needs
            else:
                counts["wrong"] += 1
                self.faults.append(f"wrong: {link.span.text!r} -> {link.target} in {answer.text!r}")
        for label in answer.labels:
            self.kinds[label.kind]["wanted"] += label.need in self.needs
            if label in unmatched and label.need in self.needs:
                words = answer.text[label.start : label.end]
                self.faults.append(f"missed: {words!r} in {answer.text!r}")

    @property
    def total(self):
        return sum(self.kinds.values(), Counter())


def fits(link, label):
    overlaps = link.span.start < label.end and label.start < link.span.end
    return overlaps and link.target == label.url


def recall(counts):
    return counts["found"] / max(counts["wanted"], 1)


def precision(counts):
    return 1 - counts["wrong"] / max(counts["made"], 1)
