"""Links each mention of an object, unless a veto stops it."""

from collections.abc import Iterator
from itertools import pairwise

from sayso.decorator.objects.everyday import language_of
from sayso.decorator.objects.mention import Mention
from sayso.decorator.objects.names import names_in, spellings
from sayso.decorator.objects.vetoes import VETOES
from sayso.decorator.references.reference import Answer, Outcome, Reference
from sayso.decorator.targets import Target


def find(answer: Answer) -> Iterator[Reference]:
    text = "\n".join(passage.shown for passage in answer.passages)
    names = names_in(text, answer.scope.objects)
    if not names.longer:
        return
    language = language_of(text)
    for passage in answer.passages:
        mentions = [Mention(passage, *found, language) for found in spellings(passage.shown, names)]
        for first, second in pairwise(mentions):
            first.next, second.previous = second, first
        yield from map(_judged, mentions)


def _judged(mention: Mention) -> Reference:
    veto = next((veto.__name__ for veto in VETOES if veto(mention)), None)
    found = mention.object
    outcome: Outcome = "doubtful" if veto else Target(found.url, found.title)
    span = mention.start, mention.end
    return Reference(
        mention.passage, span, "object", outcome, rule=veto or "full_name", is_whole_name=True
    )
