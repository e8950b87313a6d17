import json

import pytest

from sayso.contracts.base import SaysoError
from sayso.decorator.sources.files import read_book, read_plan

REVIT = "Sheet Number,Sheet Name\nCS,Cover\nA2.1,Café Plan\n"


def pages_of(tmp_path, content, name="index.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(p.file_id, p.page_number, p.sheet_id, p.title) for p in read_plan(path, "p").pages]


@pytest.mark.parametrize(
    "content",
    [
        REVIT,
        REVIT.encode("utf-8-sig"),
        REVIT.encode("cp1252"),
        REVIT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        REVIT.replace(",", ";"),
        REVIT.replace("\n", "\r"),
        f"```\n{REVIT}```\n",
        '"List"\t""\n"SHEET NUMBER"\t"SHEET NAME"\n""\t""\n"CS"\t"Cover"\n"A2.1"\t"Café Plan"',
        "Discipline,Drawing No.,Drawing Title,Revision\nGeneral,CS,Cover,1\nArch,A2.1,Café Plan,0",
        "No.,Title,Sheet #\n1,Cover,CS\n2,Café Plan,A2.1\n",
        "Sheet,Name\nGENERAL,\nCS,Cover\n,Architectural\nSheet,Name\nA2.1,Café Plan\nTotal: 2,",
    ],
)
def test_an_index_reads_the_same_however_it_was_saved(tmp_path, content):
    assert pages_of(tmp_path, content) == [("1", 1, "CS", "Cover"), ("1", 2, "A2.1", "Café Plan")]


def test_files_and_pages_come_from_their_columns(tmp_path):
    assert pages_of(tmp_path, "Sheet,Title,File,Page\nA1,,7,3\n,Calcs,8,1.0\n") == [
        ("7", 3, "A1", None),
        ("8", 1, None, "Calcs"),
    ]


def test_each_file_counts_its_own_rows(tmp_path):
    pages = pages_of(tmp_path, "File,Sheet\na,A1\na,A2\nb,S1\n")

    assert [page[:2] for page in pages] == [("a", 1), ("a", 2), ("b", 1)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("i.csv", "", "no header row"),
        ("i.csv", "CS,Cover\nA1,Site\n", "no header row"),
        ("i.csv", "Sheet,Name\n", "line 1: no sheets follow"),
        ("i.csv", REVIT + "A2.1,Café Plan\n", "line 4: sheet A2.1 is also on line 3"),
        ("i.csv", REVIT + "A3,Roof, North\n", "line 4: more cells than the header"),
        ("i.csv", REVIT + 'A3,"Roof\nA4,Wall\n', "line 4: a quotation mark is never closed"),
        ("i.csv", "Sheet No,Drawing No\nA,B\n", 'line 1: "Sheet No" and "Drawing No" could both'),
        ("i.csv", "Sheet,Page\nA1,two\n", 'line 2: the page "two" is not'),
        ("i.csv", "Sheet,Page\nA1,1\nA2,1\n", "line 3: page 1 is also on line 2"),
        ("i.xlsx", "PK", "export the sheet index as CSV"),
        ("p.json", "[]", "a plan is a JSON object"),
        ("p.json", '{"pages": [}', "line 1, column 12"),
        ("p.json", '{"pages": [{"file_id": 1}]}', "pages[0].page_number: Field required"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(tmp_path, name, content, message):
    with pytest.raises(SaysoError) as error:
        pages_of(tmp_path, content, name)

    assert str(error.value).startswith(str(tmp_path / name))
    assert message in str(error.value)


def test_a_section_number_must_be_a_string_if_it_has_a_dot(tmp_path):
    (tmp_path / "b.json").write_text(
        '{"title": "T", "document_slug": "t", "chapters": '
        '[{"number": 10, "slug": "c", "sections": [{"number": 1013.10}]}]}'
    )
    with pytest.raises(SaysoError, match=r"chapters\[0\].sections\[0\].number: .*quotes"):
        read_book(tmp_path / "b.json")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("index.csv", "Sheet,Title\nA1,Cafe\u0301\n"),
        ("plan.json", '{"pages": [{"file_id": 1, "page_number": 1, "title": "Cafe\u0301"}]}'),
    ],
)
def test_an_accent_is_one_character_however_it_was_saved(tmp_path, name, content):
    [(*_, title)] = pages_of(tmp_path, content, name)
    assert title == "Caf\u00e9"


def test_a_books_accents_are_composed_too(tmp_path):
    chapter = {"number": "14", "slug": "walls", "title": "Fac\u0327ades"}
    book = {"title": "Que\u0301bec Code", "document_slug": "q", "chapters": [chapter]}
    (tmp_path / "q.json").write_text(json.dumps(book))
    read = read_book(tmp_path / "q.json")
    assert (read.title, read.chapters[0].title) == ("Qu\u00e9bec Code", "Fa\u00e7ades")


@pytest.mark.parametrize(
    "content", ["Sheet No.\nA1\n", "Sheet No.,,\nA1,,\n", "Sheet No.;图名\nA1;平面图\n"]
)
def test_columns_with_no_known_heading_are_no_part_of_the_sheet(tmp_path, content):
    assert pages_of(tmp_path, content) == [("1", 1, "A1", None)]


@pytest.mark.parametrize(
    "content",
    [
        "Sheet ID,Sheet number,Title\n9041,A1,Site\n",
        "Drawing No.,Title,Drawing ID,Page ID,Page\nA1,Site,9041,77,1\n",
        "ID,Number,Title\n9041,A1,Site\n",
        "Sheet ID,Title\nA1,Site\n",
    ],
)
def test_a_database_key_yields_to_the_number(tmp_path, content):
    assert pages_of(tmp_path, content) == [("1", 1, "A1", "Site")]


@pytest.mark.parametrize(
    ("cell", "file"), [("1.0", "1"), ('"12,00"', "12"), ("1.5", "1.5"), ("v1.0", "v1.0")]
)
def test_a_file_that_a_spreadsheet_made_a_decimal_is_a_whole_number_again(tmp_path, cell, file):
    assert pages_of(tmp_path, f"Sheet,File\nA1,{cell}\n") == [(file, 1, "A1", None)]
