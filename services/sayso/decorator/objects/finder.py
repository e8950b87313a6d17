"""Links each spelling of an object's name that no veto stops and that a rule takes for a name."""

from collections.abc import Iterator
from itertools import pairwise

from sayso.decorator.objects.everyday import language_of
from sayso.decorator.objects.look_alikes import LOOK_ALIKES
from sayso.decorator.objects.mention import Mention
from sayso.decorator.objects.names import Names
from sayso.decorator.objects.rules import RULES
from sayso.decorator.objects.vetoes import VETOES
from sayso.decorator.references.reference import Answer, Reference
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
    verdicts = (rules.decide(mention) for rules in (VETOES, LOOK_ALIKES, RULES))
    verdict = next(verdict for verdict in verdicts if verdict.rule)  # The last rule always applies.
    outcome = verdict.veto or Target(mention.object.url, mention.object.title)
    span = mention.start, mention.end
    return Reference(
        mention.passage, span, "object", outcome, rule=verdict.rule, is_whole_name=True
    )
