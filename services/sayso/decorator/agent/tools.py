"""What the model may read. Every reply comes from the turn's scope, so nothing else is in reach."""

from typing import Any

from google.genai import types

from sayso.decorator.books import BookIndex, Chapter
from sayso.decorator.plans import PlanIndex
from sayso.decorator.references.reference import Scope

Json = dict[str, Any]
Entry = tuple[str, str | None]
"""A target's id and its title."""

SUBMIT = "submit_links"
_MOST_ENTRIES = 300


def _object(*required: str, **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(required)}


_TEXT = {"type": "string"}
_LINK = _object("quote", "target", quote=_TEXT, target=_TEXT)
DECLARATIONS = [
    types.FunctionDeclaration(
        name="get_architectural_plan",
        description="Lists the plan's pages.",
        parameters_json_schema=_object("architecturalPlanId", architecturalPlanId=_TEXT),
    ),
    types.FunctionDeclaration(
        name="get_icc_book_toc",
        description="Lists a book's chapters or, given a chapter number, that chapter's sections.",
        parameters_json_schema=_object("iccBookId", iccBookId=_TEXT, chapter=_TEXT),
    ),
    types.FunctionDeclaration(
        name=SUBMIT,
        description="Gives your result. The list may be empty.",
        parameters_json_schema=_object("links", links={"type": "array", "items": _LINK}),
    ),
]


def run(call: types.FunctionCall, scope: Scope) -> types.Part:
    arguments = call.args or {}
    if call.name == "get_architectural_plan":
        response = _plan(str(arguments.get("architecturalPlanId")), scope)
    elif call.name == "get_icc_book_toc":
        book_id, chapter = str(arguments.get("iccBookId")), str(arguments.get("chapter") or "")
        response = _contents(book_id, chapter, scope)
    else:
        response = {"error": "There is no such tool."}
    answer = types.FunctionResponse(id=call.id, name=call.name, response=response)
    return types.Part(function_response=answer)


def _plan(plan_id: str, scope: Scope) -> Json:
    if scope.plan is None or plan_id != scope.plan.id:
        return {"error": "Only this project's plan can be read."}
    return _listing(pages_of(scope.plan))


def pages_of(plan: PlanIndex) -> list[Entry]:
    pages = [page for page in plan.pages.values() if page.title]
    return [(f"page:{page.file_id}/{page.page_number}", page.title) for page in pages]


def chapters_of(index: BookIndex) -> list[Entry]:
    return [(f"{index.book.id}:ch{each.number}", each.title) for each in index.book.chapters]


def _contents(book_id: str, chapter_number: str, scope: Scope) -> Json:
    index = scope.catalog.by_id(book_id)
    if index is None:
        return {"error": "Only the listed books can be read."}
    if not chapter_number:
        return _listing(chapters_of(index))
    chapter = index.chapters.get(chapter_number.rpartition(":")[2].upper().removeprefix("CH"))
    if chapter is None:
        return {"error": "The book has no such chapter."}
    return _listing([(f"{book_id}:{number}", title) for number, title in _outline(chapter)])


def _outline(chapter: Chapter) -> list[Entry]:
    """A long chapter is cut to its main sections."""
    entries = [(section.number, section.title) for section in chapter.sections]
    return entries if len(entries) <= 40 else [entry for entry in entries if "." not in entry[0]]


def _listing(entries: list[Entry]) -> Json:
    return {"output": as_lines(entries)}


def as_lines(entries: list[Entry]) -> str:
    lines = [f"{target} {title}" for target, title in entries if title]
    if len(lines) > _MOST_ENTRIES:
        lines[_MOST_ENTRIES:] = ["(The rest is not listed.)"]
    return "\n".join(lines)
