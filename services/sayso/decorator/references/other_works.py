"""Recognises the names of works that are not in the catalog, whose numbers must stay unlinked."""

import re
from collections.abc import Iterator

from sayso.decorator.grammar.words import Words
from sayso.decorator.references.wording import is_proper, word_before
from sayso.decorator.references.work import Work

_DESIGNATION = re.compile(
    r"""
    [/-]? [A-Z]{0,2} \s?       # ASTM E84
    \d{1,4} (?:\.\d)? [A-Z]?   # ASHRAE 90.1, NFPA 13R
    (?:-\d{2,4})?              # The edition: ASCE 7-16
    (?!\w|\.\d)
    """,
    re.VERBOSE,
)
_CODE_INITIALS = re.compile(
    r"""
      [A-Z]{1,4} [BFMRP] C     # A place's Building, Fire, Mechanical, Residential or Plumbing Code
    | [A-Z]{2,4} EC C?         # Its Electrical, Energy or Energy Conservation Code
    """,
    re.VERBOSE,
)
_LONGEST_NAME = 6
"""Words before the noun."""


def find(text: Words) -> Iterator[Work]:
    for standard in _standards_and_laws(text):
        if not standard.followed_by("<described-by-a-standard>"):
            yield Work(standard, "other")
    for initials in text.find("<code-initials>", "<initials>"):
        if _is_a_code(initials):
            volume = initials.followed_by("- <letter>")  # As in "FBC-R".
            yield Work(initials.through(volume or initials), "code")
    for edition in text.find("<other-edition>"):
        if not edition.followed_by("of"):
            yield Work(edition, "code")
    for noun in filter(_ends_a_name, text.find("<work-noun>")):
        yield Work(_whole_name(noun), "code" if noun.starts_with("code(s)") else "other")


def _standards_and_laws(text: Words) -> Iterator[Words]:
    yield from text.find("<law>")
    for publisher in text.find("<publisher>|icc", "<publisher>|icc / <capitals>"):
        if publisher.text.isupper():
            if designation := publisher.match_next(_DESIGNATION):
                yield text.at(publisher.start, designation.end())
            elif not publisher.starts_with("icc"):  # Alone, it is who publishes our books.
                yield publisher


def _is_a_code(initials: Words) -> bool:
    if _CODE_INITIALS.fullmatch(initials.text):
        return not initials.reads("<not-a-code>")
    return initials.reads("<code-initials>")


def _ends_a_name(noun: Words) -> bool:
    """As "Code" does in "the Seattle Fire Code", and not in "the Zip Code" or "Code Analysis"."""
    if noun.followed_by("[-] <described-by-a-work>"):
        return False
    if noun.reads("<private-work>"):
        is_a_noun = noun.followed_by("<after-a-private-work>")
        return bool(is_a_noun) and not noun.followed_by("drawings|plans")
    has_capital, previous = noun.text[0].isupper(), word_before(noun)
    if noun.reads("<code-of>"):
        return has_capital
    if previous is None:
        clipped = noun.preceded_by("<title-case> .")  # As in "Gov. Code".
        is_clipped = clipped is not None and len(clipped.text) <= 5 and clipped.text != "Bldg."
        return is_clipped and noun.reads("Code")
    if noun.reads("amendments"):
        is_a_place = is_proper(previous) and previous.text.istitle()
        return is_a_place and not previous.reads("<ordinary-amendments>")
    if noun.reads("code|ordinance") and previous.reads("<code-subject>"):
        return True
    is_titled = (
        has_capital and _is_of_a_name(previous) and not previous.reads("<other-kind-of-code>")
    )
    return is_titled and (noun.reads("act") or not noun.is_in_all_caps)


def _is_of_a_name(word: Words) -> bool:
    """An id is not, as in "Sheet G0.1 Energy Code Notes"."""
    return is_proper(word) and not word.holds("<numbered>")


def _whole_name(noun: Words) -> Words:
    name = noun
    for _ in range(_LONGEST_NAME):
        word = name.preceded_by("<first-half>")
        if word is None:
            word = word_before(name)
            if word is None or not (_is_of_a_name(word) or word.reads("<code-subject> ['s]")):
                break
        name = word.through(name)
    return name
