"""Kinds of wording that the labelled answers lack, against a small plan and books made up here."""

import pytest

from sayso.contracts.people import PageContext
from sayso.decorator.books import Book, BookIndex, Catalog
from sayso.decorator.plans import Page, Plan, PlanIndex
from sayso.decorator.references.reference import Scope


def book(title, abbreviation, chapters):
    listed = [
        {
            "number": number,
            "slug": number,
            "sections": [
                dict(zip(("number", "title"), entry.split(" ", 1), strict=False))
                for entry in sections
            ],
        }
        for number, sections in chapters.items()
    ]
    names = {"id": abbreviation, "abbreviations": [abbreviation], "document_slug": abbreviation}
    return BookIndex(Book(title=title, year=2022, chapters=listed, **names))


BUILDING = {
    "7": ["701", "706 Fire Walls", "707"],
    "10": ["1004 Occupant Load", "1005", "1005.3", "1009", "1011", "1011.2", "1012"],
    "11B": ["11B-201", "11B-203", "11B-404"],
    "12": [],
    "14": ["1401"],
    "A": ["A101"],
}
SHEETS = {
    "G1.0": "Cover Sheet",
    "A2.1": "Floor Plan",
    "A4.1": "Building Sections",
    "A601": "Door Schedule",
    "S-1": "Foundation Plan",
    "S-2": "Framing Plan",
    "T24": "Energy Forms",
    "E1.0": "Lighting Plan",
}
PAGES = [
    Page(file_id="1", page_number=number, sheet_id=sheet, title=title)
    for number, (sheet, title) in enumerate(SHEETS.items(), 1)
]
HOUSES = {
    "7": ["706 Shafts", "707 Fire Barriers"],
    "3": ["R312", "R312.1"],
    "15": ["M1502", "M1502.4"],
    "B": ["B101", "B101.1"],
}
SCOPE = Scope(
    PlanIndex(Plan(id="mill", pages=PAGES)),
    Catalog((book("Coast Building Code", "CBC", BUILDING), book("House Code", "HRC", HOUSES))),
    PageContext(file="1", page=8),
)


@pytest.fixture
def linked(by_rules):
    """Each link by the id or the number of its target."""
    return lambda text: [link.title.split()[0] for link in by_rules(text, SCOPE).links]


@pytest.fixture
def reported(by_rules):
    return lambda text: [found.reason for found in by_rules(text, SCOPE).unresolved]


@pytest.mark.parametrize(
    ("cited", "reason"),
    [
        ("Section 1010.1.1", "unavailable"),
        ("Table 1002.1", "unavailable"),
        ("Section 11B-202.4", "unavailable"),
        ("Section 11B-305", "unavailable"),
        ("Section 1203.1", "unavailable"),
        ("Section 1301.1", "unavailable"),
        ("Chapter 13", "unavailable"),
        ("Section 1013.1", "not_found"),
        ("Section 1000", "not_found"),
        ("Section 11B-405", "not_found"),
        ("Section 1501.1", "not_found"),
        ("Chapter 15", "not_found"),
    ],
)
def test_a_number_is_called_made_up_only_where_the_contents_have_no_hole(reported, cited, reason):
    assert reported(f"See {cited}.") == [reason]


@pytest.mark.parametrize(
    "law", ["B&P §", "B & P §", "W&I Section", "R&TC §", "G.L. §", "Bus. & Prof. §", "Gov. §"]
)
def test_a_law_with_a_clipped_name_is_another_work(linked, reported, law):
    text = f"The owner may do so under {law} 5537, or under {law} 1004."

    assert linked(text) == reported(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sheet A2.1 has the stair, and this sheet also gives its rise.", ["A2.1"]),
        ("Open the Floor Plan; this drawing has the stair.", ["A2.1"]),
        ("File 1, Page 2 has the stair, and this page is unsigned.", ["A2.1"]),
        ("See A2.1. This sheet has the stair.", ["A2.1"]),
        ("Sheet A9.9 is cited, though this sheet was never sent.", []),
        ("Sheet E1.0 has the signs, and this sheet is unsigned.", ["E1.0", "E1.0"]),
        ("Sheet A2.1 has the stair, and the current sheet has its lights.", ["A2.1", "E1.0"]),
        ("Sheet A2.1 shows a door, but this sheet omits it.", ["A2.1", "E1.0"]),
        ("Compare A2.1 with this sheet.", ["A2.1", "E1.0"]),
        ("A2.1 and this sheet disagree.", ["A2.1", "E1.0"]),
        ("A2.1 has the stair, and this sheet (E1.0) its lights.", ["A2.1", "E1.0", "E1.0"]),
        ("A2.1 has the stair. The sign on this sheet is too high.", ["A2.1", "E1.0"]),
    ],
)
def test_this_sheet_is_not_the_open_one_where_it_may_point_back(linked, text, expected):
    assert linked(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Add the new beam to S1.", ["S-1"]),
        ("Move the note from S1 to S2.", ["S-1", "S-2"]),
        ("The pier was removed from S-2.", ["S-2"]),
        ("Add sprinklers to S-1.", []),
        ("Add a door to the S-1 storage room.", []),
        ("The garage changes to S-1.", []),
        ("The added stair is in S-1.", []),
        ("See building sections A4.1.", ["A4.1"]),
        ("The stair is cut in section A4.1.", ["A4.1"]),
        ("Use door schedule A601 and floor plan A2.1.", ["A601", "A2.1"]),
        ("Framing plans S-1 and S-2 disagree.", ["S-1", "S-2"]),
        ("Use wall sections A601.", ["A601"]),
        ("CALGreen Section A4.1 is voluntary.", []),
        ("Section A2.1 is voluntary.", []),
        ("The General Plan S-1 applies.", []),
        ("See T24.", ["T24"]),
        ("See Sheet G1.0 Energy Code notes.", ["G1.0"]),
    ],
)
def test_what_introduces_a_sheet_id(linked, text, expected):
    assert linked(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CBC 1004/1005/1009 govern the count.", ["1004", "1005", "1009"]),
        ("CBC 1005.3/1011/1011.2 need a look.", ["1005.3", "1011", "1011.2"]),
        ("CBC 1010 / 1011 cover it.", ["1011"]),
        ("CBC Chapter 7/10 rules apply.", ["Chapter", "Chapter"]),
        ("Per CBC 1004/1005 sf is the limit.", ["1004"]),
        ("### Fire Walls (706)", ["706"]),
        ("## 2. Fire walls – 706", ["706"]),
        ("Check the fire walls (706) next.", ["706"]),
        ("### Fire Walls (707)", []),
        ("### Fire Barriers (707)", ["707"]),  # Only another book gives its title.
        ("### Shafts (706)", []),
        ("Occupant load: 1004", []),
    ],
)
def test_whole_numbers_that_are_sections(linked, text, expected):
    assert linked(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The guard is too low under R312.1.2.", ["R312.1"]),
        ("Vent the dryer per Section M1502.4.", ["M1502.4"]),
        ("CBC 1011 covers the stair, and R312.1 the guard.", ["1011", "R312.1"]),
        ("See CRC Section R312.1.", []),
        ("See Section B101.1.", []),
    ],
)
def test_a_lettered_number_goes_to_the_book_that_has_such_numbers(linked, text, expected):
    assert linked(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Restroom counts follow CBC 2902.", ["not_found"]),
        ("CBC 1203 requires vents.", ["unavailable"]),
        ("Under the CBC 120 lockers are enough.", []),
        ("Under the CBC, 250 is the limit.", []),
        ("It allows 250 (CBC).", []),
    ],
)
def test_an_unlisted_whole_number_after_its_book_is_reported(reported, text, expected):
    assert reported(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**G-0.0: Cover Sheet**", []),
        ("See A9.1 – Floor Plan.", []),
        ("See the Floor Plan (A9.1).", []),
        ("| Sheet | Sheet name |\n|---|---|\n| A9.1 | Floor Plan |", []),
        ("See A601 (Floor Plan).", ["A601"]),
        ("Floor Plan: R-30 is missing.", ["A2.1"]),
        ("See A601 and the Floor Plan.", ["A601", "A2.1"]),
    ],
)
def test_a_title_that_captions_another_id_is_not_linked(linked, text, expected):
    assert linked(text) == expected
