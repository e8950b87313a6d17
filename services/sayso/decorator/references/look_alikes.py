"""Tells a bare sheet id from what is written the same way.

`S-1` is also an occupancy group, `R-19` an insulation value, `A501` a steel and `E10` a keynote.
A label beside the id settles it. Without one, a distinctive id is a sheet, and a short one is a
sheet only where the sentence treats it as a place to look.
"""

import re

from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.words import Words
from sayso.decorator.plans import title_key
from sayso.decorator.references.sheet_ids import IdList
from sayso.decorator.references.wording import is_proper, word_before

_SHORT = re.compile(
    r"""
      [A-Z]+                       # CS
    | [A-Z]{1,2} -? \d\d? [A-Z]?   # S-1, E10
    | [RI]-[1-4]\.[12]             # R-2.1, an occupancy in California
    """,
    re.VERBOSE | re.IGNORECASE,
)
_COMMON = re.compile(
    r"""
      [A-Z]+                       # Initials
    | [AFHIS] -? [1-5]             # An occupancy group
    | R -? \d\d?                   # The same, a zone or an insulation value
    | [RI]-\d\.\d
    """,
    re.VERBOSE | re.IGNORECASE,
)

RULES = Rules[IdList, object]()


def _are_short(ids: IdList) -> bool:
    return all(map(_SHORT.fullmatch, ids.listed))


def _column(ids: IdList) -> Words:
    """The head of their table column. Outside a table it is empty."""
    header = ids.passage.header
    return header.words.at(0, 60) if header else ids.words.at(0, 0)


def _is_a_subject(words: Words) -> bool:
    return bool(words.followed_by("<reports>|<auxiliary>|'s"))


def _follows_a_kind_of_drawing(ids: IdList) -> bool:
    if ids.words.starts_line or ids.words.preceded_by("<land-use-plan> [:|(]"):
        return False
    if ids.words.preceded_by("<kind-of-drawing> [:|(]"):
        return True
    kind = ids.words.preceded_by("<kind-of-drawing-or-text> [:|(]")
    if kind is None or ids.words.sentence.holds("<any-document>|<code-initials>|appendix"):
        return False
    titles = " ".join(page.title or "" for page in map(ids.page, ids.ids) if page)
    noun = title_key(kind.text)[0].removesuffix("s")
    return noun in (word.removesuffix("s") for word in title_key(titles))


@RULES.rule("See wall sections A5.1 and A-501.")
def after_a_kind_of_drawing(ids: IdList) -> bool:
    """What the sheet holds does the work of "sheet". A short id must pass the vetoes first."""
    return not _are_short(ids) and _follows_a_kind_of_drawing(ids)


@RULES.rule("At the door A-501 shows a closer.")
def shows_something(ids: IdList) -> bool:
    """Only a drawing shows things, whatever word stands before its id."""
    return not _are_short(ids) and bool(ids.words.followed_by("shows|depicts"))


@RULES.veto("doubtful", "The garage is Group S-1.")
def label_before(ids: IdList) -> bool:
    """A plural before one distinctive id labels nothing: "for the doors A-501 is the sheet"."""
    label = ids.words.preceded_by("<label-before>")
    noun = label.starts_with("<label>") if label else None
    is_plural = noun is not None and noun.text.lower().endswith("s") and not noun.reads("class")
    if is_plural and not _are_short(ids) and len(ids.listed) == 1:
        return _is_a_subject(ids.words)
    return label is not None


@RULES.veto("doubtful", "It is an S-1 occupancy.")
def label_after(ids: IdList) -> Words | None:
    """The next word says that it is a class."""
    return ids.words.followed_by("<label-after>")


@RULES.veto("doubtful", "The tube is certified to A501.")
def test_method(ids: IdList) -> Words | None:
    """People leave out the "ASTM"."""
    return ids.words.preceded_by("tested|listed|certified per|to|under")


@RULES.rule("| Sheet |\n|---|\n| S-1 |")
def in_a_column_of_sheets(ids: IdList) -> Words | None:
    """The column's head does the work of a keyword."""
    return _column(ids).holds("<sheet-column>")


@RULES.rule("The S-1 sheet is not stamped.")
def called_a_sheet(ids: IdList) -> Words | None:
    """The keyword follows the id, or a verb that only suits a drawing does."""
    return ids.words.followed_by("sheet(s)|drawing(s)|show(s)|depict(s)")


@RULES.rule("A2.0 has no north arrow.")
def distinctive_id(ids: IdList) -> bool:
    """It is in the index, and little else is written that way. The rules below are for the rest."""
    return not _are_short(ids)


@RULES.veto("doubtful", "| Occupancy |\n|---|\n| S-1 |")
def in_a_column_of_labels(ids: IdList) -> bool:
    """The id is its whole cell, and the column's head says what it is."""
    column = _column(ids)
    is_whole_cell = ids.words.span == ids.passage.words.span
    return is_whole_cell and bool(column.at(column.end, column.end).preceded_by("<label>|use(s)"))


@RULES.veto("doubtful", "The rack stands on S-1 storage.")
def describes_a_thing(ids: IdList) -> Words | None:
    """It is an adjective of the next word."""
    return ids.words.followed_by("[:|–] [(] <described-thing>")


@RULES.rule("The fan is on M-1.")
def place_to_look(ids: IdList) -> Words | None:
    """The words before it send the reader there."""
    return ids.words.preceded_by("<place>")


@RULES.rule("See A2.0 for walls and S-1 for footings.")
def second_place_to_look(ids: IdList) -> bool:
    """It shares the "see" of an earlier "see X for Y"."""
    earlier = ids.words.before(60).after_last(".")
    return bool(ids.words.followed_by("for") and earlier.holds("<see> <term> for"))


@RULES.rule("S-1: the footing is too shallow.")
def heads_a_line(ids: IdList) -> bool:
    """Reviews list their findings by sheet."""
    line = ids.words.preceded_by("<integer> .|)")
    starts_line = ids.words.starts_line or (line is not None and line.starts_line)
    return starts_line and bool(ids.words.followed_by(":", "–", ", detail|note"))


@RULES.veto("doubtful", "The sprinklers in S-1 are too far apart.")
def sentence_about_classes(ids: IdList) -> Words | None:
    """Where the talk is of occupancies, zones or insulation, weaker signs do not count."""
    return ids.words.sentence.holds("<about-classes>")


@RULES.rule("Framing plans S-1 and S-2 disagree.")
def short_id_after_a_kind_of_drawing(ids: IdList) -> bool:
    """What the sheet holds does the work of "sheet"."""
    return _follows_a_kind_of_drawing(ids)


@RULES.rule("S-1 calls for anchor bolts.")
def acts_as_a_drawing(ids: IdList) -> Words | None:
    """It specifies something, or something is built "per" it."""
    return ids.words.followed_by("<drawing-verb>") or ids.words.preceded_by("per")


@RULES.rule("Add the new beam to S1.")
def place_to_draw(ids: IdList) -> bool:
    """Something is added to it, or taken from it, as a drafter does."""
    is_a_place = ids.words.preceded_by("to|onto|into|in|from")
    if ids.words.preceded_by("<auxiliary> <word>"):
        return False  # "The added stair is in S-1" only says where it is.
    return bool(is_a_place and ids.words.earlier_in_sentence.holds("<drafting-verb>"))


@RULES.rule("Compare M-1 with the schedule.")
def likely_place(ids: IdList) -> bool:
    """It is a place or a subject. A common id also needs a sentence about drawings.

    After a noun, as in "Sink S-1 needs a trap", the id is that thing's tag.
    """
    words = ids.words
    is_subject = _is_a_subject(words) and not is_proper(word_before(words))
    if not is_subject and not words.preceded_by("<weak-place>"):
        return False
    is_common = all(map(_COMMON.fullmatch, ids.listed)) or words.preceded_by("<label> (")
    return not is_common or bool(words.sentence.holds("<about-drawings>"))


@RULES.veto("doubtful", "The garage is S-1.")
def short_id_alone(ids: IdList) -> bool:
    """Nothing says that it is a sheet."""
    return True
