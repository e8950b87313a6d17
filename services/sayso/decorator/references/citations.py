"""Reads citations as they are written, before anyone asks which book they are from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sayso.decorator.grammar.words import Words
from sayso.decorator.references.wording import has_unit

_KINDS = ("section", "table", "figure", "appendix", "chapter")
_MOST_TAILS = 4

_ENDS = r"(?! \w | \.\d | ,\d{3}(?![\d.]) )"  # The last is the comma of "1,200".
_SECTION = re.compile(
    r"""
    (?P<number>
      (?: \d\d?[A-Z] (?: \s?[-–]\s? | [\s.](?=\d{3}) )   # 11B-404, 11B 404
        | (?-i:[RNMGPE]) [\s-] (?=\d{3})                 # R-302, R 302
        | [A-Z]{1,2} )?                                  # R302, AJ102
      \d{1,5} (?:[A-Z](?![A-Z]))?                        # 1013, 701A
      (?:\.\d{1,4}){0,8} )
    (?: (?<=\d) (?-i:\.?[a-z]) (?![\w.]) )?              # 1013.4a
    """
    + _ENDS
    + r"(?: \( (?:\d\d?|[a-z]) \) ){0,3}",  # 1013.4(1)(a)
    re.VERBOSE | re.IGNORECASE,
)
_CHAPTER = re.compile(r"(?P<number> \d\d? (?:-?[A-Z])? )" + _ENDS, re.VERBOSE | re.IGNORECASE)
_APPENDIX = re.compile(r"(?P<number> [A-Z]{1,2} | [A-Z]?\d\d? )" + _ENDS, re.VERBOSE)
_BARE_NUMBER = re.compile(
    r"""
      (?: R- | [A-Z]{0,2} ) \d{3}   # 1013.4, R302.1
    | \d\d? [A-Za-z] \b             # 11B
    """,
    re.VERBOSE,
)
_LETTERED_CHAPTER = re.compile(r"\d\d?[A-Z]", re.IGNORECASE)
_AFTER_PREFIX = re.compile(r"(?<=^\d\d[A-Z])\s?[-–\s.]\s?(?=\d{3})")
_BESIDE_LETTER = re.compile(r"(?<=^[A-Z])[\s-]|(?<=\d)-(?=[A-Z]$)")
_LONG = re.compile(r"[^.]*?\d{3}")
_THREE_DIGITS = re.compile(r"\d{3}")


class Item(NamedTuple):
    number: str
    """As a table of contents would list it."""
    words: Words


class Citation(NamedTuple):
    """A keyword, if there is one, and the numbers that follow it."""

    kind: str
    has_keyword: bool
    words: Words
    """With any tail, such as "Exception 2"."""
    items: list[Item]


def find(text: Words) -> Iterator[Citation]:
    taken = 0
    for opening in text.find("<citation-keyword>", "<numbered>", "R - <number>"):
        if opening.start < taken:
            continue
        if opening.reads("<citation-keyword>"):
            citation = _read(opening)
        else:
            start = _start_of_bare_number(opening)
            citation = _read(start) if start else None
        if citation:
            taken = citation.items[-1].words.end
            yield citation


def is_long(number: str) -> bool:
    """As a code's `1013.4` is, and a report's `4.2` is not."""
    return bool(_LONG.match(number))


def has_three_digits(number: str) -> bool:
    return bool(_THREE_DIGITS.search(number))


def _start_of_bare_number(number: Words) -> Words | None:
    """An empty keyword, if the number could be a section and is no part of something longer."""
    letters = number.preceded_by("<letters>") if number.character_before.isalpha() else None
    if letters and len(letters.text) == 2:
        number = letters.through(number)  # "AJ102" is two tokens.
    start, previous = number.at(number.start, number.start), number.before(2).text.rjust(2)
    if previous[1].isalnum() and not _follows_a_code(number):
        return None
    if previous[1] in "$#€£." or (previous[0].isdigit() and previous[1] in ",:-"):
        return None
    if previous[1] == "-" and number.preceded_by("<letter> -"):
        return None  # The end of an id such as "A-501".
    is_short_section = number.text[1:2] == "." and _follows_a_code(number)  # "CBC 1.8.2"
    return start if is_short_section or _BARE_NUMBER.match(number.text) else None


def _follows_a_code(number: Words) -> bool:
    name = number.preceded_by("<letters>")
    return name is not None and name.text.lower().endswith(("bc", "rc", "code"))


def _read(keyword: Words) -> Citation | None:
    kind = _kind(keyword)
    shape = {"chapter": _CHAPTER, "appendix": _APPENDIX}.get(kind, _SECTION)
    if not (item := _item_after(keyword, shape)):
        return None
    is_plural = keyword.text.count("§") > 1 or any(
        word.text[-1] in "sS" for word in keyword.find("<letters>")
    )
    items = [item]
    while True:
        whole = _with_tails(keyword.through(items[-1].words))
        joiner = whole.followed_by("<joiner>")
        item = _item_after(joiner, shape) if joiner else None
        if not (joiner and item and _continues(items[-1], joiner, item, shape, is_plural)):
            break
        items.append(item)
    if items[-1].words.followed_by("- <word>") and "." not in items[-1].number:
        return None  # "Chapter 9-12" and "Table 1604-A" follow some other work's numbering.
    return Citation(kind, bool(keyword.text), whole, items)


def _kind(keyword: Words) -> str:
    """People also write "Chapter 11B-404" for a section, and "CBC 11B" for a chapter."""
    kind = next((kind for kind in _KINDS if keyword.starts_with(f"<{kind}>")), "section")
    number = match["number"] if (match := keyword.match_next(_SECTION)) else ""
    if kind == "chapter" and (is_long(number) or "." in number):
        return "section"
    return "chapter" if kind == "section" and _LETTERED_CHAPTER.fullmatch(number) else kind


def _item_after(words: Words, shape: re.Pattern[str]) -> Item | None:
    if not (match := words.match_next(shape)):
        return None
    number = _BESIDE_LETTER.sub("", _AFTER_PREFIX.sub("-", match["number"].upper()))
    return Item(number, words.at(*match.span()))


def _with_tails(words: Words) -> Words:
    """A remark in brackets is a tail too, unless it cites something itself."""
    for _ in range(_MOST_TAILS):
        tail = words.followed_by("<citation-tail>")
        if tail is None:
            tail = words.followed_by("<remark>")
            if tail is None or _cites(tail):
                break
        words = words.through(tail)
    return words


def _cites(remark: Words) -> bool:
    has_a_code = any(initials.text.endswith("C") for initials in remark.find("<initials>"))
    return has_a_code or has_three_digits(remark.text) or bool(remark.holds("code|ADA|NFPA"))


def _continues(
    last: Item, joiner: Words, item: Item, shape: re.Pattern[str], is_plural: bool
) -> bool:
    """Whether the next number is another of the list, and not a quantity that follows it."""
    number, ends_the_list = item.number, bool(item.words.followed_by("<after-a-list>"))
    if has_unit(item.words):
        return False
    if shape is _SECTION:
        if is_long(number) != is_long(last.number) or item.words.followed_by("edition"):
            return False
        if not number.isdigit() or (joiner.reads("/") and is_long(number)):
            return True
        if "." in last.number and not is_plural:
            return ends_the_list and not joiner.reads("to|<dash>")
    if joiner.reads("-") and not is_plural:
        return len(last.number) == len(number) == 4  # "Sec. 105-112" is one city ordinance.
    is_lettered = not number.isdigit() and not number.isalpha()
    is_promised = (is_plural and not joiner.reads(",")) or joiner.reads("/")
    return ends_the_list or is_lettered or is_promised
