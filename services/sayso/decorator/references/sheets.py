"""Sheets by id: "Sheets A2.1 to A2.3", the detail "5/A-501", or a bare "M-1"."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import PlanIndex, sheet_key, starts_with_title
from sayso.decorator.references import look_alikes
from sayso.decorator.references.reference import Outcome, Reference, Scope
from sayso.decorator.references.scanning import (
    before,
    closely_before,
    ending,
    mentions,
    near_numbers,
    words,
)
from sayso.decorator.references.wording import (
    DOCUMENT,
    FUNCTION_WORDS,
    JOINER,
    UNIT_AFTER,
    vocabulary,
    word_before,
)

_ORDINARY_WORD = r"(?:[A-Z]?[a-z]{3,}+|a|an|as|at|be|by|in|is|it|of|on|or|to)(?![.-]?\d|\w)"
_GLUED_KEYWORD = r"(?i:sht|dwg)\."
_TOKEN = re.compile(
    rf"(?<![\w$])(?=\w)(?:(?<!\w\.)|(?<={_GLUED_KEYWORD}))(?!{_ORDINARY_WORD}|{_GLUED_KEYWORD})"
    r"[A-Za-z0-9]++(?:[._-][A-Za-z0-9]++){0,6}+(?!\w)"
)
_SPACED_NUMBER = re.compile(r"(?:\s?[-–]\s?|\s)\d[A-Za-z0-9]*+(?:\.[A-Za-z0-9]++){0,3}")
_LONGEST_PREFIX = len("ABC - ")
_ID_SHAPE = re.compile(r"[A-Za-z]{1,4}[.-]?\d{1,4}(?:[.-]\d{1,3}){0,2}[A-Za-z]?")
_KEYWORD = ending(
    r"\b(?=[sdp])(?P<word>sheets?|sheet\(s\)|shts?\.?|sh\.|drawings?|dwgs?\.?|pages?)"
    r"(?:\s(?:nos?\.?|numbers?))?:?\s?[#\"“']?"
)
_OTHER_SHEETS = vocabulary(
    "data cut calc calculation spec fact tear balance work info information shop map"
)
_OTHER_SET = (
    r"(?:(?:standard|std\.?)\s(?:plan|drawing|dwg\.?|detail)s?"
    r"|(?:record|as-built|shop|original|archived?|old|19\d\d|20[01]\d)\s(?:permit\s)?"
    r"(?:drawing|plan|set)s?"
    r"|(?:previous(?:ly\sapproved)?|prior|earlier|original)\s(?:permit\s|plan\s)?(?:set|permit|plans))"
)
_OTHER_SET_BEFORE = ending(rf"(?=[12aeoprs])\b{_OTHER_SET}(?:,?\s\(?sheets?|\sno\.)?\s")
_DETAIL = ending(
    r"(?<![\w./-])(?:(?P<word>details?|section|elevation|dtl\.?|det\.)\s)?(?P<mark>[A-Z]?\d{1,2}[A-Z]?|[A-Z])\s?/\s?"
)
_BETWEEN = words(rf"(?:\s\([^()]{{1,50}}\))?[\"”']?(?:{JOINER}|\s?(?:→|->)\s?)[\"“']?")
_ELSEWHERE = words(
    rf"\s(?:of|in|from)\s(?:[\w'-]+\s){{0,3}}(?:{DOCUMENT}|{_OTHER_SET})\b"
    r"|\s(?:of|in|from)\s(?:the\s|an?\s)?(?:another|other|different|neighbou?r\S*|adjacent)\s"
)
_HYPHEN = re.compile("-")
_LETTER = re.compile(r"[A-Za-z]")
_DIGIT = re.compile(r"[0-9]")


class _Id(NamedTuple):
    start: int
    end: int
    is_listed: bool


def find(passages: Sequence[Passage], scope: Scope) -> Iterator[Reference]:
    lettered = scope.plan.lettered_ids if scope.plan else []
    for passage in passages:
        text = passage.text
        if mentions(text.replace("-", ""), lettered):
            tokens = list(_TOKEN.finditer(text))
        elif (spans := near_numbers(text, _LONGEST_PREFIX)) and _DIGIT.search(text):
            tokens = [token for span in spans for token in _TOKEN.finditer(text, *span)]
        else:
            continue
        for group in _lists(text, _ids(text, tokens, scope.plan)):
            yield from _references(passage, group, scope)


def _ids(text: str, tokens: list[re.Match[str]], plan: PlanIndex | None) -> Iterator[_Id]:
    """Whatever is in the index, or is shaped like a sheet id."""
    listed = plan.sheets if plan else {}
    cursor = 0
    for token in tokens:
        name, (start, end) = token[0], token.span()
        if start < cursor:
            continue
        if name.isalpha():
            spaced = _SPACED_NUMBER.match(text, end) if len(name) < 4 and name.isupper() else None
            if spaced and sheet_key(name + spaced[0]) in listed and before(_KEYWORD, text, start):
                cursor = spaced.end()
                yield _Id(start, cursor, True)
            elif name.upper() in listed:
                yield _Id(start, end, True)
        elif sheet_key(name) in listed:
            yield _Id(start, end, True)
        elif "-" in name and (ends := _range(name, listed)):
            yield _Id(start, start + len(ends[0]), sheet_key(ends[0]) in listed)
            yield _Id(end - len(ends[1]), end, sheet_key(ends[1]) in listed)
        elif _ID_SHAPE.fullmatch(name):
            yield _Id(start, end, False)


def _range(name: str, listed: Container[str]) -> tuple[str, str] | None:
    """`A2.1-A2.3` is two ids, though an id can hold hyphens too."""
    for hyphen in _HYPHEN.finditer(name):
        ends = name[: hyphen.start()], name[hyphen.end() :]
        if all(_ID_SHAPE.fullmatch(end) or sheet_key(end) in listed for end in ends):
            return ends
    return None


def _lists(text: str, ids: Iterator[_Id]) -> Iterator[list[_Id]]:
    """What stands before or after a list speaks for all of it: "Groups S-1 and S-2"."""
    group: list[_Id] = []
    for found in ids:
        if group and not _BETWEEN.fullmatch(text, group[-1].end, found.start):
            yield group
            group = []
        group.append(found)
    if group:
        yield group


def _references(passage: Passage, group: list[_Id], scope: Scope) -> Iterator[Reference]:
    text, start, end = passage.text, group[0].start, group[-1].end
    keyword = closely_before(_KEYWORD, text, start, spaces=2)
    detail = before(_DETAIL, text, start) if "/" in text[max(0, start - 2) : start] else None
    is_cited = bool(keyword or (detail and detail["word"]))
    if not is_cited and not any(found.is_listed for found in group):
        return
    if (
        _ELSEWHERE.match(text, end)
        or closely_before(_OTHER_SET_BEFORE, text, start, spaces=5)
        or (keyword and word_before(text, keyword.start()).lower() in _OTHER_SHEETS)
    ):
        yield Reference(passage, (start, end), "sheet", "foreign")
        return
    names = [text[found.start : found.end] for found in group]
    if not is_cited:
        is_detail = detail and detail["mark"][0].isdigit()
        is_titled = _has_its_title(text, group[-1], scope)
        listed = [name for name, found in zip(names, group, strict=True) if found.is_listed]
        if not (is_detail or is_titled) and not look_alikes.are_sheets(
            passage, (start, end), listed
        ):
            return
    if is_cited and len(group) > 1 and look_alikes.is_labelled_after(text, end):
        names, group = names[:-1], group[:-1]
    opening = keyword or detail
    for name, found in zip(names, group, strict=True):
        is_first = found is group[0]
        if (
            name.isalpha()
            and not name.isupper()
            and (len(name) < 2 or not keyword or name.lower() in FUNCTION_WORDS)
        ):
            continue
        if not _LETTER.search(name) and not _is_sheet_number(text, found, keyword):
            continue
        if found.is_listed or (is_cited and (is_first or _same_shape(name, names[0]))):
            span = (opening.start() if opening and is_first else found.start, found.end)
            yield Reference(passage, span, "sheet", _resolve(name, scope), (found.start, found.end))


def _has_its_title(text: str, found: _Id, scope: Scope) -> bool:
    """As in a sheet index: "S-1 Foundation Plan"."""
    page = (
        scope.plan.sheet(text[found.start : found.end], scope.context.file) if scope.plan else None
    )
    return page is not None and starts_with_title(text, found.end, page.title)


def _is_sheet_number(text: str, found: _Id, keyword: re.Match[str] | None) -> bool:
    """Some sets number their sheets 1, 2, 3."""
    is_named = keyword and not keyword["word"].lower().startswith("page")
    return bool(is_named and not UNIT_AFTER.match(text, found.end))


def _same_shape(name: str, first: str) -> bool:
    return ("." in name) == ("." in first)


def _resolve(name: str, scope: Scope) -> Outcome:
    page = scope.plan.sheet(name, scope.context.file) if scope.plan else None
    is_ambiguous = page is None and scope.plan and sheet_key(name) in scope.plan.sheets
    return "unavailable" if is_ambiguous else scope.link_to(page)
