"""The script behind `sayso dev`: a few rules that follow the demo's suggested prompts."""

import json
import re
from typing import Any

from sayso.testing.offline_answers import UNDO_ADVICE, answers, query_for_the_rest
from sayso.testing.request import Request, Result
from sayso.testing.script import Call, Reply

_SUGGESTIONS = {
    "getCurrentUser": "Who am I?",
    "listFindings": "Any violations on this page?",
    "createFinding": "Add a finding: exit sign missing",
    "updateFinding": "Resolve all findings on this page",
    "deleteFinding": "Delete finding 1",
}
_STATUSES = {"resolve": "resolved", "reopen": "open"}
_FOR_ALL = re.compile(r"(resolve|reopen|delete) (?:all|every)\b", re.I)
_PACE = 0.01


def offline_model(request: Request) -> Reply:
    """Not a language model: it matches patterns, and words its answers from the calls' results."""
    if not request.tools:
        return Reply(_without_tools(request))
    if not request.starts_turn:
        if batch := [call for result in request.results for call in _batch(request, result)]:
            return Reply(*batch)
        if query := next(filter(None, map(query_for_the_rest, request.results)), None):
            return Reply(query)
        return Reply(answers(request.results) or _help(request), delay=_PACE)
    for call in (_demo_call(request.text.strip(), request.context), _named_call(request)):
        if call and call.name in _callable(request):
            return Reply(call)
    if request.files:
        return Reply(_about_files(request.files), delay=_PACE)
    asks_for_undo = re.search(r"\bundo\b", request.text, re.I)
    return Reply(UNDO_ADVICE if asks_for_undo else _help(request), delay=_PACE)


def _about_files(files: list[dict[str, Any]]) -> str:
    got = ", ".join(f"{file['bytes']:,} bytes of {file['type']}" for file in files)
    return f"I got {got}. I am an offline stand-in, not a language model, so I cannot read files."


def _callable(request: Request) -> list[str]:
    return [*request.tools, *request.found]


def _demo_call(text: str, context: dict[str, Any]) -> Call | None:
    project = {"projectId": context["project"]} if context.get("project") else {}
    place = {"fileId": context.get("file"), "page": context.get("page")}
    page = {name: value for name, value in place.items() if value is not None}
    if found := re.match(r"[^{]*?\b(?:add|create) (?:a )?finding\b[:\s]+(\S.*)", text, re.I | re.S):
        return Call("createFinding", {**project, "text": found[1], **page})
    if found := re.match(
        r"(?:reword|change) finding #?(\d{1,15})\b[:\s]+(\S.*)", text, re.I | re.S
    ):
        return Call("updateFinding", {**project, "findingId": int(found[1]), "text": found[2]})
    if "{" in text:
        return None
    if found := re.search(r"\bmove finding #?(\d{1,15}) to (?:sheet )?(\w+(?:\.\w+)?)", text, re.I):
        sheet = found[2].upper()
        return Call("updateFinding", {**project, "findingId": int(found[1]), "sheet": sheet})
    if found := re.search(r"\b(resolve|reopen) finding #?(\d{1,15})\b", text, re.I):
        status = _STATUSES[found[1].lower()]
        return Call("updateFinding", {**project, "findingId": int(found[2]), "status": status})
    if found := re.search(r"\b(?:delete|remove) finding #?(\d{1,15})\b", text, re.I):
        return Call("deleteFinding", {**project, "findingId": int(found[1])})
    if re.search(r"\bwho am i\b", text, re.I):
        return Call("getCurrentUser")
    if re.search(r"\b(violations?|findings)\b", text, re.I):
        here = re.search(r"\b(this (page|sheet)|here)\b", text, re.I)
        return Call("listFindings", project | page if here else project)
    return None


def _batch(request: Request, listed: Result) -> list[Call]:
    """After "Resolve all findings", or the like, one call for each that the list holds."""
    asked = _FOR_ALL.match(request.text.strip())
    if not asked or listed.name != "listFindings" or not isinstance(listed.body, list):
        return []
    status = _STATUSES.get(asked[1].lower())
    tool, change = ("updateFinding", {"status": status}) if status else ("deleteFinding", {})
    project = {"projectId": listed.arguments.get("projectId")}
    findings = [each for each in listed.body if isinstance(each, dict) and "id" in each]
    due = [each for each in findings if not status or each.get("status") != status]
    calls = [Call(tool, {**project, "findingId": each["id"], **change}) for each in due]
    return calls if tool in _callable(request) else []


def _named_call(request: Request) -> Call | None:
    words, brace, rest = request.text.partition("{")
    tools = {name.lower(): name for name in _callable(request)}
    named = [tools[word] for word in re.findall(r"[\w-]+", words.lower()) if word in tools]
    if not named:
        return None
    try:
        arguments, _ = json.JSONDecoder().raw_decode(brace + rest or "{}")
    except (ValueError, RecursionError):
        # Passed on as it is, so that the user sees what becomes of a model's broken JSON.
        arguments = brace + rest
    return Call(named[0], arguments)


def _help(request: Request) -> str:
    intro = "I am an offline stand-in, not a language model, so I only follow a few patterns."
    names = _callable(request)
    tried = [f"- {prompt}" for tool, prompt in _SUGGESTIONS.items() if tool in names]
    tools = ", ".join(f"`{name}`" for name in names)
    naming = f"Name a tool, with any arguments as JSON after it, and I will propose it: {tools}."
    return "\n\n".join([intro, *(["Try:", "\n".join(tried)] if tried else []), naming])


def _without_tools(request: Request) -> str:
    if not re.search(r"\bsummar", " ".join([request.system, *request.user_texts[-1]]), re.I):
        return "I am an offline stand-in, not a language model, and I have no tool to propose."
    return "The user talked to an offline stand-in, which cannot summarise and needs no memory."
