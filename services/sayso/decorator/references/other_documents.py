"""Tells when a page or a title belongs to a report, a form or the like, and not to the plan."""

from collections.abc import Iterator

from sayso.decorator.grammar.words import Words
from sayso.decorator.markdown.passages import Passage

_JUST_BEFORE = 200
"""In characters."""
_MOST_INTRODUCTIONS = 4


def belongs_elsewhere(words: Words) -> bool:
    """Whether words such as "of the soils report" follow."""
    preposition = words.followed_by("of|in|from")
    owner = preposition.followed_by("<term> <term>|&{0,5}") if preposition else None
    if not preposition or not owner or owner.starts_with("<our-plan>"):
        return False
    if preposition.reads("of"):
        return True
    # "In" and "from" as often give a place in the building, so they need a document's name.
    if last := owner.holds("<word> <end-of-owner>"):
        owner = owner.through(last.starts_with("<word>") or last)
    return bool(
        owner.holds("<any-document>") or (owner.holds("<initials>") and not owner.text.isupper())
    )


def introductions(passage: Passage) -> Iterator[Words]:
    """The last words of each, the nearest first: a list's lead-in, say, then the headings."""
    lead = passage.lead
    for _ in range(_MOST_INTRODUCTIONS):
        if lead:
            yield lead.words.at(lead.words.end - _JUST_BEFORE, lead.words.end)
            lead = lead.lead


def just_before(passage: Passage, words: Words) -> Iterator[Words]:
    """What stands just before these words: in their passage, and then in what introduces it."""
    yield words.before(_JUST_BEFORE)
    if passage.lead and words.start < _JUST_BEFORE:
        lead = passage.lead.words
        yield lead.at(lead.end - (_JUST_BEFORE - words.start), lead.end)
