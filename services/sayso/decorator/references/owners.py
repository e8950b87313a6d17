"""Finds the work that is named together with a citation, just before it or just after.

If no list of names holds that work, the grammar alone shows that one is named: it is `UNKNOWN`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sayso.decorator.books import Catalog
from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.words import Words
from sayso.decorator.references.citations import Citation
from sayso.decorator.references.wording import closes_a_phrase, is_proper, word_before
from sayso.decorator.references.work import UNKNOWN, Work

_FARTHEST = 200
"""Characters from a citation to a name after it."""


class Before(NamedTuple):
    citation: Citation
    work: Work | None
    """The nearest one that comes earlier."""
    catalog: Catalog


@dataclass
class After:
    citation: Citation
    work: Work | None
    """The next one in the text."""
    following: Citation | None
    """The next citation."""
    has_owner: bool
    """A work is named just before the citation."""

    @cached_property
    def gap(self) -> Words | None:
        """What stands between the citation and the work."""
        if self.work is None or self.work.start - self.citation.words.end > _FARTHEST:
            return None
        return self.citation.words.gap_to(self.work.words)

    @cached_property
    def is_open(self) -> bool:
        """Whether less than "of the" can join them. Only an edition's year overrules an owner."""
        work, following = self.work, self.following
        if work is None or self.gap is None:
            return False
        if following and following.has_keyword and following.words.start < work.start:
            return False
        return not self.has_owner or (work.family == "ours" and not work.name and bool(work.year))

    @cached_property
    def free_gap(self) -> Words | None:
        """The gap, unless the work goes with the next number, as in "Section 903.2, CFC 907.2"."""
        work, following = self.work, self.following
        is_taken = work and following and _leads_into(work, following)
        return self.gap if self.is_open and not is_taken else None


BEFORE = Rules[Before, Work]()
AFTER = Rules[After, Work]()


def _leads_into(work: Work, citation: Citation) -> bool:
    gap = work.words.gap_to(citation.words)
    return gap.start <= gap.end and gap.reads("<leads-into-citation>")


@BEFORE.rule("See IBC Section 1004.5.")
def work_before(before: Before) -> Work | None:
    """Only punctuation stands between them."""
    return before.work if before.work and _leads_into(before.work, before.citation) else None


@BEFORE.rule("The owner may draw it under B&P § 5537.")
def clipped_name_before(before: Before) -> Work | None:
    """Laws go by initials with "&" or dots, or by a clipped word: "W&I", "G.L.", "Gov."."""
    words = before.citation.words
    initials = words.preceded_by("<capitals> & <capitals> [,]")
    is_one_word = initials is not None and " " not in initials.text
    is_statute = words.starts_with("§") and words.preceded_by(
        "<letter> & <letter>", "<initial>{2,4}"
    )
    return UNKNOWN if is_one_word or is_statute or words.preceded_by("<clipped-law>") else None


@BEFORE.rule("See Denver Section 1013.4.")
def unknown_name_before(before: Before) -> Work | None:
    """A capital makes a name, unless the word is the entry's subject: "Egress Section 1013.1"."""
    citation, written = before.citation, word_before(before.citation.words)
    name = written.starts_with("<letters>") if written and written.reads("<letters> ['s]") else None
    if name is None or not _may_be_a_name(name) or citation.words.starts_line:
        return None
    is_a_label = ":" in citation.words.at(citation.words.start, citation.items[0].words.start).text
    is_ours = any(
        name.text.lower() in index.book.title.lower().split()
        or index.is_about(citation.items[0].number, name.text)
        for index in before.catalog.books
    )
    return UNKNOWN if not is_a_label and not is_ours and _stands_as_a_name(name, citation) else None


def _may_be_a_name(word: Words) -> bool:
    is_a_participle = word.text.lower().endswith(("ed", "ly", "ing"))
    is_ordinary = word.reads("<not-a-name>") or (
        is_a_participle and not word.reads("<name-in-ing>")
    )
    return len(word.text) > 1 and is_proper(word) and not is_ordinary


def _stands_as_a_name(word: Words, citation: Citation) -> bool:
    if word.preceded_by("<citing>|( [the] [<word>]"):
        return True
    if citation.words.is_in_all_caps:
        return False
    # A sentence's first word has a capital anyway, but it is no verb if another one follows.
    return bool(
        word.text.isupper()
        or word.preceded_by("<lower-case> [,] <title-case>{0,2}", "( <title-case>{0,2}")
        or citation.words.followed_by("<reports>|<auxiliary>|had|<ends-in-s>")
    )


@BEFORE.rule("It is in the warranty (Section 705).")
def document_before(before: Before) -> Work | None:
    """But in "Provide a soils report (Section 1803.2)", the section only asks for the document."""
    words = before.citation.words
    if words.preceded_by("<function-word>"):
        return None
    document = words.preceded_by("<has-sections> ['s|<document-number>] [,] [(]")
    if document is None:
        return UNKNOWN if words.preceded_by("<word>|, <titled-document> [,]") else None
    is_asked_for = document.text.islower() and document.text.endswith((",", "("))
    is_definite = document.preceded_by("the|this|that|its|their|our|your|see|per|'s <term>{0,3}")
    return UNKNOWN if is_definite or not is_asked_for else None


@AFTER.rule("See Section 1004.5 of the IBC.")
def of_the_work(after: After) -> Work | None:
    """This overrules a name before the citation."""
    return after.work if after.gap and after.gap.reads("<of-work>") else None


@AFTER.rule("See Section 1004, Occupant Load, of the IBC.")
def title_then_of_the_work(after: After) -> Work | None:
    """The section's title stands between its number and its work."""
    is_joined = after.gap and after.gap.reads(
        "<title-between-commas> of <described>", "<run-on-title> [,] of <described>"
    )
    return after.work if is_joined and after.is_open else None


@AFTER.rule("See Section 1004.5 (IBC).")
def work_beside(after: After) -> Work | None:
    """After punctuation the name must end its phrase, or it may start the next clause."""
    gap, work = after.free_gap, after.work
    if gap is None or work is None or not gap.reads("<beside-work>"):
        return None
    return work if gap.text == " " or closes_a_phrase(work.words) else None


@AFTER.rule("Section 1004.5 is found in the IBC.")
def in_the_work(after: After) -> Work | None:
    """ "In", "from", "under" or "per" joins them."""
    return after.work if after.free_gap and after.free_gap.reads("<in-work>") else None


@AFTER.rule("Section 907.2 requires an alarm under the Fire Code.")
def work_closes_the_sentence(after: After) -> Work | None:
    """A standard needs "according to": "per NFPA 13." only says what the section calls for."""
    gap, work = after.free_gap, after.work
    if gap is None or work is None or not closes_a_phrase(work.words):
        return None
    lead_in = work.words.preceded_by("according|added to <described>")
    if work.family != "other":
        lead_in = lead_in or work.words.preceded_by("(", "under|in|per <described>")
    if lead_in is None or not gap.starts_with("[)] <letters>"):
        return None
    clause = gap.at(gap.start, lead_in.start)
    is_broken = "\n" in clause.text or clause.holds("<compares-or-refers>", ".|;|:")
    return None if is_broken else work


@AFTER.rule("See Section 705 of the Riverside Covenant.")
def unknown_work_after(after: After) -> Work | None:
    """ "Of the" names a work, unless a part of our book or of the building follows."""
    words = after.citation.words
    is_named = (
        words.followed_by("hereof", ", article <number>|<roman-numeral>", ", laws|acts of")
        or words.followed_by("[<title-between-commas>] of|in|on <term>{0,3} <document>")
        or (words.followed_by("[,] of <article>|<capital>") and not _is_of_no_work(words))
    )
    return UNKNOWN if is_named and not after.has_owner else None


def _is_of_no_work(citation: Words) -> Words | None:
    return citation.followed_by(
        "[,] of <described> <not-a-work>",
        "[,] of <described> <word>{0,2} <part-of-a-building> <closing>|is|are|was|were|comes",
    )
