"""Tells a section number that has no keyword from a measurement, a price or a room number."""

import re

from sayso.decorator.books import BookIndex, series
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import starts_with_title
from sayso.decorator.references.citations import Citation, Item
from sayso.decorator.references.scanning import before, ending, words
from sayso.decorator.references.wording import CITING, REPORTING_VERB, UNIT, sentence_around

_UNIT = words(rf"{UNIT}|\s?[x×*=]\s?\d")
_VALUE_BEFORE = ending(
    r"(?:\b(?=\w)(?:rooms?|rm\.?|suites?|units?|doors?|windows?|sheets?|keynotes?|notes?|lots?|permit|"
    r"version|v|build|model|no\.|number|elev(?:ation)?\.?|el\.?|ffe?|sta(?:tion)?\.?|area|total|"
    r"approx\.?|approximately|about|account|invoice|ip|address|ext\.?|apn|"
    r"benchmark|(?:cost|account|error)\scode)(?:\sis|\sof|:)?|[=≈~<>±$])\s?\(?"
)
_CITING = ending(rf"{CITING}|\b(?:code:?|(?:relevant|applicable|governing)\s\w+\sis)\s|\bT\.\s")
_CITED = words(rf"\s{REPORTING_VERB}|,?\s\(?(?:exception|item)\b")
_MEASURING = ending(r"\b(?:is|are|was|were|be|at|of|to|from|reads?|equals?|gives|load:?)\s")
_CITES = re.compile(r"(?i:\bsections?\s\w*\d)|§|\b[A-Z][BR]C\b")
_REMARK_ENDS = ending(r"(?:[a-z]{4}\.|[\")])\s")
_LINE_END = re.compile(r"\.?$", re.MULTILINE)
_LINE_START = ending(r"(?:^|\n)(?:\[\w{1,3}\]\s)?")
_CAPTION = re.compile(r"\.?\s[A-Z][A-Za-z]{2}|:\s|\s[-–—]\s[A-Za-z]")
_CITATION_COLUMN = words(
    r"\b(?:sections?|code|ref(?:erence)?s?|citations?|provisions?|rule|[A-Z]{1,2}[BR]C)\b|§"
)


def is_cited(passage: Passage, citation: Citation, book: BookIndex, is_explicit: bool) -> bool:
    """The more a number looks like an ordinary one, the more its surroundings must vouch for it."""
    text, first, end = passage.text, citation.items[0], citation.items[-1].end
    if _is_a_quantity(text, first):
        return False
    if citation.kind == "chapter":
        return is_explicit and first.number in book.chapters
    is_dotted, mark = "." in first.number, series(first.number)
    is_listed = first.number in book.sections
    if is_explicit:
        return bool(is_dotted or mark) or (is_listed and not text.endswith(", ", 0, first.start))
    if before(_VALUE_BEFORE, text, first.start) or first.number.find(".") == 1:
        return is_listed and first.number.count(".") > 1 and text.endswith("(", 0, first.start)
    if _is_distinctive(first.number, book):
        return True
    if passage.header and _CITATION_COLUMN.search(passage.header.text[:60]) and first.start == 0:
        return True
    if is_listed and starts_with_title(text, first.end, book.sections[first.number][1].title):
        return True
    if not (is_dotted or mark) or not book.nearest(first.number):
        return False
    if before(_CITING, text, first.start) or _CITED.match(text, end):
        return True
    return is_listed and (_is_set_apart(text, citation) or _is_in_company(text, citation, book))


def _is_a_quantity(text: str, item: Item) -> bool:
    """A `"` after the number is inches, unless it closes a quotation."""
    is_quoted = text.startswith('"', item.end) and '"' in text[max(0, item.start - 20) : item.start]
    return not is_quoted and bool(_UNIT.match(text, item.end))


def _is_distinctive(number: str, book: BookIndex) -> bool:
    """No measurement is written `11B-404`, `R302.1` or `903.3.1`."""
    mark, is_listed = series(number), number in book.sections
    if number.count(".") > 1:
        return bool(is_listed or mark or _has_listed_parent(number, book))
    return "-" in mark or ("." in number and is_listed and not number.replace(".", "").isdigit())


def _is_set_apart(text: str, citation: Citation) -> bool:
    """In brackets, at the head of a line, or tacked on after a remark."""
    start, end = citation.start, citation.end
    return bool(
        (text.endswith(("(", "["), 0, start) and text.startswith((")", "]"), end))
        or (before(_LINE_START, text, start) and _CAPTION.match(text, citation.items[-1].end))
        or (before(_REMARK_ENDS, text, start) and _LINE_END.match(text, end))
    )


def _is_in_company(text: str, citation: Citation, book: BookIndex) -> bool:
    """Whether it is listed with other sections, near a citation, or beside its own subject."""
    number, start, end = citation.items[0]
    if sum("." in item.number and item.number in book.sections for item in citation.items) > 1:
        return True
    if before(_MEASURING, text, start):
        return False
    last_word = text[max(0, start - 25) : start].rstrip().rpartition(" ")[2]
    return bool(
        text.endswith((" in ", " with "), 0, start)
        or _CITES.search(text, *sentence_around(text, start))
        or book.is_about(number, last_word or text[end : end + 25])
    )


def _has_listed_parent(number: str, book: BookIndex) -> bool:
    nearest = book.nearest(number)
    return nearest is not None and "." in nearest[1].number
