"""Tells a section number that has no keyword from a measurement, a price or a room number.

The more a number looks like an ordinary one, the more its surroundings must vouch for it.
"""

from dataclasses import dataclass

from sayso.decorator.books import BookIndex, Catalog, series
from sayso.decorator.grammar.rules import Rules
from sayso.decorator.grammar.words import Words
from sayso.decorator.markdown.passages import Passage
from sayso.decorator.plans import is_followed_by_title, is_preceded_by_title
from sayso.decorator.references.attribution import Attribution
from sayso.decorator.references.wording import closes_a_phrase, has_unit


@dataclass
class Bare:
    """A citation without a keyword. It is judged by its first number."""

    passage: Passage
    attribution: Attribution
    book: BookIndex
    catalog: Catalog

    def __post_init__(self) -> None:
        self.citation = self.attribution.citation
        self.number, self.words = self.citation.items[0]
        self.is_listed = self.number in self.book.sections
        self.is_whole = "." not in self.number and not series(self.number)

    @property
    def titles(self) -> list[str]:
        """Where the book lists the section without a title, those that other books give it."""
        if not self.is_listed:
            return []
        own = self.book.sections[self.number][1].title
        return [own] if own else self.catalog.titles_of(self.number)


RULES = Rules[Bare, object]()


def _names_a_code(words: Words) -> bool:
    return any(
        initials.text.endswith(("BC", "RC")) and not initials.reads("<not-a-code>")
        for initials in words.find("<initials>")
    )


@RULES.veto("doubtful", "The door is 1013.4 mm wide.")
def quantity(bare: Bare) -> bool:
    """A `"` after the number is inches, unless it closes a quotation."""
    words = bare.words
    is_quoted = words.character_after == '"' and '"' in words.before(20).text
    return not is_quoted and (has_unit(words) or bool(words.followed_by("x|×|*|= <number>")))


@RULES.rule("See CBC 11B.")
def chapter_with_its_book(bare: Bare) -> bool:
    """A lettered chapter needs no keyword beside its book's name."""
    is_chapter = bare.citation.kind == "chapter" and bare.number in bare.book.chapters
    return is_chapter and bare.attribution.is_explicit


@RULES.veto("doubtful", "The tenant is in 11B.")
def chapter_alone(bare: Bare) -> bool:
    """It is as likely a flat or a seat."""
    return bare.citation.kind == "chapter"


@RULES.rule("See CBC 1013.4.")
def number_with_its_book(bare: Bare) -> bool:
    """After a comma, a whole number may start a new clause: "Under the CBC, 705 is the limit"."""
    is_plain = bare.is_listed and not bare.words.preceded_by(",")
    return bare.attribution.is_explicit and (is_plain or not bare.is_whole)


@RULES.rule("Restroom counts follow CBC 2902.")
def unlisted_number_with_its_book(bare: Bare) -> bool:
    """A whole number that the book lacks is cited if it follows the name and counts nothing."""
    work, words = bare.attribution.work, bare.words
    if not bare.attribution.is_explicit or work is None or work.words.gap_to(words).text != " ":
        return False
    counts = words.followed_by("<letters>|-") and not words.followed_by(
        "<function-word>|<reports>|<auxiliary>|<subitem-keyword>", "- <number>"
    )
    is_like_a_section = len(bare.number) <= 5 and not bare.number.endswith("00")
    return is_like_a_section and not words.reads("<year>") and (words.ends_line or not counts)


@RULES.veto("doubtful", "Under the CBC, 250 is the limit.")
def count_near_a_book(bare: Bare) -> bool:
    """Any other whole number beside a book's name."""
    return bare.attribution.is_explicit


@RULES.rule("### Occupant Load (1004)")
def after_its_title(bare: Bare) -> bool:
    """In brackets, or at the end of a heading. Elsewhere "Occupant load: 1004" gives a value."""
    words = bare.words
    is_bracketed = words.preceded_by("<opening-bracket>") and words.followed_by("<closing-bracket>")
    ends_a_heading = bare.passage.is_heading and words.preceded_by("–") and closes_a_phrase(words)
    titles = bare.titles if is_bracketed or ends_a_heading else []
    return any(is_preceded_by_title(words, title) for title in titles)


@RULES.rule("It serves the door (1010.1.1).")
def deep_number_in_brackets(bare: Bare) -> bool:
    """No tag or value has two dots and a place in the book."""
    return bare.is_listed and bare.number.count(".") > 1 and bare.words.character_before == "("


@RULES.veto("doubtful", "The slab elevation is 1013.4.")
def value_or_tag(bare: Bare) -> bool:
    """The word before it says so, or it is as short as a version is."""
    return bare.number.find(".") == 1 or bool(bare.words.preceded_by("<value-label>"))


@RULES.rule("The door fails, 11B-404.2.4 being the reason.")
def distinctive_number(bare: Bare) -> bool:
    """No measurement is written `11B-404`, `R302.1` or `903.3.1`."""
    number, mark = bare.number, series(bare.number)
    if number.count(".") > 1:
        nearest = bare.book.nearest(number)
        return bool(mark) or (nearest is not None and "." in nearest[1].number)
    has_a_letter = not number.replace(".", "").isdigit()
    return "-" in mark or ("." in number and has_a_letter and bare.is_listed)


@RULES.rule("| Code |\n|---|\n| 1013.4 |")
def in_a_column_of_citations(bare: Bare) -> bool:
    """The column's head does the work of a keyword."""
    if bare.passage.header is None or bare.words.start > 0:
        return False
    head = bare.passage.header.words.at(0, 60)
    return bool(head.holds("<citation-column>")) or _names_a_code(head)


@RULES.rule("1004 Occupant Load")
def before_its_own_title(bare: Bare) -> bool:
    """As in a table of contents."""
    return any(is_followed_by_title(bare.words, title) for title in bare.titles)


@RULES.veto("doubtful", "The hall holds up to 1004.")
def ordinary_whole_number(bare: Bare) -> bool:
    """The signs below are too weak for it."""
    return bare.is_whole


@RULES.veto("doubtful", "See 9901.2.")
def not_in_the_book(bare: Bare) -> bool:
    """Without a keyword or a book's name, it is not worth reporting as made up."""
    return not bare.book.nearest(bare.number)


@RULES.rule("Add a sign per 1013.4.")
def after_citing_words(bare: Bare) -> Words | None:
    """The words before it call for a rule."""
    return bare.words.preceded_by(
        "<citing>", "code [:]", "relevant|applicable|governing <word> is", "t."
    )


@RULES.rule("1013.4 requires a sign.")
def acts_as_a_rule(bare: Bare) -> Words | None:
    """It requires something, or has an exception."""
    return bare.citation.items[-1].words.followed_by("<reports>", "[,] [(] exception|item")


@RULES.veto("doubtful", "A sign is missing (1013.99).")
def only_its_parent_is_listed(bare: Bare) -> bool:
    """The signs below count only for a number that the book lists itself."""
    return not bare.is_listed


@RULES.rule("A sign is missing (1013.4).")
def set_apart(bare: Bare) -> bool:
    """In brackets, at the head of a line, or tacked on after a remark."""
    whole, last = bare.citation.words, bare.citation.items[-1].words
    if whole.preceded_by("<opening-bracket>") and whole.followed_by("<closing-bracket>"):
        return True
    line = whole.preceded_by("[ <word> ]") or whole  # As in "[F] 903.2 Where required".
    if line.starts_line and last.followed_by("[.] <title-case>|<initials>", ":", "– <letters>"):
        return True
    word = whole.preceded_by("<letters> .")  # A short one may be clipped, as "El." is.
    follows_a_remark = (word and len(word.text) > 4) or whole.preceded_by('"|)')
    return bool(follows_a_remark) and (whole.followed_by(".") or whole).ends_line


@RULES.rule("The stair misses 1011.2 and 1013.4.")
def listed_with_other_sections(bare: Bare) -> bool:
    """Two measurements are hardly both in the book."""
    numbers = [item.number for item in bare.citation.items]
    return sum("." in number and number in bare.book.sections for number in numbers) > 1


@RULES.veto("doubtful", "The reading was 1013.4.")
def measurement(bare: Bare) -> Words | None:
    """The word before it leads to a value."""
    return bare.words.preceded_by("<measuring>")


@RULES.rule("The rule is in 1013.4.")
def among_citations(bare: Bare) -> bool:
    """It follows "in" or "with", its sentence cites a code, or its own subject is beside it."""
    words, sentence = bare.words, bare.words.sentence
    neighbour = words.before(25).text.split()[-1:] or [words.after(25).text]
    return bool(
        words.preceded_by("in|with")
        or sentence.holds("section(s) <numbered>", "§")
        or _names_a_code(sentence)
        or bare.book.is_about(bare.number, neighbour[0])
    )


@RULES.veto("doubtful", "We got 1013.4 twice.")
def number_alone(bare: Bare) -> bool:
    """Nothing says that it is a section."""
    return True
