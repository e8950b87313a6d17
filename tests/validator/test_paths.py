"""No argument steers a call to another route."""

import json
import random
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest

from sayso.contracts.commands import Accept
from sayso.contracts.events import CallProposed
from sayso.contracts.manifest import Manifest, Tool
from sayso.proposal_validator.verdicts import Validator

VECTORS = json.loads(Path(__file__).with_name("path_vectors.json").read_bytes())
PAGE_CHECK = Path(__file__).parents[2] / "web/dist/paths.js"
ANY_ARGUMENTS = {"type": "object", "additionalProperties": True}


def tool(name="act", **fields):
    return Tool(name=name, description="Acts.", risk="write", **fields)


def judge(validator, arguments, name="act"):
    return validator.judge(
        CallProposed(turn=1, call="c", revision=1, tool=name, arguments=arguments)
    )


@pytest.mark.parametrize("group", VECTORS, ids=lambda group: group["about"])
def test_the_validator_agrees_with_the_page(group):
    validator = Validator(Manifest(tools=[tool(**group["tool"])]))
    for arguments in group["accepted"]:
        assert isinstance(judge(validator, arguments), Accept), arguments
    for arguments in group["rejected"]:
        reason = getattr(judge(validator, arguments), "reason", "")
        assert "URL's path" in reason or "is required" in reason, arguments


OPERATIONS = {
    "deleteRepo": "DELETE /repos/{owner}/{repo}",
    "getRepo": "GET /repos/{owner}/{repo}",
    "search": "GET /repos/issues/search",
    "deleteBranch": "DELETE /repos/{owner}/{repo}/branches/{branch}",
    "getProtection": "GET /repos/{owner}/{repo}/branches/{branch}/protection/",
    "deleteLabel": "DELETE /repos/{owner}/{repo}/labels/{id}",
    "getFile": "GET /repos/{owner}/{repo}/contents/{path}",
    "getCommit": "GET /repos/{owner}/{repo}/commits/{sha}",
    "getDiff": "GET /repos/{owner}/{repo}/commits/{sha}.diff",
}
FORGE = Validator(
    Manifest(tools=[tool(n, operation=o, arguments=ANY_ARGUMENTS) for n, o in OPERATIONS.items()])
)


@pytest.mark.parametrize(
    ("name", "arguments", "other"),
    [
        ("deleteRepo", {"repo": "r/branches/main"}, "deleteBranch"),
        ("deleteRepo", {"repo": "r/branches/release/1.0"}, "deleteBranch"),
        ("deleteRepo", {"owner": "o/r/branches", "repo": "main"}, "deleteBranch"),
        ("deleteRepo", {"repo": "r%2Fbranches%252Fmain"}, "deleteBranch"),
        ("deleteRepo", {"repo": "r/BR%41NCHES;v=1/main"}, "deleteBranch"),
        ("deleteRepo", {"owner": "a%2Fb", "repo": "r/branches/main"}, "deleteBranch"),
        ("deleteRepo", {"repo": ["r/branches/a", "b"]}, "deleteBranch"),
        ("deleteRepo", {"repo": "r/contents/a"}, "getFile"),
        ("deleteLabel", {"repo": "r/branches/a", "id": 1}, "deleteBranch"),
        ("deleteBranch", {"branch": "release/1.0/protection"}, "getProtection"),
        ("getRepo", {"owner": "issues", "repo": "search"}, "search"),
        ("getCommit", {"sha": "abc.diff"}, "getDiff"),
        ("deleteRepo", {"owner": "issues", "repo": "search"}, None),
        ("deleteBranch", {"branch": "release/1.0"}, None),
        ("deleteBranch", {"branch": "protection"}, None),
        ("getProtection", {"branch": "release/1.0"}, None),
        ("getFile", {"path": "docs/branches/main"}, None),
        ("getFile", {"path": "a/" * 30_000 + "b"}, None),
        ("getDiff", {"sha": "abc"}, None),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_path_may_not_fit_another_operation(name, arguments, other):
    verdict = judge(FORGE, {"owner": "o", "repo": "r"} | arguments, name)
    if other:
        assert verdict.reason.endswith(f"fit another operation, {OPERATIONS[other]}.")
    else:
        assert isinstance(verdict, Accept)


def test_an_operation_changes_no_fingerprint():
    assert tool(operation="GET /a/{id}").fingerprint == tool().fingerprint


PIECES = [*"ab./\\?#;%2eEf5&+ \t\n\r\0\x1f\xa0\ufeffé", "..", "%2e", "%2F", "%25", "%C2", "%A0"]
PIECES += ["a", "b", "/"] * 8
IN_NODE = """
import { readFileSync } from "node:fs";
const { pathFault } = await import(process.argv[1]);
const { tool, calls } = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(calls.map((call) => {
  const url = new URL(`http://app.test/api/${call.a}/to/${call.b}${call.c}`);
  return [pathFault(call, tool) === null, url.pathname, url.search + url.hash];
})));
"""


def test_a_url_parser_leaves_every_accepted_path_as_it_is_and_the_page_accepts_the_same():
    """Node's `URL` follows the WHATWG standard, as browsers do."""
    act, chance = tool(operation="GET /{a}/to/{b}{c}", arguments=ANY_ARGUMENTS), random.Random(1)
    calls = [
        {name: "".join(chance.choices(PIECES, k=chance.randint(1, 4))) for name in "abc"}
        for _ in range(20_000)
    ]
    answers = subprocess.check_output(
        ["node", "--input-type=module", "--eval", IN_NODE, PAGE_CHECK.as_uri()],
        input=json.dumps({"tool": act.model_dump(), "calls": calls}).encode(),
    )
    validator, accepted, moved = Validator(Manifest(tools=[act])), 0, 0
    for call, (page_accepts, path, rest) in zip(calls, json.loads(answers), strict=True):
        stays = (unquote(path), rest) == (unquote("/api/{a}/to/{b}{c}".format(**call)), "")
        assert isinstance(judge(validator, call), Accept) == page_accepts, call
        assert stays or not page_accepts, call
        accepted, moved = accepted + page_accepts, moved + (not stays)
    assert min(accepted, moved) > 500
