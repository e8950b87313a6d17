"""The short cuts find just what a search of the whole text finds."""

import re

import pytest

from sayso.decorator.markdown.document import read
from sayso.decorator.references.scanning import at_words, near_numbers


@pytest.mark.parametrize(
    "text", ["", "ssheet SHEET", "\u0130 \u017fheet", "draw\u0131ng DRAW\u0130NG sheets"]
)
def test_hints_ignore_case_as_patterns_do(text):
    pattern = re.compile(r"sheets?|drawing", re.IGNORECASE)
    found = at_words(text, ("s", "drawing"), pattern)
    assert [match.span() for match in found] == [match.span() for match in pattern.finditer(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("no numbers at all", []),
        ("look at sheet A2.0, then at the rest of it", ["sheet A2.0,"]),
        ("1 or 2 and much further on see §3", ["1", "or 2", "see §3"]),
    ],
)
def test_spans_near_numbers_are_whole_words(text, expected):
    assert [text[start:end] for start, end in near_numbers(text, 3)] == expected


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("**File:** 1 and **Page 2**.", "File: 1 and Page 2."),
        ("**File:**1", "**File:**1"),
        ("**File ** 1", "**File ** 1"),
    ],
)
def test_bold_is_read_as_commonmark_reads_it(markdown, shown):
    assert [passage.text for passage in read(markdown).passages] == [shown]
