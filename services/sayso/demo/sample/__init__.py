"""The made-up project, and an excerpt of the code book that it is checked against."""

from pathlib import Path

from google.protobuf.json_format import Parse

from sayso.contracts.plans.plans_pb2 import ArchitecturalPlan, IccBookTableOfContents

_FOLDER = Path(__file__).parent

PLAN = Parse((_FOLDER / "plan.json").read_bytes(), ArchitecturalPlan())
BOOK = Parse((_FOLDER / "book.json").read_bytes(), IccBookTableOfContents())
FINDINGS = (_FOLDER / "findings.json").read_text(encoding="utf-8")

PROJECT_NAME = "Alder Street Library"
FILE_NAMES = {"1": "Architectural", "2": "Electrical"}
SHEETS = {(page.file_id, page.page_number): page.sheet_id for page in PLAN.pages}
PLACES = {sheet: place for place, sheet in SHEETS.items()}

USER_ID = "sample-user"
USER = {"id": USER_ID, "name": "Sam Sample", "role": "Plan reviewer", "email": "sam@example.com"}
