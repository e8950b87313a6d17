"""Sheets by id: "Sheets A2.1 to A2.3", the detail "5/A-501", or a bare "M-1".

A list of ids is judged as a whole, by `LISTS` or else by `look_alikes`, and then each id by `IDS`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.words import Words
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import is_followed_by_title, sheet_key
from sayso.decorator.references import look_alikes
from sayso.decorator.references.reference import Reference, Scope
from sayso.decorator.references.sheet_ids import Id, IdList, lists_in
from sayso.decorator.references.wording import has_unit


class Member(NamedTuple):
    id: Id
    list: IdList


LISTS = Rules[IdList, object]()
IDS = Rules[Member, object]()


def find(passages: Sequence[Passage], scope: Scope) -> Iterator[Reference]:
    for passage in passages:
        for ids in lists_in(passage, scope):
            if ids.is_cited or ids.listed:
                yield from _references(ids)


def _references(ids: IdList) -> Iterator[Reference]:
    verdict = LISTS.decide(ids)
    if not verdict.rule:
        verdict = look_alikes.RULES.decide(ids)
    if verdict.veto:
        yield Reference(ids.passage, ids.words.span, "sheet", verdict.veto, rule=verdict.rule)
        return
    for found in ids.ids:
        own = IDS.decide(Member(found, ids))
        opening = (ids.keyword or ids.detail) if found is ids.ids[0] else None
        span = (opening or found.words).through(found.words).span
        outcome = own.veto or ids.scope.link_to(ids.page(found))
        rule = own.rule or verdict.rule
        yield Reference(ids.passage, span, "sheet", outcome, found.words.span, rule=rule)


@LISTS.veto("foreign", "See Sheet A2.0 of the soils report.")
def sheet_of_another_document(ids: IdList) -> Words | None:
    """The words after it name a document, an older set or another project."""
    return ids.words.followed_by(
        "of|in|from <term>{0,3} <document>|<other-set>", "of|in|from <other-project>"
    )


@LISTS.veto("foreign", "Build the curb to Standard Drawing S-2.")
def sheet_of_another_set(ids: IdList) -> Words | None:
    """A city's standard drawings and a building's old ones use the same ids."""
    return ids.words.preceded_by("<other-set> [no.]", "<other-set> [,] [(] sheet(s)")


@LISTS.veto("foreign", "The fan is on cut sheet M-1.")
def another_kind_of_sheet(ids: IdList) -> Words | None:
    """The word before the keyword makes it no drawing."""
    return ids.keyword.preceded_by("<other-sheet>") if ids.keyword else None


@LISTS.rule("See Sheet A2.0.")
def after_sheet_keyword(ids: IdList) -> Words | None:
    """ "Sheet", "drawing" or the like says what the id is."""
    return ids.keyword


@LISTS.rule("The threshold in 5/A-501 is too tall.")
def after_detail_mark(ids: IdList) -> bool:
    """A letter alone needs a word such as "detail", since "B/S-1" is two occupancies."""
    return ids.is_cited or (ids.detail is not None and ids.detail.text[0].isdigit())


@LISTS.rule("S-1 Foundation Plan")
def before_its_title(ids: IdList) -> bool:
    """As in a sheet index."""
    page = ids.page(ids.ids[-1])
    return page is not None and is_followed_by_title(ids.words, page.title)


@IDS.veto("doubtful", "See Sheet A2.0 and S-1 occupancy limits.")
def last_is_labelled(member: Member) -> bool:
    """The list has run on into something else."""
    is_last = member.id is member.list.ids[-1] and len(member.list.ids) > 1
    return is_last and bool(member.id.words.followed_by("<label-after>"))


@IDS.veto("doubtful", "See Sheet A2.0, on cs.")
def ordinary_word(member: Member) -> bool:
    """An id of letters alone must be in capitals, unless it follows a keyword and is no word."""
    words = member.id.words
    if not words.text.isalpha() or words.text.isupper():
        return False
    return len(words.text) < 2 or not member.list.keyword or words.reads("<function-word>")


@IDS.veto("doubtful", "The sheet 7 feet away is torn.")
def ordinary_number(member: Member) -> bool:
    """Some sets number their sheets 1, 2, 3. Such an id needs the word "sheet", and no unit."""
    words, keyword = member.id.words, member.list.keyword
    if any(map(str.isalpha, words.text)):
        return False
    return not keyword or bool(keyword.starts_with("page(s)")) or has_unit(words)


@IDS.veto("doubtful", "See Sheet A2.0, R-30 is missing.")
def unlike_the_rest(member: Member) -> bool:
    """An id that the plan lacks counts only after a keyword, and if it is shaped like the first."""
    found, ids = member
    is_alike = ("." in found.words.text) == ("." in ids.ids[0].words.text)
    return not found.is_listed and not (ids.is_cited and is_alike)


@IDS.veto("unavailable", "See Sheet D1.")
def several_sheets_have_the_id(member: Member) -> bool:
    """Neither its exact spelling nor the open file tells them apart."""
    plan = member.list.scope.plan
    is_listed = plan is not None and sheet_key(member.id.words.text) in plan.sheets
    return is_listed and member.list.page(member.id) is None
