"""The offline model's answers, each made from a call's result."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from sayso.contracts.query import QUERY
from sayso.contracts.results import TRUNCATION_NOTE
from sayso.testing.request import Result
from sayso.testing.script import Call

UNDO_ADVICE = "To take a change back, press Undo on its row."

_MOST_LISTED = 8
_ALL_FINDINGS = "{count: length(@), findings: [].[id, sheet]}"
_NOT_RUN = {
    "declined": "You declined `{}`, so I did not run it.",
    "expired": "The request to run `{}` expired, so it was not run.",
    "superseded": "You moved on, so `{}` was not run.",
    "cancelled": "`{}` was cancelled and not run.",
    "unknown": "I do not know whether `{}` ran. Please check before you try it again.",
}


def answers(results: Sequence[Result]) -> str:
    """A batch's results often read the same, and are then said once."""
    paragraphs = list(dict.fromkeys(map(_answer, results)))
    can_undo = any((each.name, each.status) == ("updateFinding", "ok") for each in results)
    return "\n\n".join([*paragraphs, UNDO_ADVICE] if can_undo else paragraphs)


def _answer(result: Result) -> str:
    if result.status in _NOT_RUN:
        return _NOT_RUN[result.status].format(result.name)
    if result.status == "rejected":
        return f"My call to `{result.name}` was rejected and not run. {_reason(result)}".strip()
    if result.status != "ok":
        return f"`{result.name}` failed. {_reason(result)}".strip()
    # Another app's tool may have one of the demo's names and a different shape.
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        if text := _demo_answer(result):
            return text
    if result.body is None:
        return f"`{result.name}` succeeded and returned nothing."
    shown = json.dumps(result.body, indent=2, ensure_ascii=False)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", shown))])
    return f"`{result.name}` returned:\n\n{fence}json\n{shown}\n{fence}"


def query_for_the_rest(result: Result) -> Call | None:
    """If the list of findings was shortened, the query that covers all of them."""
    if (result.name, result.status) != ("listFindings", "ok"):
        return None
    name = result.json.get("shortened", {}).get("result")
    return Call(QUERY.name, {"query": _ALL_FINDINGS, "result": name}) if name else None


def _demo_answer(result: Result) -> str | None:
    body = result.body
    arguments = result.json.get("arguments") or result.arguments
    match result.name:
        case "getCurrentUser":
            role = f" ({_plain(body['role'])})" if "role" in body else ""
            return f"You are {_plain(body['name'])}{role}."
        case "listFindings":
            return _findings(body, "on this page" if "page" in arguments else "in this project")
        case QUERY.name if arguments.get("query") == _ALL_FINDINGS:
            return _all_findings(body)
        case "createFinding" if isinstance(body, dict):
            sheet = f" to Sheet {_plain(body['sheet'])}" if body.get("sheet") else ""
            return f"I added finding {body['id']}{sheet}: {_plain(body['text'])}"
        case "updateFinding":
            return _changed(body, arguments)
        case "deleteFinding":
            return f"I deleted finding {arguments['findingId']}."
    return None


def _changed(finding: dict[str, Any], arguments: dict[str, Any]) -> str:
    name = f"finding {_plain(finding['id'])}"
    match sorted(arguments.keys() - {"projectId", "findingId"}):
        case ["status"]:
            return f"I {'resolved' if finding['status'] == 'resolved' else 'reopened'} {name}."
        case ["sheet"] if finding["sheet"]:
            return f"I moved {name} to Sheet {_plain(finding['sheet'])}."
        case ["text"]:
            return f"I reworded {name}: {_plain(finding['text'])}"
    return f"I changed {name}."


def _findings(findings: Any, place: str) -> str | None:
    # An older page sends the start of the JSON as text.
    if isinstance(findings, str) and findings.endswith(TRUNCATION_NOTE):
        start = from_json(findings.removesuffix(TRUNCATION_NOTE).rstrip(), allow_partial=True)
        findings = [*start[:-1], TRUNCATION_NOTE]
    if not isinstance(findings, list):
        return None
    if truncated := bool(findings) and str(findings[-1]).startswith(TRUNCATION_NOTE):
        findings = findings[:-1]
    elif not findings:
        return f"No, there are no violations {place}."
    lines = [_finding(finding) for finding in findings[:_MOST_LISTED]]
    sheets = dict.fromkeys(f"Sheet {_plain(f['sheet'])}" for f in findings if f.get("sheet"))
    where = f" ({', '.join(sheets)})" if sheets else ""
    paragraphs = [f"Yes, there are violations {place}{where}.", "\n".join(lines)]
    if len(findings) > len(lines):
        paragraphs.append(f"I can see {len(findings) - len(lines)} more.")
    if truncated:
        paragraphs.append("The list was truncated, so there are others that I cannot see.")
    return "\n\n".join(filter(None, paragraphs))


def _all_findings(found: dict[str, Any]) -> str:
    ids: dict[str, list[str]] = {}
    for id, sheet in found["findings"]:
        place = f"Sheet {_plain(sheet)}" if sheet else "No sheet"
        ids.setdefault(place, []).append(_plain(id))
    lines = [f"- {place}: {', '.join(on_sheet)}" for place, on_sheet in ids.items()]
    return f"There are {found['count']} findings. Their numbers, by sheet:\n\n" + "\n".join(lines)


def _finding(finding: dict[str, Any]) -> str:
    line = f"- Finding {finding['id']}: {_plain(finding['text']).rstrip('.')}."
    return line + (f" See Section {_plain(finding['section'])}." if finding.get("section") else "")


def _reason(result: Result) -> str:
    fields = result.json if isinstance(result.json, dict) else {}
    error = fields.get("error") or {}
    status = f"Status {error['status']}:" if error.get("status") else ""
    return f"{status} {_plain(error.get('message') or fields.get('note') or '')}".strip()


def _plain(value: object) -> str:
    """Data stays text in the Markdown around it."""
    return re.sub(r"[\\`*_\[\]<>]", r"\\\g<0>", " ".join(str(value).split()))
