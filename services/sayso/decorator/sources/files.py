"""Reads plan and book files."""

from collections import Counter
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from sayso.contracts.base import SaysoError
from sayso.decorator.books import Book
from sayso.decorator.plans import Plan
from sayso.decorator.sources.sheet_index import read_sheet_index
from sayso.manifest.documents import read_document
from sayso.runtime.files import read_text
from sayso.runtime.json_tree import spelled

T = TypeVar("T", Plan, Book)


def read_plan(path: Path, project: str | None = None, file_id: str | None = None) -> Plan:
    """JSON, or a sheet index. An index that names no files describes the file `file_id`."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".pdf"):
        raise SaysoError(f"{path}: export the sheet index as CSV or tab-separated text.")
    if path.suffix.lower() != ".json" and not read_text(path).lstrip().startswith("{"):
        pages = read_sheet_index(path, file_id or "1")
        if not project:
            raise SaysoError(f"{path}: a sheet index does not name its project. Add --project ID.")
        return Plan(id=project, pages=tuple(pages))
    plan = _read(Plan, path, {"id": project} if project else {})
    for (file, number), count in Counter((p.file_id, p.page_number) for p in plan.pages).items():
        if count > 1:
            raise SaysoError(f"{path}: pages: file {file}, page {number} is listed {count} times.")
    return plan


def read_book(path: Path) -> Book:
    """A book goes by the name of its file."""
    return _read(Book, path, {"id": path.stem})


def _read(shape: type[T], path: Path, given: dict[str, str]) -> T:
    document = read_document(path)
    if not isinstance(document.root, dict):
        raise SaysoError(f"{path}: a {shape.__name__.lower()} is a JSON object.")
    if document.duplicate_keys:
        raise SaysoError(f"{path}: {spelled(document.duplicate_keys[0])}: given twice.")
    try:
        return shape.model_validate(document.root | given)
    except ValidationError as error:
        raise SaysoError(f"{path}: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    first, *others = error.errors()
    cause = first["msg"].replace("valid tuple", "list").removeprefix("Value error, ")
    return f"{spelled(first['loc'])}: {cause}" + (f" (and {len(others)} more)." if others else ".")
