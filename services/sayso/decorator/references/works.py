"""Follows which work is under discussion, within a passage and from one passage to the next.

Names are read in order, since what one means can depend on those before it.
"""

from collections.abc import Iterator, Sequence

from sayso.decorator.books import Catalog
from sayso.decorator.grammar.lists import LISTS
from sayso.decorator.grammar.words import Words, tokenised
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.references import editions, names
from sayso.decorator.references.work import Work


def find(text: Words, catalog: Catalog, earlier: Work | None) -> list[Work]:
    """`earlier` is the work that was under discussion when the passage began."""
    works: list[Work] = []
    meanings = {earlier.title: earlier} if earlier and earlier.title else {}
    last_code = earlier if earlier and earlier.family != "other" else None
    for name in names.find(text, catalog):
        previous = works[-1] if works else None
        if previous and name.start < previous.end:
            continue
        work = name
        if previous and (joined := _joined(previous, name)):
            work = joined
            works.pop()
        elif name.family == "ours":
            is_definite = name.name or name.title in meanings
            work = name if is_definite else _made_definite(name, last_code, catalog)
            work = _with_implied_year(work, previous, meanings.get(work.title or ""))
        if work.title:
            work = work._replace(book=catalog.edition(work.title, work.year))
        if title := work.title or (name.title if work.start < name.start else None):
            meanings[title] = work
        if work.family != "other":
            last_code = work
        works.append(work)
    return works


def _joined(work: Work, name: Work) -> Work | None:
    """The work with the next name as a part of it, if that is no work of its own."""
    if bracket := _end_of_alias(work, name):
        dated = editions.around(work.words.through(bracket))
        year = name.year or dated.year or work.year
        return work._replace(words=work.words.through(dated.whole), year=year)
    if _is_twinned(work, name):
        return work._replace(words=work.words.through(name.words))
    return work._replace(year=name.year) if _dates(work, name) else None


def _end_of_alias(work: Work, alias: Work) -> Words | None:
    """The brackets of "Internal Revenue Code (IRC)" only give the same work another name."""
    closing = alias.words.followed_by("[<closing-quote>] <closing-bracket>")
    if not closing or not work.words.gap_to(alias.words).reads("<alias-opens>"):
        return None
    initials = "".join(word[0] for word in work.words.text.split()).upper()
    abbreviates = work.title is None and initials.endswith(alias.words.text)
    return closing if abbreviates or alias.title == work.title else None


def _is_twinned(work: Work, twin: Work) -> bool:
    """What "CBC/CFC 907.2" cites is in both, so the one in the catalog can be linked."""
    return bool(work.book) and twin.family == "code" and work.words.gap_to(twin.words).text == "/"


def _dates(work: Work, edition: Work) -> bool:
    """As in "the IBC with its appendices, 2012 edition, is adopted"."""
    if not work.name or work.year or edition.family != "ours" or edition.title:
        return False
    gap = work.words.gap_to(edition.words)
    is_set_off = edition.words.preceded_by(",|(") and edition.words.followed_by(",|.|;|)|<end>")
    is_same_clause = gap.reads("<in-clause>|<clipped>{2,25}") and not gap.holds("<numbered>")
    return bool(is_set_off and is_same_clause)


def _made_definite(work: Work, last_code: Work | None, catalog: Catalog) -> Work:
    """Both "the 2025 edition" and "the building code" mean the book under discussion."""
    if work.title is None:
        meant = last_code or work._replace(title=catalog.default_title)
        return work._replace(family=meant.family, title=meant.title)
    for title in last_code.title if last_code else None, catalog.default_title:
        if title and title.split()[1:] == work.title.split()[1:]:
            return work._replace(title=title)
    # Every state has a "Residential Code", so with no context it need not be the catalog's.
    return Work(work.words, "code")


def _with_implied_year(work: Work, previous: Work | None, meant: Work | None) -> Work:
    """From its neighbour, as in "the 2018 IBC and IRC", or else from its last mention."""
    if work.year or work.words.preceded_by("current|adopted|default"):
        return work
    if previous and previous.year and _are_of_one_family(previous.words, work.words):
        return work._replace(year=previous.year)
    if meant and meant.family != "ours":
        return Work(work.words, "code")
    year = editions.of_the_sentence(work.words)
    return work._replace(year=year or (meant.year if meant else None))


def _are_of_one_family(first: Words, second: Words) -> bool:
    """Listed together, and with the same initial: "IBC and IRC" share a year, "CBC and IRC" not."""
    initial = next(filter(str.isalpha, first.text), "")
    return initial == second.text[0] and first.gap_to(second).reads("/", ",", "[,] and|or|&")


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
        named = find(passage.words, catalog, earlier)
        topics[passage] = earlier
        if named:
            topics[passage] = _topic(passage, named, catalog) or earlier
            # An ordinance names another code once, then amends it for many paragraphs.
            last = named[-1]
            amended = last if not last.book and last.words.followed_by("<is-amended>") else None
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
    if passage.is_heading:
        return _is_all_about(passage.words, standard)
    return not standard.words.preceded_by("per") or standard.words.character_after == ":"


def _is_all_about(text: Words, work: Work) -> bool:
    """As "2. ADA requirements" is."""
    before, after = text.at(0, work.start), text.at(work.end, text.end)
    return before.reads("<number>|<sign>{0,5} [under|per] [the]") and after.reads(
        "[requirements|standards|sections|provisions|references] [)] [:]"
    )


def _in_record(passage: Passage, catalog: Catalog) -> Work | None:
    """As in a table with the columns Section and Code."""
    if passage.label not in LISTS["number-field"]:
        return None
    cells = (passage.record[label] for label in LISTS["work-field"] if label in passage.record)
    text = tokenised(next(cells, ""))
    named = find(text, catalog, None)
    return named[0] if named and _is_all_about(text, named[0]) else None
