"""Reads a sheet index as Revit, Procore or a spreadsheet exports it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sayso.contracts.base import SaysoError
from sayso.decorator.plans import Page
from sayso.runtime.files import read_text

_Row = tuple[int, list[str]]
"""A line number and its cells."""

_SHEET = r"(?:sheet|sht|drawing|dwg)"
_NUMBER = r"(?:number|num|no|nr|#)"
_PAGE = r"(?:pdf)?(?:page|pg)"
_HEADINGS = {
    "sheet": (rf"{_SHEET}{_NUMBER}", rf"{_SHEET}id", _SHEET, r"number", _NUMBER, r"id"),
    "title": (rf"{_SHEET}(?:name|title)", r"title|name", rf"{_SHEET}?description"),
    "page": (rf"{_PAGE}{_NUMBER}?", rf"{_PAGE}id"),
    "file": (r"fileid", rf"file{_NUMBER}", r"file"),
}
"""For each column, what its heading may be, the most likely first.

An "ID" beside a sheet's or a page's number is a database's key. A file's is what its URL holds.
"""

_DELIMITERS = "\t,;|"
_ROWS_ABOVE_HEADER = 30
_SUMMARY = re.compile(r"(?:grand\s|sub)?totals?\b|count\b", re.IGNORECASE)
_DISCIPLINE = re.compile(
    r"(?:general|civil|landscape|architectur(?:al|e)|structural|mechanical|electrical|plumbing|"
    r"fire\sprotection|interiors?|hvac|mep)(?:\s(?:drawings|sheets))?:?",
    re.IGNORECASE,
)


class _Fault(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}.")


def read_sheet_index(path: Path, default_file: str) -> tuple[Page, ...]:
    text = read_text(path)
    try:
        for delimiter in _DELIMITERS:
            rows = _rows(text, delimiter)
            if header := _find_header(rows):
                if pages := tuple(_pages(header, rows, default_file)):
                    return pages
                raise _Fault(header[0], "no sheets follow the header")
    except _Fault as fault:
        raise SaysoError(f"{path}: {fault}") from None
    raise SaysoError(
        f'{path}: no header row, such as "Sheet Number, Sheet Name" or '
        f'"Drawing No., Drawing Title", in the first {_ROWS_ABOVE_HEADER} rows.'
    )


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if any(cell.count("\n") > 1 and delimiter in cell for cell in row):
                raise _Fault(line, "a quotation mark is never closed")
            if any(cells := [" ".join(cell.split()) for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _Fault(line, str(error)) from None


def _find_header(rows: Iterator[_Row]) -> _Row | None:
    for row in islice(rows, _ROWS_ABOVE_HEADER):
        columns = _columns(row)
        if "sheet" in columns and (len(columns) > 1 or _is_only_sheets(row[1][columns["sheet"]])):
            return row
    return None


def _bare(heading: str) -> str:
    return re.sub(r"[^a-z#]", "", heading.lower())


def _is_only_sheets(heading: str) -> bool:
    """A heading that holds a delimiter is really a whole row, split by the wrong delimiter."""
    is_one_cell = not any(delimiter in heading for delimiter in _DELIMITERS)
    return is_one_cell and bool(re.fullmatch(rf"{_SHEET}(?:{_NUMBER}|id)", _bare(heading)))


def _columns(header: _Row) -> dict[str, int]:
    line, headings = header
    columns = {}
    for column, patterns in _HEADINGS.items():
        for pattern in patterns:
            found = [
                i for i, heading in enumerate(headings) if re.fullmatch(pattern, _bare(heading))
            ]
            if len(found) > 1:
                one, other = (headings[index] for index in found[:2])
                raise _Fault(line, f'"{one}" and "{other}" could both be the {column}. Keep one')
            if found:
                columns[column] = found[0]
                break
    return columns


def _pages(header: _Row, rows: Iterator[_Row], default_file: str) -> Iterator[Page]:
    columns = _columns(header)
    counts: Counter[str] = Counter()
    seen: dict[tuple[str, str | int], int] = {}
    for line, cells in rows:
        if any(cells[len(header[1]) :]):
            raise _Fault(line, "more cells than the header has. Quote a title that holds a comma")
        row = {name: cells[index] if index < len(cells) else "" for name, index in columns.items()}
        if cells == header[1] or _is_caption(row, cells):
            continue
        if "file" in row and not row["file"]:
            raise _Fault(line, "the file is missing")
        file = _as_typed(row["file"]) if "file" in row else default_file
        counts[file] += 1
        number = _page_number(line, row["page"]) if "page" in row else counts[file]
        # A repeated sheet is usually a revision, which would shift every page after it.
        key = (file, number if "page" in row else row["sheet"].upper() or number)
        if seen.setdefault(key, line) != line:
            what = f"page {number}" if "page" in row else f"sheet {row['sheet']}"
            mend = "" if "page" in row else ". Remove one, or add a Page column"
            raise _Fault(line, f"{what} is also on line {seen[key]}{mend}")
        yield Page(
            file_id=file,
            page_number=number,
            sheet_id=row["sheet"] or None,
            title=row.get("title") or None,
        )


def _is_caption(row: dict[str, str], cells: list[str]) -> bool:
    """A discipline's heading, a total or a note: a row that is no page."""
    sheet, title = row["sheet"], row.get("title", "")
    first = next(filter(None, cells))
    if _SUMMARY.match(first) and not re.search(r"[A-Za-z]", title if first != title else ""):
        return True
    if row.get("page"):
        return False
    if not sheet:
        return not title or bool(_DISCIPLINE.fullmatch(title))
    return not title and bool(re.search(r"[A-Za-z]{5}|^\W", sheet) or _DISCIPLINE.fullmatch(sheet))


def _as_typed(cell: str) -> str:
    """A spreadsheet may export the whole number 1 as `1.0`."""
    return match[1] if (match := re.fullmatch(r"([0-9]+)[.,]00?", cell)) else cell


def _page_number(line: int, cell: str) -> int:
    if not (match := re.fullmatch(r"0*([1-9][0-9]{0,5})(?:[.,]00?)?", cell)):
        raise _Fault(line, f'the page "{cell}" is not a whole number from 1')
    return int(match[1])
