"""Finds the work that is named together with a citation, just before it or just after.

If no list of names holds that work, the grammar alone shows that one is named: it is `UNKNOWN`.
"""

import re

from sayso.decorator.books import Catalog
from sayso.decorator.references.citations import Citation
from sayso.decorator.references.other_works import PUBLISHERS
from sayso.decorator.references.reference import Work
from sayso.decorator.references.scanning import before, closely_before, ending, words
from sayso.decorator.references.wording import (
    ARTICLE,
    CITING,
    CONTRAST,
    DESCRIBED,
    DOCUMENT,
    FUNCTION_WORDS,
    REPORTING_VERB,
    SET_OFF_TITLE,
    is_proper,
    is_shouted,
    word_before,
)

_FARTHEST = 200
_RUN_ON_TITLE = (
    r"(?:,|\s?[-–—:])?\s(?-i:[A-Z])[\w'-]*+(?:,?\s[\w'-]++){0,6}|\s\((?:[^.;\n]|\.\d){1,120}\)"
)
_LEADS_INTO = words(r"(?:®|'s)?[)\]]?\s?[,:–—-]?\s?[(\[]?(?:(?:code|standards?|at)\s)?")
_OF_WORK = words(rf",?\sof\s(?:(?:part|division|volume)\s\w{{1,3}}\sof\s)?{DESCRIBED}")
_TITLE_OF_WORK = words(rf"(?:{SET_OFF_TITLE},|(?:{_RUN_ON_TITLE}),?)\sof\s{DESCRIBED}")
_IN_WORK = words(
    rf"(?:{SET_OFF_TITLE},|,(?:\sall|\sboth)?|\s(?:is|are)(?:\spart|\sfound)?)?"
    r"(?:\s(?:as\s)?(?:adopted|contained|found|set\sforth|codified|published|written))?"
    rf"\s(?:of|in|from|under|per)\s{DESCRIBED}"
)
_BESIDE_WORK = words(r"(?:,\s[\d.]{1,12}){0,3}\s?[,–—-]?\s?[(\[]?")
_CLOSES = words(r"\s?(?:[,.;:)\]\n]|$)")
_COMPARES_OR_REFERS = r"\b(?:like|as|same|similar|also|refers|references|defers|points)\b"
_ONE_CLAUSE = rf"\)?(?=\s[a-z])(?:(?!{CONTRAST}|{_COMPARES_OR_REFERS})[^.;:\n]|\.\d){{0,150}}?"
_SOURCE_OF_SENTENCE = words(rf"{_ONE_CLAUSE}\s(?:according|added)\sto\s{DESCRIBED}")
_CODE_OF_SENTENCE = words(rf"{_ONE_CLAUSE}\s(?:\(|(?:under|in|per)\s{DESCRIBED})")

UNKNOWN = Work(0, 0, "other")
"""Something is named, such as "the lease" or "Denver", and it is not one of ours."""

_DOCUMENT_BEFORE = ending(
    rf"\b(?=\w)(?:{DOCUMENT}|article\s\w+|ord\.|res\.|stat\.|ann\.|rules?|(?-i:Laws?)|"
    rf"criteria|standards|\w++\.?\sstandard|[a-z]+book|eurocode|{PUBLISHERS}|ada|[ci][efmpr]c)"
    r"(?:'s|(?:\s(?:no\.|of|(?-i:[A-Z/]+)))?\s#?\d[\w-]*)?,?\s\(?"
)
_DIGIT = re.compile(r"\d")
_TITLE_BEFORE = re.compile(r"[\w,]\s(?:[A-Z][a-z]+\s)?(?:Plan|Element|Program|Rules|Policy),?\s\Z")
_ORDINARY = words(
    r"\w+(?:ed|ly|(?<!zon)(?<!plumb)(?<!plann)(?<!eer)ing)|new|former|old|relevant|key|main|"
    r"same|today|again|first|next|exception|footnote|detail|typ"
)
"""Words that have a capital before a citation without being a name."""
_DEFINITE = ending(r"(?:\b(?:the|this|that|its|their|our|your|see|per)|'s)\s(?:[\w-]+\s){0,3}")
_CITING = ending(rf"(?:{CITING}|\()(?:the\s)?(?:\w+\s)?")
_MID_SENTENCE = re.compile(r"(?:\b[a-z]+,?\s|\()(?:[A-Z][a-z]+\s){0,2}\Z")
_IS_SUBJECT = words(rf"\s(?:{REPORTING_VERB}|(?:is|are|was|were|ha[sd]|have|(?-i:[a-z]{{3,}}s))\b)")
_PART_OF_A_BUILDING = (
    r"(?:\w+\s){0,2}(?:room|space|area|floor|story|building|door|stair|ramp|wall|suite|unit|"
    r"corridor|hall|lobby|garage|roof|mezzanine)s?(?=[,.;:)]|\s(?:is|are|was|were|comes)\b|$)"
)
_OWNER_AFTER = words(
    rf"\shereof\b|,\s(?:article\s[\dIVX]+|(?:laws|acts)\sof)\b"
    rf"|,?\sof\s(?={ARTICLE}|(?-i:[A-Z]))(?!{DESCRIBED}"
    rf"(?:(?:code|chapter|section|book|edition|which|course|kind|sort|type)\b|{_PART_OF_A_BUILDING}))"
    rf"|(?:{SET_OFF_TITLE},)?\s(?:of|in|on)\s(?:[\w'-]+\s){{0,3}}{DOCUMENT}\b"
)


def named_before(text: str, citation: Citation, work: Work | None, catalog: Catalog) -> Work | None:
    """`work` is the nearest one that comes earlier."""
    if work and _LEADS_INTO.fullmatch(text, work.end, citation.start):
        return work
    return UNKNOWN if _follows_an_unknown_work(text, citation, catalog) else None


def named_after(
    text: str, citation: Citation, work: Work | None, following: Citation | None, *, has_one: bool
) -> Work | None:
    """`work` and `following` are the next work and the next citation in the text.

    `has_one` says that a work is named just before the citation. Then only "of the ..." or an
    edition's year can overrule it.
    """
    if work and _follows(text, citation, work, following, has_one):
        return work
    return UNKNOWN if not has_one and _OWNER_AFTER.match(text, citation.end) else None


def _follows(
    text: str, citation: Citation, work: Work, following: Citation | None, has_one: bool
) -> bool:
    if work.start - citation.end > _FARTHEST:
        return False
    gap = text[citation.end : work.start]
    if _OF_WORK.fullmatch(gap):
        return True
    if following and following.has_keyword and following.start < work.start:
        return False
    is_only_an_edition = work.name is None and work.year is not None and work.family == "ours"
    if has_one and not is_only_an_edition:
        return False
    if _TITLE_OF_WORK.fullmatch(gap):
        return True
    if (
        following
        and following.start >= work.end
        and _LEADS_INTO.fullmatch(text, work.end, following.start)
    ):
        return False  # In "Section 903.2, CFC 907.2" the name goes with the second number.
    if _BESIDE_WORK.fullmatch(gap):
        return gap == " " or bool(_CLOSES.match(text, work.end))
    return bool(_IN_WORK.fullmatch(gap)) or _closes_the_sentence(text, gap, work)


def _closes_the_sentence(text: str, gap: str, work: Work) -> bool:
    """As "under the Fire Code." does. "Per NFPA 13." only says what the section calls for."""
    return bool(_CLOSES.match(text, work.end)) and bool(
        _SOURCE_OF_SENTENCE.fullmatch(gap)
        or (work.family != "other" and _CODE_OF_SENTENCE.fullmatch(gap))
    )


def _follows_an_unknown_work(text: str, citation: Citation, catalog: Catalog) -> bool:
    word = word_before(text, citation.start)
    if word.lower() in FUNCTION_WORDS:
        return False
    return _is_a_name(word, text, citation, catalog) or _follows_a_document(text, citation.start)


def _is_a_name(written: str, text: str, citation: Citation, catalog: Catalog) -> bool:
    """As in "Denver Section 1013.4" and "PER TAS 703.2", but not "Occupant Load Table 1004.5"."""
    word, start = written.removesuffix("'s"), citation.start - len(written) - 1
    if len(word) < 2 or not (word.isalpha() and is_proper(word)) or _ORDINARY.fullmatch(word):
        return False
    if text[citation.start - 1] == "\n" or ":" in text[citation.start : citation.items[0].start]:
        return False  # The word ends a heading, or begins a label.
    return _stands_as_a_name(word, text, start, citation) and not any(
        word.lower() in index.book.title.lower().split()
        or index.is_about(citation.items[0].number, word)
        for index in catalog.books
    )


def _stands_as_a_name(word: str, text: str, start: int, citation: Citation) -> bool:
    if before(_CITING, text, start):
        return True
    if is_shouted(text, citation.start):
        return False
    # A sentence's first word has a capital anyway, but it is no verb if another one follows.
    return bool(
        word.isupper()
        or before(_MID_SENTENCE, text, start)
        or _IS_SUBJECT.match(text, citation.end)
    )


def _follows_a_document(text: str, at: int) -> bool:
    """A name has two words at most, and a number such as "No. 12" adds two."""
    if not text[max(0, at - 2) : at].removesuffix("(")[-1:].isspace():
        return False
    spaces = 4 if closely_before(_DIGIT, text, at, spaces=1) else 2
    document = closely_before(_DOCUMENT_BEFORE, text, at, spaces)
    if not document:
        return bool(closely_before(_TITLE_BEFORE, text, at, spaces=3))
    # In "Provide a soils report (Section 1803.2)", the section only asks for the document.
    is_asked_for = document[0].islower() and text.endswith((", ", "("), 0, at)
    return not is_asked_for or bool(before(_DEFINITE, text, document.start()))
