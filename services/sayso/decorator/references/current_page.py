""" "This page", "the current sheet" and the like: the page that the user is looking at."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.words import Words
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.references import pages, sheet_titles, sheets
from sayso.decorator.references.other_documents import belongs_elsewhere
from sayso.decorator.references.reference import Outcome, Reference, Scope


class Phrase(NamedTuple):
    words: Words
    other_sheet: Words | None
    """The last sheet or page that its passage names before it, unless that is the open one."""


RULES = Rules[Phrase, bool]()


def find(passages: Sequence[Passage], scope: Scope) -> Iterator[Reference]:
    file, number = scope.context.file, scope.context.page
    page = scope.plan.pages.get((file, number)) if scope.plan and file and number else None
    in_view: Outcome = scope.link_to(page) if page else "unavailable"
    for passage in passages:
        phrases = list(passage.words.find("<this-page>", "<page-in-view>"))
        named = _sheets_named(passage, scope) if phrases else []
        for words in phrases:
            verdict = RULES.decide(Phrase(words, _other_sheet(words, named, in_view)))
            yield Reference(passage, words.span, "page", verdict.veto or in_view, rule=verdict.rule)


def _sheets_named(passage: Passage, scope: Scope) -> list[Reference]:
    found = (each for kind in (pages, sheets, sheet_titles) for each in kind.find([passage], scope))
    named = [sheet for sheet in found if sheet.outcome != "doubtful"]
    return sorted(named, key=lambda sheet: sheet.span[1])


def _other_sheet(words: Words, named: list[Reference], in_view: Outcome) -> Words | None:
    """None too for "this page (Sheet E1.0)", which says that it means the open one."""
    passed = bisect_right(named, words.start, key=lambda sheet: sheet.span[1])
    for sheet in named[passed : passed + 1]:
        if sheet.outcome == in_view and words.gap_to(words.at(*sheet.span)).reads("(|,"):
            return None
    last = named[passed - 1] if passed else None
    return words.at(*last.span) if last and last.outcome != in_view else None


@RULES.veto("doubtful", "This page-turning review took an hour.")
def part_of_a_longer_word(phrase: Phrase) -> bool:
    """A hyphen makes the noun half of another word."""
    return phrase.words.character_after == "-"


@RULES.veto("foreign", "This sheet metal duct is too thin.")
def another_sense_of_page(phrase: Phrase) -> bool:
    """The noun describes the next one. A plural there is a verb: "this page reports"."""
    document = phrase.words.followed_by("<document>")
    is_a_document = document is not None and not document.text.lower().endswith("s")
    return is_a_document or bool(phrase.words.followed_by("<after-another-sense>"))


@RULES.veto("foreign", "This page of the soils report gives the bearing pressure.")
def this_page_of_another_document(phrase: Phrase) -> bool:
    """The words after it say whose page it is."""
    return belongs_elsewhere(phrase.words)


@RULES.veto("foreign", "Sheet A2.0 shows the stair, and this sheet also gives its rise.")
def may_mean_the_sheet_just_named(phrase: Phrase) -> bool:
    """ "This" can point back to a sheet in its sentence or, as its first word, in the last one."""
    words, other = phrase
    if other is None or not words.reads("<this-page>") or _are_set_against(other, words):
        return False
    sentence = words.sentence
    if sentence.start == words.start and not words.text.lower().endswith("page"):
        sentence = words.before(2).sentence
    return other.start >= sentence.start


def _are_set_against(other: Words, this: Words) -> bool:
    """Nobody compares a sheet with itself, lists it twice, or contrasts it with itself."""
    is_compared = this.preceded_by("with|to|and|onto") and other.earlier_in_sentence.holds(
        "<compare>"
    )
    is_listed = other.gap_to(this).reads("[<aside>] <and> [on|in]")
    is_contrasted = other.followed_by("[<aside>] <reports>") and this.preceded_by(
        "but|while|whereas|yet"
    )
    return bool(is_compared or is_listed or is_contrasted or this.preceded_by("<compared-to>"))


@RULES.rule("The exit sign on this page is too high.")
def page_in_view(phrase: Phrase) -> bool:
    """Any other such phrase means the page in the turn's context."""
    return True
