"""Links each spelling of an object's name that no veto stops and that a rule takes for a name."""

from collections.abc import Iterator
from itertools import pairwise

from sayso.decorator.objects.everyday import language_of
from sayso.decorator.objects.mention import Mention
from sayso.decorator.objects.names import Names
from sayso.decorator.objects.rules import RULES
from sayso.decorator.objects.vetoes import VETOES
from sayso.decorator.references.reference import Answer, Outcome, Reference
from sayso.decorator.targets import Target


def find(answer: Answer) -> Iterator[Reference]:
    if not answer.scope.objects:
        return
    text = "\n".join(passage.shown for passage in answer.passages)
    names, language = Names(answer.scope.objects, text), language_of(text)
    for passage in answer.passages:
        mentions = [Mention(passage, *found, language) for found in names.spellings(passage.shown)]
        for first, second in pairwise(mentions):
            first.next, second.previous = second, first
        yield from map(_judged, mentions)


def _judged(mention: Mention) -> Reference:
    outcome: Outcome = "doubtful"
    if veto := next((veto for veto in VETOES if veto(mention)), None):
        reason = veto.__name__
    elif rule := next((rule for rule in RULES if rule(mention)), None):
        reason, outcome = rule.__name__, Target(mention.object.url, mention.object.title)
    else:
        reason = "ordinary_words"  # Nothing shows that the title's words are meant as a name.
    span = mention.start, mention.end
    return Reference(mention.passage, span, "object", outcome, rule=reason, is_whole_name=True)
