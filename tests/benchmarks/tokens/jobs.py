"""Five jobs. Both sides make the same API calls, and differ in how they find and read them.

A job's `work` is a generator: it yields the model's replies, is sent each next request, and
returns the answer. See `models` for what it can ask of a side.
"""

from collections.abc import Callable
from statistics import mode
from typing import NamedTuple

from tests.benchmarks.tokens.api import REPOSITORY

ALL = REPOSITORY | {"per_page": 100}

SEARCH_WORDS = {
    "issuesListForRepo": "list repository issues only open",
    "issuesListComments": "list issue comments",
    "issuesUpdate": "update edit an issue",
    "pullsList": "list pull requests specified repository",
    "actionsListWorkflowRunsForRepo": "list workflow runs for a repository",
}
"""What a side searches for if it lacks a tool. Each finds it at the first try."""


class Job(NamedTuple):
    name: str
    question: str
    answer: str
    work: Callable
    writes: tuple = ()


def _count_bugs(model):
    yield from model.find("issuesListForRepo")
    bugs = yield from model.call("issuesListForRepo", ALL | {"labels": "bug"})
    return f"{model.length(bugs)} bugs are open."


def _last_comment(model):
    yield from model.find("issuesListComments")
    comments = yield from model.call("issuesListComments", ALL | {"issue_number": 12})
    return (yield from model.last_body(comments))


def _drafts(model):
    yield from model.find("pullsList")
    pulls = yield from model.call("pullsList", ALL)
    return ", ".join(map(str, (yield from model.draft_numbers(pulls))))


def _close_by_title(model):
    yield from model.find("issuesListForRepo", "issuesUpdate")
    issues = yield from model.call("issuesListForRepo", ALL)
    number = yield from model.number_with_title(issues, "timeout")
    yield from model.call("issuesUpdate", REPOSITORY | {"issue_number": number, "state": "closed"})
    return f"I closed issue {number}."


def _worst_workflow(model):
    yield from model.find("actionsListWorkflowRunsForRepo")
    runs = yield from model.call("actionsListWorkflowRunsForRepo", ALL | {"status": "failure"})
    return mode((yield from model.workflow_paths(runs)))


def _greet(model):
    yield from ()
    return "Hello."


GREETING = Job("Greeting", "Hello", "Hello.", _greet)
JOBS = (
    Job("Count", "How many open issues in acme/shop are bugs?", "36 bugs are open.", _count_bugs),
    Job(
        "Last comment",
        "What does the last comment on issue 12 in acme/shop say?",
        "Fixed in 4.2, please update.",
        _last_comment,
    ),
    Job(
        "Filter",
        "Which open pull requests in acme/shop are still drafts?",
        "135, 126, 117, 108",
        _drafts,
    ),
    Job(
        "Find and write",
        "Close the issue in acme/shop about the login timeout",
        "I closed issue 23.",
        _close_by_title,
        writes=(("PATCH /api/repos/acme/shop/issues/23", {"state": "closed"}),),
    ),
    Job(
        "Tally",
        "Which workflow in acme/shop has the most failed runs?",
        ".github/workflows/e2e.yml",
        _worst_workflow,
    ),
)
