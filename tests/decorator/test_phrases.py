"""The tokens, and the notation that rules and vocabularies are written in."""

import pytest

from sayso.decorator.grammar.phrases import literally
from sayso.decorator.grammar.words import tokenised


def found(text, *phrases):
    return [words.text for words in tokenised(text).find(*phrases)]


def test_a_number_is_one_token_even_where_it_touches_a_word():
    text = "Section1013.4, R302.1. 2022CBC 9f3cbc"

    assert found(text, "<word>") == ["Section", "1013.4", "R302.1", "2022", "CBC", "9f3cbc"]


@pytest.mark.parametrize(
    ("phrase", "text", "matches"),
    [
        ("see also", "See\nALSO, seen also", ["See\nALSO"]),
        ("ADA", "Ada and ADA", ["ADA"]),
        (
            "on|in [the] sheet(s)",
            "on sheet, in the sheets, at sheet",
            ["on sheet", "in the sheets"],
        ),
        ("dwg(s)(.)", "dwg dwgs. dwg.", ["dwg", "dwgs.", "dwg."]),
        ("of <word>{1,2} plan", "of plan, of a b plan, of a b c plan", ["of a b plan"]),
        ("a <dash> b", "a-b a - b a—b", ["a-b", "a - b", "a—b"]),
        ("a - b", "a-b a - b", ["a-b"]),
        ("[ <word> ]", "[F] (F)", ["[F]"]),
        ("<word> 's", "OWNER'S 'S-1'", ["OWNER'S"]),
        ("<document>", "a form, in the form of a manual pull station", ["form"]),
    ],
)
def test_the_notation(phrase, text, matches):
    assert found(text, phrase) == matches


def test_a_phrase_reads_the_same_in_both_directions_and_takes_the_longest_match():
    middle = tokenised("see also no. X see also no.").holds("X")
    phrase = "[see] [also] no(.)"

    assert middle.preceded_by(phrase).text == middle.followed_by(phrase).text == "see also no."
    assert middle.preceded_by("see") is None
    assert middle.followed_by(phrase).followed_by("<end>")


def test_a_title_is_never_read_as_notation():
    title = "Code(s) [A|B] <word>{1,2}"

    assert found(f"code {title.upper()}", literally(title)) == [title.upper()]
