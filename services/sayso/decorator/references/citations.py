"""Reads citations as they are written, before anyone asks which book they are from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sayso.decorator.references.scanning import mentions, near_numbers, words
from sayso.decorator.references.wording import JOINER, UNIT_AFTER

_KEYWORDS = {
    "section": r"(?:sub-?)?sec(?:-\n)?tions?(?:\(s\))?|sec(?:t|s|ts)?\b\.?|§§?|paragraphs?|para\.",
    "table": r"tables?|tbls?\b\.?",
    "figure": r"figures?|figs?\b\.?",
    "appendix": r"appendix(?:\schapters?)?|appendices|app\.",
    "chapter": r"chap(?:-\n)?ters?|ch(?:ap|apt|pt|s)?\b\.?",
}
_KEYWORD = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KEYWORDS.items())
_OPENING = words(
    # The first line is only for speed: it skips most places at once.
    r"(?-i:(?=[\d§A-Zacfpst])(?![a-z](?<=[a-z]{2}))(?=[\d§A-Z]|ap|ch|fi|par|se|su|ta|tb))(?:"
    rf"(?:\b|(?=§))(?:{_KEYWORD})(?:\s(?:nos?\.|numbers?))?:?\s?(?:[#§]\s?)?"
    r"|(?:(?<![\w$#€£.])(?<!\d[,:-])|(?<=(?-i:[BR]C)))(?=(?-i:R-|[A-Z]{0,2})\d{3}|\d\d?[A-Z]\b)"
    r"|(?:(?<=[BR]C\s)|(?<=code\s))(?=\d\.\d))"
)
_MAY_CITE = re.compile(r"[0-9]|pp(?:endi|\.)|PP")
_LONGEST_OPENING = len("sub-sections(s) numbers: # R-")
_LETTERED = ("ppend", "pp.")
"""An appendix is the only thing that is cited without a digit."""
_END = r"(?!\w|\.\d|,\d{3}(?![\d.]))"
_SECTION = words(
    r"(?P<number>(?:\d{1,2}[A-Z](?:\s?[-–]\s?|[\s.](?=\d{3}))|(?-i:[RNMGPE])[\s-](?=\d{3})|[A-Z]{1,2})?"
    r"\d{1,5}(?:[A-Z](?![A-Z]))?(?:\.\d{1,4}){0,8})(?:(?<=\d)(?-i:\.?[a-z])(?![\w.]))?"
    rf"{_END}(?:\((?:\d{{1,2}}|[a-z])\)){{0,3}}"
)
_CHAPTER = words(rf"(?P<number>\d{{1,2}}(?:-?[A-Z])?){_END}")
_APPENDIX = re.compile(rf"(?P<number>[A-Z]{{1,2}}|[A-Z]?\d\d?){_END}")
_NUMBERS = {"chapter": _CHAPTER, "appendix": _APPENDIX}
_SUBITEM = r"\(?(?:\d{1,2}(?:\.\d{1,2})?|[a-z])\)?(?![\w.]\w|\w)"
_TAIL = words(
    rf"(?:,?\s(?:exceptions?|exc?\.?|items?|(?:foot)?notes?|conditions?)\s?(?:no\.\s?|#)?{_SUBITEM}"
    rf"(?:{JOINER}{_SUBITEM}){{0,5}}|,?\sexception\b|,?\set\.?\sseq\.?|,?\sinclusive"
    r"|\s\[(?-i:[A-Z]{1,2})\]"
    r"|\s\(\d{4}(?:\sed(?:ition|\.))?\)|,?\s[\"“][^\"”]{1,120}[\"”]"
    r"|\s?\((?![^()]{0,120}(?:\d{3}|\b(?-i:[A-Z]{2,5}C|ADA|NFPA)\b|\bcode\b))[^()]{1,120}\)){0,4}"
)
_PLURAL = words(r"s\b|§§")
_LETTERED_CHAPTER = re.compile(r"\d\d?[A-Z]")
_PREFIX_GAP = re.compile(r"(?<=^\d\d[A-Z])\s?[-–\s.]\s?(?=\d{3})")
_LETTER_GAP = re.compile(r"(?<=^[A-Z])[\s-]|(?<=\d)-(?=[A-Z]$)")
_LONG = re.compile(r"[^.]*?\d{3}")
_JOINER = words(JOINER)
_HYPHENATED = re.compile(r"-\w")
_LIST_ENDS = words(
    r"\s?(?:[,.;:)\]&]|$)|\s(?:of|and|or|in|for|through|to|are|apply|both|also|sections?)\b"
)


class Item(NamedTuple):
    number: str
    """As a table of contents would list it."""
    start: int
    end: int


class Citation(NamedTuple):
    """A keyword, if there is one, and the numbers that follow it."""

    kind: str
    has_keyword: bool
    start: int
    end: int
    """Past any tail, such as "Exception 2"."""
    items: list[Item]


def find(text: str) -> Iterator[Citation]:
    spans = [(0, len(text))] if mentions(text, _LETTERED) else near_numbers(text, _LONGEST_OPENING)
    if not spans or not _MAY_CITE.search(text):
        return
    cursor = 0
    for span in spans:
        for opening in _OPENING.finditer(text, *span):
            if opening.start() >= cursor and (citation := _read(opening)):
                cursor = citation.items[-1].end
                yield citation


def _read(opening: re.Match[str]) -> Citation | None:
    text, kind = opening.string, opening.lastgroup or "section"
    pattern = _NUMBERS.get(kind, _SECTION)
    # People also write "Chapter 11B-404" for a section, and "CBC 11B" for a chapter.
    section = _SECTION.match(text, opening.end())
    if kind == "chapter" and section and (is_long(section["number"]) or "." in section["number"]):
        kind, pattern = "section", _SECTION
    elif kind == "section" and section and _LETTERED_CHAPTER.fullmatch(section["number"]):
        kind, pattern = "chapter", _CHAPTER
    match = section if pattern is _SECTION else pattern.match(text, opening.end())
    if not match:
        return None
    is_plural = bool(_PLURAL.search(opening[0]))
    items = [_item(match)]
    while True:
        end = tail.end() if (tail := _TAIL.match(text, items[-1].end)) else items[-1].end
        joiner = _JOINER.match(text, end)
        match = pattern.match(text, joiner.end()) if joiner else None
        if not (joiner and match and _continues(items[-1], joiner[0], match, is_plural)):
            break
        items.append(_item(match))
    if _HYPHENATED.match(text, items[-1].end) and "." not in items[-1].number:
        return None  # "Chapter 9-12" and "Table 1604-A" follow some other work's numbering.
    return Citation(kind, bool(opening[0]), opening.start(), end, items)


def _item(match: re.Match[str]) -> Item:
    number = match["number"].upper()
    if not number.replace(".", "").isdigit():
        number = _LETTER_GAP.sub("", _PREFIX_GAP.sub("-", number))
    return Item(number, *match.span())


def _continues(last: Item, joiner: str, match: re.Match[str], is_plural: bool) -> bool:
    """Whether the next number is another of the list, and not a quantity that follows it."""
    text, number = match.string, match["number"]
    if UNIT_AFTER.match(text, match.end()):
        return False
    if match.re is _SECTION:
        if is_long(number) != is_long(last.number):
            return False
        if not number.isdigit():
            return True
        if text[match.end() : match.end() + 8].lower() == " edition":
            return False
        if "." in last.number and not is_plural:
            return joiner.strip() not in ("to", "-", "–", "—") and bool(
                _LIST_ENDS.match(text, match.end())
            )
    if joiner == "-" and not is_plural:
        return len(last.number) == len(number) == 4  # "Sec. 105-112" is one city ordinance.
    return (
        bool(_LIST_ENDS.match(text, match.end()))
        or (is_plural and joiner != ", ")
        or (not number.isdigit() and not number.isalpha())
    )


def is_long(number: str) -> bool:
    return bool(_LONG.match(number))
