"""Sheets by their exact title: "the Roof Plan", "the code analysis sheet".

Most titles are ordinary nouns too: a city may ask for "a site plan".
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.words import Words
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import Page, PlanIndex, sheet_key
from sayso.decorator.references.other_documents import belongs_elsewhere
from sayso.decorator.references.reference import Reference, Scope
from sayso.decorator.references.sheet_ids import USUAL_ID
from sayso.decorator.references.wording import closes_a_phrase, is_proper, word_before

_NAME = re.compile(r"\w+(?:[.-]\w+)*")


class Title(NamedTuple):
    passage: Passage
    words: Words
    pages: list[Page]
    """Those that have it."""

    @property
    def is_placed(self) -> bool:
        return bool(self.words.preceded_by("<title-place> [the] [<opening-quote>]"))

    @property
    def is_definite(self) -> bool:
        return self.is_placed or bool(self.words.preceded_by("<definite>"))

    @property
    def is_called_a_sheet(self) -> bool:
        keyword = self.words.followed_by("[<closing-quote>] sheet|drawing|page")
        return bool(keyword) or self.words.text.lower().endswith(" sheet")

    @property
    def cells_beside(self) -> list[str]:
        passage = self.passage
        cells = (passage.lead, passage.next_cell) if passage.header else ()
        return [cell.text[:60] for cell in cells if cell]


RULES = Rules[Title, object]()


def find(passages: Sequence[Passage], scope: Scope) -> Iterator[Reference]:
    for passage in passages:
        for title in _titles(passage, scope.plan) if scope.plan else ():
            verdict = RULES.decide(title)
            outcome = verdict.veto or scope.link_to(title.pages[0])
            yield Reference(passage, title.words.span, "sheet", outcome, rule=verdict.rule)


def _titles(passage: Passage, plan: PlanIndex) -> Iterator[Title]:
    taken = 0
    for first in passage.words.each_of(plan.title_first_words):
        if first.start >= taken and (title := _longest_title(passage, first, plan)):
            taken = title.words.end
            yield title


def _longest_title(passage: Passage, first: Words, plan: PlanIndex) -> Title | None:
    key: tuple[str, ...] = (first.text.lower(),)
    words, title = first, None
    while key in plan.title_openings:
        if key in plan.titles:
            closes_a_bracket = "(" in words.text and words.character_after == ")"
            whole = words.at(words.start, words.end + closes_a_bracket)
            title = Title(passage, whole, plan.titles[key])
        if not (more := words.followed_by("<within-title>")):
            break
        key += (more.after_last("<title-punctuation>").text.strip().lower(),)
        words = words.through(more)
    return title


@RULES.veto("doubtful", "See the Demolition Plan.")
def several_sheets_have_the_title(title: Title) -> bool:
    """Nothing tells them apart."""
    return len(title.pages) > 1


@RULES.veto("foreign", "See Sheet A3.0 (Roof Plan).")
def beside_its_id(title: Title) -> bool:
    """The id is the reference, and the title only explains it."""
    nearby = " ".join([title.words.sentence.text, *title.cells_beside])
    return sheet_key(title.pages[0].sheet_id or "") in map(sheet_key, _NAME.findall(nearby))


@RULES.veto("foreign", "**G-9.9: Roof Plan**")
def beside_another_id(title: Title) -> bool:
    """It is the caption of an id that is not its sheet's, so one of the two is wrong."""
    words, names = title.words, []
    mark = words.preceded_by("[:|–|(] [<opening-quote>]") or words
    if not words.starts_line:
        names += mark.before(20).text.split()[-1:]
    mark = words.followed_by("[:|–|(] [sheet]") or words
    if (name := mark.match_next(USUAL_ID)) and closes_a_phrase(words.at(*name.span())):
        names += [] if words.ends_line else [name[0]]
    if words.span == title.passage.words.span:
        names += title.cells_beside
    return any(USUAL_ID.fullmatch(name) and name[0].isupper() for name in names)


@RULES.veto("doubtful", "Submit a Roof Plan.")
def any_such_drawing(title: Title) -> Words | None:
    """It is a kind of drawing, and no sheet in particular."""
    return title.words.preceded_by("<indefinite>")


@RULES.veto("doubtful", "See the Site Plan in the soils report.")
def title_in_another_document(title: Title) -> bool:
    """The words after it say whose drawing it is."""
    return belongs_elsewhere(title.words)


@RULES.rule("Check the roof plan sheet.")
def title_called_a_sheet(title: Title) -> bool:
    """With "sheet" or the like, it needs no capitals."""
    opens_a_phrase = title.words.text[0].isupper() and not word_before(title.words)
    return title.is_called_a_sheet and (title.is_definite or opens_a_phrase)


@RULES.veto("doubtful", "The roof plan is fine.")
def ordinary_noun(title: Title) -> bool:
    """A title has two words or more, and the first and the last have capitals."""
    parts = title.words.text.split()
    is_titled = len(parts) > 1 and parts[0][0].isupper() and not parts[-1][0].islower()
    return title.is_called_a_sheet or not is_titled


@RULES.veto("doubtful", "It goes to Site Plan Review.")
def part_of_a_longer_name(title: Title) -> bool:
    """A name starts before it, or goes on after it."""
    words = title.words
    following = None if words.ends_line else words.followed_by("<title-case>|review|approval|check")
    if (following and not following.reads("Sheet(s)|Drawing(s)")) or words.followed_by("- <word>"):
        return True
    return not words.is_in_all_caps and is_proper(word_before(words))


@RULES.rule("The drains are on the Roof Plan.")
def definite_title(title: Title) -> bool:
    """A word such as "the" or "see" points to it. In drawing notes, "the" is not enough."""
    return title.is_placed if title.words.is_in_all_caps else title.is_definite


@RULES.rule("Roof Plan: the drains are missing.")
def title_as_subject(title: Title) -> bool:
    """Something is said about it, or it stands in a column of sheets."""
    header = title.passage.header
    is_in_column = header is not None and "sheet" in header.text[:60].lower()
    is_spoken_of = title.words.followed_by("<reports>", ": <in-clause>", "–")
    return not title.words.is_in_all_caps and bool(is_spoken_of or is_in_column)


@RULES.veto("doubtful", "## Roof Plan")
def title_alone(title: Title) -> bool:
    """Nothing says that it is the sheet."""
    return True
