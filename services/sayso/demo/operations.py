"""What the REST API does. Each operation is described in `openapi.yaml`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from pydantic.alias_generators import to_camel
from starlette.exceptions import HTTPException

from sayso.demo import sample
from sayso.demo.store import Row, Store

Number = Annotated[int, Field(ge=1, lt=2**53)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


_SHEETS: dict[tuple[str, int], Row] = {
    (page.file_id, page.page_number): {
        "id": page.sheet_id,
        "name": f"{page.sheet_id} {page.title}",
        "title": page.title,
        "fileId": page.file_id,
        "fileName": sample.FILE_NAMES[page.file_id],
        "page": page.page_number,
    }
    for page in sample.PLAN.pages
}


class Arguments(BaseModel):
    """A request's path, query and body as one object."""

    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")


class InProject(Arguments):
    project_id: str


class Place(InProject):
    file_id: str | None = None
    page: Number | None = None


class NewFinding(Place):
    text: Text


class OneFinding(InProject):
    finding_id: Number


class FindingChange(OneFinding):
    """Only the fields that a request names are changed, so these defaults are never stored."""

    text: Text = ""
    status: Literal["open", "resolved"] = "open"
    sheet: str | None = None
    due_on: date | None = None
    trades: list[Literal["architect", "electrical", "fire protection"]] = []


class Deletion(OneFinding):
    erase_files: bool = True


class OneSheet(InProject):
    sheet_id: str


class OnePage(InProject):
    file_id: str
    page: Number


def _check_project(arguments: InProject) -> None:
    if arguments.project_id != sample.PLAN.id:
        raise HTTPException(404, "There is no such project.")


def _check_place(place: Place) -> None:
    _check_project(place)
    if place.file_id is not None and place.file_id not in sample.FILE_NAMES:
        raise HTTPException(404, "There is no such file.")
    if place.page is not None and place.file_id is None:
        raise HTTPException(422, "A page needs its fileId.")
    if place.page is not None and (place.file_id, place.page) not in sample.SHEETS:
        raise HTTPException(404, "There is no such page.")


def _place_of(sheet: str) -> tuple[str, int]:
    if sheet not in sample.PLACES:
        raise HTTPException(404, f"There is no sheet {sheet}.")
    return sample.PLACES[sheet]


def _with_sheet(finding: Row) -> Row:
    return finding | {"sheet": sample.SHEETS.get((finding["fileId"], finding["page"]))}


def get_current_user(_store: Store, _arguments: Arguments) -> dict[str, str]:
    return sample.USER


def get_project(store: Store, arguments: InProject) -> Row:
    _check_project(arguments)
    return {
        "id": sample.PLAN.id,
        "name": sample.PROJECT_NAME,
        "sheets": list(_SHEETS.values()),
        "keptFiles": store.attachments(None),
    }


def get_sheet(_store: Store, arguments: OneSheet) -> Row:
    _check_project(arguments)
    return _SHEETS[_place_of(arguments.sheet_id)]


def get_page(_store: Store, arguments: OnePage) -> Row:
    _check_place(Place(**arguments.model_dump(by_alias=True)))
    return _SHEETS[arguments.file_id, arguments.page]


def list_findings(store: Store, place: Place) -> list[Row]:
    _check_place(place)
    return [_with_sheet(finding) for finding in store.findings(place.file_id, place.page)]


def create_finding(store: Store, finding: NewFinding) -> Row:
    _check_place(finding)
    return _with_sheet(store.add_finding(finding.text, finding.file_id, finding.page))


def get_finding(store: Store, arguments: OneFinding) -> Row:
    _check_project(arguments)
    if not (finding := store.finding(arguments.finding_id)):
        raise HTTPException(404, f"There is no finding {arguments.finding_id}.")
    return _with_sheet(finding)


def update_finding(store: Store, change: FindingChange) -> Row:
    given = change.model_dump(mode="json", by_alias=True, exclude_unset=True)
    finding = get_finding(store, change) | given
    file, page = (None, None) if finding["sheet"] is None else _place_of(finding["sheet"])
    store.replace_finding(finding | {"fileId": file, "page": page} if "sheet" in given else finding)
    return get_finding(store, change)


def delete_finding(store: Store, deletion: Deletion) -> None:
    store.delete_finding(get_finding(store, deletion)["id"], erase_files=deletion.erase_files)


@dataclass(frozen=True)
class Operation:
    id: str
    method: str
    path: str
    arguments: type[Arguments]
    run: Callable[[Store, Any], object]
    status: int = 200


OPERATIONS = (
    Operation("getCurrentUser", "GET", "/me", Arguments, get_current_user),
    Operation("getProject", "GET", "/projects/{projectId}", InProject, get_project),
    Operation("getSheet", "GET", "/projects/{projectId}/sheets/{sheetId}", OneSheet, get_sheet),
    Operation(
        "getPage", "GET", "/projects/{projectId}/files/{fileId}/pages/{page}", OnePage, get_page
    ),
    Operation("listFindings", "GET", "/findings", Place, list_findings),
    Operation("createFinding", "POST", "/findings", NewFinding, create_finding, 201),
    Operation("getFinding", "GET", "/findings/{findingId}", OneFinding, get_finding),
    Operation("updateFinding", "PATCH", "/findings/{findingId}", FindingChange, update_finding),
    Operation("deleteFinding", "DELETE", "/findings/{findingId}", Deletion, delete_finding, 204),
)
