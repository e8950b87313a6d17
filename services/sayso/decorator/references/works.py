"""Follows which work is under discussion, within a passage and from one passage to the next.

Names are read in order, since what one means can depend on those before it.
"""

import re
from collections.abc import Iterator, Sequence

from sayso.decorator.books import Catalog
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.references import editions, names
from sayso.decorator.references.reference import Work
from sayso.decorator.references.scanning import words
from sayso.decorator.references.wording import vocabulary, word_before

_ALIAS_OPENS = re.compile(
    r",?\s?[(\[](?:the\s|hereinafter,?\s(?:referred\sto\sas\s)?(?:the\s)?)?[\"“]?"
)
_ALIAS_CLOSES = re.compile(r"[\"”]?[)\]]")
_SHARES_YEAR = words(r"\s?/\s?|,?\s(?:and|or|&)\s|,\s")
_SETS_OFF = re.compile(r"(?:[^.;\d]|\.(?=,)){1,120}(?:,\s|\()")
_CURRENT = ("current", "adopted", "default")

_IS_AMENDED = words(r",?\s(?:is|are)\s(?:hereby\s)?(?:amended|modified)\b[^.]{0,80}:\Z")
_OPENING = words(r"[\W\d]{0,8}(?:(?:under|per)\s)?(?:the\s)?")
_ITS_RULES = words(r"(?:\s(?:requirements|standards|sections|provisions|references))?\)?:?")
_NUMBER_LABELS = vocabulary("section sections chapter table reference citation provision")
_WORK_LABELS = ("code", "book", "standard", "source", "document")


def find(text: str, catalog: Catalog, earlier: Work | None) -> list[Work]:
    """`earlier` is the work that was under discussion when the passage began."""
    works: list[Work] = []
    meanings = {earlier.title: earlier} if earlier and earlier.title else {}
    last_code = earlier if earlier and earlier.family != "other" else None
    for name in names.find(text, catalog):
        previous = works[-1] if works else None
        if previous and name.start < previous.end:
            continue
        if previous and (end := _alias_end(text, previous, name)):
            dated = editions.around(text, previous.start, end)
            stated = name.year or dated.year
            work = works.pop()._replace(end=dated.end, year=stated or previous.year)
        elif previous and _is_twinned(text, previous, name):
            work = works.pop()._replace(end=name.end)
        elif previous and _dates(text, previous, name):
            work = works.pop()._replace(year=name.year)
        elif name.family == "ours":
            is_definite = name.name or name.title in meanings
            work = name if is_definite else _made_definite(name, last_code, catalog)
            work = _with_implied_year(text, work, previous, meanings.get(work.title or ""))
        else:
            work = name
        if work.title:
            work = work._replace(book=catalog.edition(work.title, work.year))
        if title := work.title or (name.title if work.start < name.start else None):
            meanings[title] = work
        if work.family != "other":
            last_code = work
        works.append(work)
    return works


def _alias_end(text: str, work: Work, alias: Work) -> int | None:
    """The brackets of "Internal Revenue Code (IRC)" only give the same work another name."""
    closing = _ALIAS_CLOSES.match(text, alias.end)
    if not closing or not _ALIAS_OPENS.fullmatch(text, work.end, alias.start):
        return None
    initials = "".join(word[0] for word in text[work.start : work.end].split()).upper()
    abbreviates = work.title is None and initials.endswith(text[alias.start : alias.end])
    return closing.end() if abbreviates or alias.title == work.title else None


def _is_twinned(text: str, work: Work, twin: Work) -> bool:
    """What "CBC/CFC 907.2" cites is in both, so the one in the catalog can be linked."""
    return bool(work.book) and twin.family == "code" and text[work.end : twin.start] == "/"


def _dates(text: str, work: Work, edition: Work) -> bool:
    """As in "the IBC with its appendices, 2012 edition, is adopted"."""
    if not work.name or work.year or edition.family != "ours" or edition.title:
        return False
    is_set_off = _SETS_OFF.fullmatch(text, work.end, edition.start)
    return bool(is_set_off and text[edition.end : edition.end + 1] in ",.;)")


def _made_definite(work: Work, last_code: Work | None, catalog: Catalog) -> Work:
    """Both "the 2025 edition" and "the building code" mean the book under discussion."""
    if work.title is None:
        meant = last_code or work._replace(title=catalog.default_title)
        return work._replace(family=meant.family, title=meant.title)
    for title in last_code.title if last_code else None, catalog.default_title:
        if title and title.split()[1:] == work.title.split()[1:]:
            return work._replace(title=title)
    # Every state has a "Residential Code", so out of the blue it need not be the catalog's.
    return Work(work.start, work.end, "code")


def _with_implied_year(text: str, work: Work, previous: Work | None, meant: Work | None) -> Work:
    """From its neighbour, as in "the 2018 IBC and IRC", or else from its last mention."""
    if work.year or word_before(text, work.start).lower() in _CURRENT:
        return work
    if previous and previous.year and _SHARES_YEAR.fullmatch(text, previous.end, work.start):
        initial = re.search(r"[A-Za-z]", text[previous.start : previous.end])
        if initial and initial[0] == text[work.start]:
            return work._replace(year=previous.year)
    if meant and meant.family != "ours":
        return Work(work.start, work.end, "code")
    year = editions.of_the_sentence(text, work.start)
    return work._replace(year=year or (meant.year if meant else None))


def follow(
    passages: Sequence[Passage], catalog: Catalog
) -> Iterator[tuple[Passage, list[Work], Work | None]]:
    """Each passage, the works that it names, and the work that its bare numbers start from."""
    topics: dict[Passage | None, Work | None] = {}
    amended: Work | None = None
    for passage in passages:
        if passage.is_heading:
            amended = None
        earlier = (
            topics.get(passage.header)
            or _in_record(passage, catalog)
            or topics.get(passage.lead)
            or amended
        )
        named = find(passage.text, catalog, earlier)
        topics[passage] = earlier
        if named:
            topics[passage] = _topic(passage, named, catalog) or earlier
            # An ordinance names another code once, then amends it for many paragraphs.
            last = named[-1]
            amended = last if not last.book and _IS_AMENDED.match(passage.text, last.end) else None
        yield passage, named, earlier


def _topic(passage: Passage, named: list[Work], catalog: Catalog) -> Work | None:
    """The work that bare numbers belong to in the passages that continue this one."""
    named = [work for work in named if work.family != "other" or _is_the_subject(passage, work)]
    # "Review against the CBC and CFC" does not hand all that follows to the last of them.
    if passage.is_heading or all(work.book for work in named):
        named = [work for work in named if work.book is catalog.default] or named
    return named[-1] if named else None


def _is_the_subject(passage: Passage, standard: Work) -> bool:
    """Most standards are named in passing, as in "Sprinklers per NFPA 13"."""
    text = passage.text
    if passage.is_heading:
        return _is_all_about(text, standard)
    return word_before(text, standard.start) != "per" or text.startswith(":", standard.end)


def _is_all_about(text: str, work: Work) -> bool:
    """As "ADA requirements" is."""
    return bool(_OPENING.fullmatch(text, 0, work.start) and _ITS_RULES.fullmatch(text, work.end))


def _in_record(passage: Passage, catalog: Catalog) -> Work | None:
    """As in a table with the columns Section and Code."""
    if passage.label not in _NUMBER_LABELS:
        return None
    text = next((passage.record[label] for label in _WORK_LABELS if label in passage.record), "")
    named = find(text, catalog, None)
    return named[0] if named and _is_all_about(text, named[0]) else None
