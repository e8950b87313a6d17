"""Spots citations that name no other work, yet whose number or idiom rules out a code book."""

import re
from dataclasses import dataclass

from sayso.decorator.books import BookIndex
from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.words import Words
from sayso.decorator.references.attribution import Attribution
from sayso.decorator.references.citations import Item, has_three_digits
from sayso.decorator.references.wording import has_unit, is_about_tax

_MUNICIPAL_NUMBER = re.compile(
    r"""
      \.0\d | ^0   # Padded with a zero: 15.04
    | \.\d{3}      # Three digits after a dot: 17.20.130
    | \d{5}        # A state's statute: 65852
    """,
    re.VERBOSE,
)
_LETTERED_PART = re.compile(r"\([a-z]\)")
_LAST_PREFIXED_DIVISION = 700
"""From here on, a number after "11B-404," is as likely one of chapters 7 to 9."""
_LONGEST_LIST = 40
_NEAR = 80
"""A word within this many characters can tell what a citation is about."""


@dataclass
class Cited:
    """One number of a citation that is taken to be of this book."""

    item: Item
    attribution: Attribution
    book: BookIndex

    def __post_init__(self) -> None:
        self.number, self.citation = self.item.number, self.attribution.citation
        self.kind, self.words = self.citation.kind, self.citation.words
        self.is_section = self.kind not in ("chapter", "appendix")
        self.is_plain = self.number.isdigit() and not self.attribution.is_explicit
        """A whole number with no book beside it, as the idioms of the law have."""


CITATION_VETOES = Rules[Cited, object]()
"""Asked once, of the first number, and they hold for the whole list."""
NUMBER_VETOES = Rules[Cited, object]()


@NUMBER_VETOES.veto("foreign", "See Section 15.04.010.")
def municipal_numbering(cited: Cited) -> bool:
    """No model code numbers its sections so."""
    return bool(_MUNICIPAL_NUMBER.search(cited.number)) and cited.number not in cited.book.sections


@CITATION_VETOES.veto("foreign", "It was in former Section 1013.4.")
def superseded_number(cited: Cited) -> bool:
    """The number is that of an earlier edition."""
    return not cited.attribution.is_explicit and bool(cited.words.preceded_by("<superseded>"))


@NUMBER_VETOES.veto("foreign", "The borings are in Appendix C.")
def any_appendix(cited: Cited) -> bool:
    """Every report has an Appendix C, so the book or the appendix's subject must be named."""
    if cited.kind != "appendix":
        return False
    if cited.number not in cited.book.chapters or not cited.number.isalpha():
        return True
    words = cited.item.words
    around = words.before(_NEAR).through(words.after(_NEAR)).text
    return cited.attribution.work is None and not cited.book.is_about(cited.number, around)


@CITATION_VETOES.veto("foreign", "Sec. 903.2. Fees.")
def heading_with_another_title(cited: Cited) -> bool:
    """It opens its passage, and its caption shares no word with the book's."""
    if cited.attribution.work or cited.words.start > 0 or cited.kind == "appendix":
        return False
    number, words = cited.citation.items[0]
    caption = _chapter_caption(words) if cited.kind == "chapter" else _section_caption(words)
    if caption is None:
        return False
    sections = cited.book.chapters[number].sections if number in cited.book.chapters else ()
    numbers = [number, *(section.number for section in sections if "." not in section.number)]
    return not any(cited.book.is_about(each, caption.text) for each in numbers)


def _chapter_caption(number: Words) -> Words | None:
    caption = number.followed_by("[.|:|–] <caption-word>{1,8}")
    return caption if caption and caption.ends_line else None


def _section_caption(number: Words) -> Words | None:
    """Not in "Section 903.2. Amended.", which says what was done to it."""
    caption = number.followed_by(". <capital> <letters>{0,3} .")
    first = caption.holds("<capital>") if caption else None
    return caption if first and not first.text.endswith("ed") else None


@CITATION_VETOES.veto("foreign", "I read the traffic study. Chapter 10 is weak.")
def chapter_of_another_document(cited: Cited) -> bool:
    """Reports and plans have a Chapter 4 too, so after one the chapter's subject must be named."""
    words, work = cited.words, cited.attribution.work
    if cited.kind != "chapter" or cited.attribution.is_explicit:
        return False
    earlier = words.before(180)
    if work and earlier.start < work.end <= words.start:
        earlier = words.at(work.end, words.start)
    document = earlier.holds("<has-chapters>")
    if not document and (work or not words.preceded_by("<title-of-a-document> [,]")):
        return False
    around = words.at(max(document.end if document else 0, words.start - _NEAR), words.end + _NEAR)
    return all(
        number.isdigit() and not cited.book.is_about(number, around.text)
        for number, _ in cited.citation.items[:_LONGEST_LIST]
    )


@NUMBER_VETOES.veto("foreign", "See Section 2 and Table 4.")
def too_short_for_a_code(cited: Cited) -> bool:
    """Any report has a Table 1.1, but a few books do have a Section 1.1."""
    if not cited.is_section or has_three_digits(cited.number):
        return False
    is_vouched_for = cited.kind == "section" or cited.attribution.is_explicit
    return not (is_vouched_for and cited.book.nearest(cited.number))


@NUMBER_VETOES.veto("foreign", "See Sections 11B-404, 502.")
def lost_its_prefix(cited: Cited) -> bool:
    """In "11B-208, 502" the 502 is probably 11B-502, where in "11B-404, 1010" it is not."""
    main, words = cited.number.partition(".")[0], cited.item.words
    if not cited.is_section or len(main) != 3 or not main.isdigit():
        return False
    if words.preceded_by("<prefixing-chapter> [,] section(s)|sec.|§"):
        return True
    listed = words.preceded_by("<prefixing-chapter> - <listed-number>{1,6}")
    return bool(listed and (int(main) < _LAST_PREFIXED_DIVISION or f"-{main}" in listed.text))


@NUMBER_VETOES.veto("foreign", "The site needs a Section 404 permit.")
def idiom_of_the_law(cited: Cited) -> bool:
    """Such as "Section 501(c)", "Chapter 11 bankruptcy" or "filed for Chapter 11"."""
    number = cited.item.words
    program = number.at(number.start, number.start).followed_by("<federal-program>")
    return cited.is_plain and bool(
        _LETTERED_PART.search(number.text)
        or (program and not program.followed_by("the"))
        or number.followed_by("<statute-subject>")
        or cited.words.preceded_by("<filed-under>")
    )


@NUMBER_VETOES.veto("foreign", "Section 1004 lets you defer the tax.")
def sentence_about_tax(cited: Cited) -> bool:
    """The tax code's sections are whole numbers of the same size."""
    return cited.is_plain and is_about_tax(cited.item.words)


@NUMBER_VETOES.veto("foreign", "Move the table 602 feet away.")
def another_sense_of_the_keyword(cited: Cited) -> bool:
    """Such as "cross section 705" or "I figure 1004"."""
    is_measured = cited.words.starts_with("<lower-case>") and has_unit(cited.item.words)
    return cited.is_plain and bool(is_measured or cited.words.preceded_by("cross|wall|i|we [-]"))
