"""Spots citations that name no other work, yet whose number or idiom rules out a code book."""

import re

from sayso.decorator.books import BookIndex
from sayso.decorator.references import citations
from sayso.decorator.references.attribution import Attribution
from sayso.decorator.references.scanning import REACH, before, closely_before, ending, words
from sayso.decorator.references.wording import JOINER, UNIT_AFTER, is_about_tax

_FOREIGN_NUMBERING = re.compile(r"\.0\d|\.\d{3}|\d{5}|^0")
_THREE_DIGITS = re.compile(r"\d{3}")
_STATUTE_AFTER = words(
    r"\s(?:bankruptcy|filing|reorganization|trustee|protection|exchange|housing|vouchers?|"
    r"deduction|consultation|certification|tariffs?)"
)
_STATUTE_BEFORE = ending(r"\b(?:fil(?:e|ed|es|ing)(?:\sfor|\sunder)?|bankruptcy\sunder)\s")
_FEDERAL_PROGRAM = words(
    r"(?:106|40[1-4]|50[48])\s(?:permit|review|compliance|plan|process)s?\b(?!\sthe)"
)
_CHAPTER_CAPTION = re.compile(
    r"[.:]?\s(?:[-–—]\s)?(?:[A-Z][\w'-]*+[\s.]?|and\s|of\s){1,8}$", re.MULTILINE
)
_SECTION_CAPTION = re.compile(r"\.\s(?!\w+ed\b)[A-Z]\w*(?:\s\w+){0,3}\.")
_PREFIXED_BEFORE = ending(
    rf"\b11B(?:-(?P<main>\d{{3}})(?:[\d.]*+{JOINER}){{1,6}}|,?\s(?:sections?\s|sec\.\s|§\s?))"
)
_STATUTE_TAIL = re.compile(r"\([a-z]\)")
_SUPERSEDED = ending(r"\b(?:former(?:ly)?|old|previously|used\sto\sbe)\s")
_OTHER_SENSE = ending(r"\b(?:cross|wall|I|we)[\s-]")
_HAS_CHAPTERS = words(
    r"\b(?:reports?|stud(?:y|ies)|manuals?|handbooks?|guides?|guidelines|textbooks?|EIR|"
    r"(?:general|specific|master|area|action|community|comprehensive|management)\splan|"
    r"(?-i:[A-Z][a-z]+\s(?:Element|Program)))\b"
)
_TITLE_BEFORE = re.compile(r"(?:\w\s[A-Z][a-z]+\s[A-Z][a-z]+|\b(?:Division|Part)\s\w{1,3}),?\s\Z")


def rules_out(text: str, attribution: Attribution, item: citations.Item, book: BookIndex) -> bool:
    citation, number = attribution.citation, item.number
    if _FOREIGN_NUMBERING.search(number) and number not in book.sections:
        return True
    if not attribution.is_explicit and closely_before(_SUPERSEDED, text, citation.start, spaces=3):
        return True
    if citation.kind == "appendix":
        return not _is_the_books_appendix(text, attribution, item, book)
    if attribution.work is None and _is_retitled(text, citation, book):
        return True
    if citation.kind == "chapter":
        if not attribution.is_explicit and _is_another_documents_chapter(text, attribution, book):
            return True
    elif not _THREE_DIGITS.search(number):
        # Any report has a Table 1.1, but a few books do have a Section 1.1.
        return not book.nearest(number) or not (
            citation.kind == "section" or attribution.is_explicit
        )
    elif _has_lost_its_prefix(text, item):
        return True
    return number.isdigit() and not attribution.is_explicit and _is_an_idiom(text, citation, item)


def _is_an_idiom(text: str, citation: citations.Citation, item: citations.Item) -> bool:
    """Such as "a Section 404 permit", "filed for Chapter 11" or "the table 602 feet away"."""
    return bool(
        _STATUTE_TAIL.search(text, item.start, item.end)
        or _FEDERAL_PROGRAM.match(text, item.start)
        or _STATUTE_AFTER.match(text, item.end)
        or before(_STATUTE_BEFORE, text, citation.start)
        or is_about_tax(text, item.start)
        or before(_OTHER_SENSE, text, citation.start)
        or (text[citation.start].islower() and UNIT_AFTER.match(text, item.end))
    )


def _is_the_books_appendix(
    text: str, attribution: Attribution, item: citations.Item, book: BookIndex
) -> bool:
    """Every report has an Appendix C, so the book or the appendix's subject must be named."""
    if item.number not in book.chapters or not item.number.isalpha():
        return False
    around = text[max(0, item.start - 80) : item.end + 80]
    return attribution.work is not None or book.is_about(item.number, around)


def _is_another_documents_chapter(text: str, attribution: Attribution, book: BookIndex) -> bool:
    """Reports and plans have a Chapter 4 too, so after one the chapter's subject must be named."""
    citation, work = attribution.citation, attribution.work
    since = max(citation.start - 3 * REACH, 0)
    if work and work.end <= citation.start:
        since = max(since, work.end)
    document = _HAS_CHAPTERS.search(text, since, citation.start)
    if not document and not (work is None and before(_TITLE_BEFORE, text, citation.start)):
        return False
    around = text[max(document.end() if document else 0, citation.start - 80) : citation.end + 80]
    return all(
        item.number.isdigit() and not book.is_about(item.number, around) for item in citation.items
    )


def _has_lost_its_prefix(text: str, item: citations.Item) -> bool:
    """In "11B-208, 502" the 502 is probably 11B-502, where in "11B-404, 1010" it is not."""
    main = item.number.partition(".")[0]
    prefixed = len(main) == 3 and main.isdigit() and before(_PREFIXED_BEFORE, text, item.start)
    return bool(prefixed and (int(main) < 700 or prefixed["main"] in (None, main)))


def _is_retitled(text: str, citation: citations.Citation, book: BookIndex) -> bool:
    """As in "Sec. 903.2. Fees." or "Chapter 12. Historic Buildings", another document's heading."""
    number, _, end = citation.items[0]
    pattern = _CHAPTER_CAPTION if citation.kind == "chapter" else _SECTION_CAPTION
    caption = pattern.match(text, end) if citation.start == 0 else None
    if caption is None:
        return False
    sections = book.chapters[number].sections if number in book.chapters else ()
    numbers = [number, *(section.number for section in sections if "." not in section.number)]
    return not any(book.is_about(each, caption[0]) for each in numbers)
