"""Pages by number: "File 1, Page 6", "pages 2 and 3 of file 1", or "page 6" of the current file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.words import Words
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import Page
from sayso.decorator.references.other_documents import belongs_elsewhere, introductions, just_before
from sayso.decorator.references.reference import Outcome, Reference, Scope
from sayso.decorator.references.wording import has_unit

_PAGE_NUMBER = re.compile(r"\d{1,5}(?!\w|\.\d|,\d{3}|/\d)")
_FILE_NAME = re.compile(r"\w[\w-]{0,40}")
_SHEET_NAME = re.compile(r"[\w.-]+")
_MOST_PAGES = 40
_NEXT_TO = 70
"""A file's name that stands next to its pages is within this many characters."""


class Item(NamedTuple):
    words: Words
    """With its keyword, if it has one of its own."""
    number: Words


class File(NamedTuple):
    id: str | None
    """None if it is the open file, and none is open."""
    words: Words | None = None
    """The file's name, or that and its pages where one link is to take in both."""


@dataclass
class PageList:
    passage: Passage
    scope: Scope
    words: Words
    items: list[Item]
    taken: int
    """Where the list before it ends. A file that is named before that belongs to that list."""

    def files_in(self, words: Words) -> Iterator[tuple[str, Words]]:
        """ "File 2", "File B", or "file" and an id that the plan has."""
        known = self.scope.plan.files if self.scope.plan else {}
        for keyword in words.find("<file-keyword>"):
            if name := keyword.match_next(_FILE_NAME):
                is_an_id = words.at(*name.span()).holds("<numbered>") or (
                    len(name[0]) == 1 and name[0].isupper()
                )
                if file := known.get(name[0].lower(), name[0] if is_an_id else None):
                    yield file, words.at(keyword.start, name.end())

    @cached_property
    def file_before(self) -> File | None:
        for file, name in self.files_in(self.words.before(_NEXT_TO)):
            gap = name.gap_to(self.words)
            if name.start >= self.taken and gap.reads("['s] [,|:|;|/|<bar>|>|<dash>|(] [on|at]"):
                return File(file, self.words if "(" in gap.text else name.through(self.words))
        return None

    @cached_property
    def sheet_beside(self) -> Page | None:
        """One that is in another file than the open one."""
        plan, open_file = self.scope.plan, self.scope.context.file
        names = []
        if link := self.words.preceded_by("[)] (|,|is", "[)] [is] on|at"):
            names += _SHEET_NAME.findall(link.before(20).text)[-1:]
        bracket = self.words.followed_by("( [sheet]")
        if bracket and (name := bracket.match_next(_SHEET_NAME)):
            names.append(name[0])
        sheets = (plan.sheet(name, open_file) for name in names if plan)
        return next((sheet for sheet in sheets if sheet and sheet.file_id != open_file), None)

    @cached_property
    def since_the_plan(self) -> Words:
        """Its sentence so far, from where that last spoke of the plan."""
        return self.words.earlier_in_sentence.after_last("<back-in-the-plan>")


RULES = Rules[PageList, File]()


def find(passages: Sequence[Passage], scope: Scope) -> Iterator[Reference]:
    for passage in passages:
        taken = 0
        for keyword in passage.words.find("<page-keyword>"):
            if keyword.start < taken or not (items := _read_list(keyword)):
                continue
            pages = PageList(passage, scope, keyword.through(items[-1].words), items, taken)
            verdict = RULES.decide(pages)
            file = verdict.finding or File(None)
            whole = file.words or pages.words
            taken = whole.end
            for words, number in items:
                start = whole.start if words is items[0].words else words.start
                span = whole.span if len(items) == 1 else (start, words.end)
                outcome = verdict.veto or _resolve(file.id, int(number.text), scope)
                yield Reference(passage, span, "page", outcome, number.span, rule=verdict.rule)


def _read_list(keyword: Words) -> list[Item]:
    if keyword.character_before in (".", "-") or not (number := _number_after(keyword)):
        return []
    items = [Item(keyword.through(number), number)]
    while len(items) <= _MOST_PAGES and (joiner := number.followed_by("<and>|<range>|,")):
        repeated = joiner.followed_by("[on] <page-keyword>")
        if not (number := _number_after(repeated or joiner)):
            break
        own_keyword = repeated.holds("<page-keyword>") if repeated else None
        items.append(Item((own_keyword or number).through(number), number))
    return items[:-1] if _ends_in_a_count(keyword, items) else items


def _number_after(words: Words) -> Words | None:
    match = words.match_next(_PAGE_NUMBER)
    number = words.at(*match.span()) if match else None
    return None if number is None or has_unit(number) else number


def _ends_in_a_count(keyword: Words, items: list[Item]) -> bool:
    """In "on page 2, 3 doors lack closers", the 3 is no page."""
    last = items[-1].words
    if len(items) == 1 or not last.reads("<integer>") or not last.followed_by("<lower-case>"):
        return False
    if last.followed_by("[of|in|from|on] file <word>"):
        return False
    joiner = items[-2].words.gap_to(last).text
    return joiner == ", " or (len(joiner) > 1 and not keyword.starts_with("<plural-page-keyword>"))


def _resolve(file: str | None, number: int, scope: Scope) -> Outcome:
    if file is None or scope.plan is None:
        return "unavailable"
    return scope.link_to(scope.plan.pages.get((file, number)))


@RULES.rule("Look at page 2 of file 1.")
def file_after(pages: PageList) -> File | None:
    """Without "of" or the like, the file must not be wanted by pages of its own."""
    for file, name in pages.files_in(pages.words.after(_NEXT_TO)):
        gap = pages.words.gap_to(name)
        is_free = not pages.file_before and not name.followed_by("[,|:|/] <page-keyword> <number>")
        if gap.reads("[,] of|in|from|on") or (is_free and gap.reads("[(|,|/|<dash>]")):
            return File(file, pages.words if "(" in gap.text else pages.words.through(name))
    return None


@RULES.rule("See File 1, Page 6.")
def file_before(pages: PageList) -> File | None:
    """The usual order."""
    return pages.file_before


@RULES.rule("The report repeats page 2 of this file.")
def this_file(pages: PageList) -> File | None:
    """The open file is named, so no other document can claim the page."""
    return File(pages.scope.context.file) if pages.words.followed_by("<this-file>") else None


@RULES.veto("foreign", "See page 4 of the soils report.")
def page_of_another_document(pages: PageList) -> bool:
    """The words after it say whose page it is."""
    return belongs_elsewhere(pages.words)


@RULES.veto("foreign", "The bearing pressure is on page 4 (soils report).")
def document_set_off(pages: PageList) -> bool:
    """A document's name follows, in brackets or after a comma."""
    return bool(pages.words.followed_by("(|, <term>{0,2} <document> )|.|<end>"))


@RULES.veto("foreign", "The lease gives the area on page 2.")
def document_in_the_sentence(pages: PageList) -> bool:
    """Any document earlier in the sentence may own the page, and so may "the geotech file"."""
    files = pages.since_the_plan.find("<word> file")
    return bool(pages.since_the_plan.holds("<document>", "<bibliography>")) or any(
        not file.starts_with("the|this|current") for file in files
    )


@RULES.veto("foreign", "I read the soils report. Bearing is on page 2.")
def publication_just_before(pages: PageList) -> bool:
    """A report or a manual keeps its pages until the text returns to the plan."""
    for words in just_before(pages.passage, pages.words):
        since = words.after_last("<back-in-the-plan>")
        named = since.find("<publication>", "<not-a-publication>")
        if any(name.reads("<publication>") for name in named):
            return True
        if since.start > words.start:
            break
    return False


@RULES.veto("foreign", "See NFPA 13, page 2.")
def page_of_a_work(pages: PageList) -> bool:
    """Initials, a code or a year stand just before it, as in a footnote."""
    work = pages.words.preceded_by(
        "<initials> <integer>|-{0,3} [,] [(]", "code|<four-digits> [,] [(]", "( <year> ) [,] [(]"
    )
    return bool(work) and not pages.since_the_plan.text.isupper()


@RULES.rule("Sheet A2.0 (page 5) shows the stair.")
def file_of_the_sheet_beside(pages: PageList) -> File | None:
    """The page only says where that sheet is."""
    sheet, numbers = pages.sheet_beside, [item.number.text for item in pages.items]
    return File(sheet.file_id) if sheet and str(sheet.page_number) in numbers else None


@RULES.veto("unavailable", "Sheet A2.0 (page 1) shows the stair.")
def disagrees_with_the_sheet_beside(pages: PageList) -> Page | None:
    """That sheet is on another page of its file, so either may be wrong."""
    return pages.sheet_beside


@RULES.rule("In file 1, the roof is on page 6.")
def file_named_earlier(pages: PageList) -> File | None:
    """The last one in its sentence, or else in what introduces its passage."""
    for words in pages.words.earlier_in_sentence, *introductions(pages.passage):
        if files := list(pages.files_in(words)):
            return File(files[-1][0])
    return None


@RULES.rule("| Where | File |\n|---|---|\n| Page 6 | 1 |")
def file_in_its_row(pages: PageList) -> File | None:
    """A table's File column, or a line labelled "File:", gives it."""
    plan, cell = pages.scope.plan, pages.passage.record.get("file")
    if plan is None or cell is None:
        return None
    return File(plan.files.get(cell.lower().removeprefix("file ").partition(" (")[0]))


@RULES.veto("unavailable", "File 1 holds the plans. The roof is on page 2.")
def either_file(pages: PageList) -> bool:
    """Another file has become the topic, so the page may be of that one or of the open one."""
    return any(
        file != pages.scope.context.file and name.followed_by("is|has|holds|contains|covers")
        for words in just_before(pages.passage, pages.words)
        for file, name in pages.files_in(words)
    )


@RULES.rule("The panel loads are on page 2.")
def open_file(pages: PageList) -> File:
    """With nothing else to go by, it is a page of the file in the turn's context."""
    return File(pages.scope.context.file)
