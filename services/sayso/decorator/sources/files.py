"""Reads plan and book files, one by one or from a folder."""

import asyncio
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from sayso.contracts.base import SaysoError
from sayso.contracts.links import AppObject
from sayso.decorator.books import Book
from sayso.decorator.plans import Plan
from sayso.decorator.sources.sheet_index import read_sheet_index
from sayso.manifest.documents import read_document
from sayso.runtime.files import read_text
from sayso.runtime.json_tree import spelled

T = TypeVar("T", Plan, Book)

_SUFFIXES = (".json", ".csv", ".tsv", ".txt")


def read_plan(path: Path, project: str | None = None, file_id: str | None = None) -> Plan:
    """JSON, or a sheet index. An index that names no files describes the file `file_id`."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".pdf"):
        raise SaysoError(f"{path}: export the sheet index as CSV or tab-separated text.")
    if path.suffix.lower() != ".json" and not read_text(path).lstrip().startswith("{"):
        pages = read_sheet_index(path, file_id or "1")
        if not project:
            raise SaysoError(f"{path}: a sheet index does not name its project. Add --project ID.")
        return Plan(id=project, pages=pages)
    plan = _read(Plan, path, {"id": project} if project else {})
    for (file, number), count in Counter((p.file_id, p.page_number) for p in plan.pages).items():
        if count > 1:
            raise SaysoError(f"{path}: pages: file {file}, page {number} is listed {count} times.")
    return plan


def read_book(path: Path) -> Book:
    """A book goes by the name of its file."""
    return _read(Book, path, {"id": path.stem})


def read_objects(path: Path) -> tuple[AppObject, ...]:
    root = read_document(path).root
    if not isinstance(root, list):
        raise SaysoError(f"{path}: the objects are a JSON list.")
    try:
        return TypeAdapter(tuple[AppObject, ...]).validate_python(root)
    except ValidationError as error:
        raise SaysoError(f"{path}: {describe(error)}") from None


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


class Folder:
    """A source that holds `plans/ID.json` (or `.csv`, `.tsv`, `.txt`) and `books/ID.json`."""

    def __init__(self, root: Path) -> None:
        self._root = root

    async def plan(self, plan_id: str) -> Plan:
        return await asyncio.to_thread(
            self._read, "plans", plan_id, lambda p: read_plan(p, plan_id)
        )

    async def book(self, book_id: str) -> Book:
        return await asyncio.to_thread(self._read, "books", book_id, read_book)

    def _read(self, kind: str, name: str, read: Callable[[Path], T]) -> T:
        # The id comes from a browser, so it is compared with file names and never made into a path.
        folder = self._root / kind
        paths = [p for p in folder.glob("*") if p.stem == name and p.suffix.lower() in _SUFFIXES]
        if len(paths) != 1:
            raise SaysoError(f"{folder} has {len(paths) or 'no'} files for this id.")
        return read(paths[0])
