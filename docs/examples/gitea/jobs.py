"""What the stand-in for a model can do. It knows no tool's name, and nothing of the seed."""

import json
import re
from collections import Counter
from datetime import datetime, timedelta
from itertools import chain
from math import ceil
from typing import Any

from turn import ReplyNow, Turn, job, script

__all__ = ["script"]


@job("Count the issues by label")
def count_by_label(turn: Turn) -> str:
    issues = query_issues(turn, "[].{labels: labels[].name}", state="all")
    counts = Counter(label for issue in issues for label in issue["labels"])
    lines = [f"{label}: {count}" for label, count in sorted(counts.items())]
    return listing(f"There are {len(issues)} issues.", lines)


@job("What is the last comment on issue NUMBER?")
def last_comment(turn: Turn, number: str) -> str:
    tool = turn.tool("List all comments on an issue")
    comments = turn.call(tool, **repository(turn), index=number.removeprefix("#"))
    [thread] = turn.query("{count: length(@), by: [-1].user.login, text: [-1].body}", comments)
    if not thread["count"]:
        return "It has no comments."
    return f"The last of {thread['count']} comments is by {thread['by']}: {thread['text']}"


@job("What is due this week?")
def due_this_week(turn: Turn) -> str:
    monday = turn.now.date() - timedelta(days=turn.now.weekday())
    # Dates compare as text, whatever their time zone, so the query takes two more days each side.
    first, last = monday - timedelta(days=2), monday + timedelta(days=9)
    near = f"[?due_date >= '{first}' && due_date < '{last}'].[due_date, number, title]"
    lines = []
    for due, number, title in sorted(query_issues(turn, f"[?due_date] | {near}", state="open")):
        day = datetime.fromisoformat(due).astimezone(turn.now.tzinfo).date()
        if 0 <= (day - monday).days < 7:
            lines.append(f"{day:%A}: #{number} {title}")
    return listing(f"{len(lines)} open issues are due in the week of {monday}.", lines)


@job("Tell me about issue NUMBER")
def describe_issue(turn: Turn, number: str) -> str:
    number, here = number.removeprefix("#"), repository(turn)
    [name] = turn.query("[full_name]", turn.call(turn.tool("Get a repository"), **here))[0]
    [issue] = turn.try_each(turn.tool("Get an issue"), [here | {"index": int(number)}])
    if issue.status != "ok":
        return f"There is no issue #{number} in {name}."
    [(title, milestone)] = turn.query("[title, milestone.title]", issue)
    return f"#{number} in {name} is “{title}”, and is planned for {milestone or 'no milestone'}."


@job("Rename milestone OLD to NEW")
def rename_milestone(turn: Turn, old: str, new: str) -> str:
    tool = turn.tool("Get all of a repository's opened milestones")
    [milestones] = turn.query("[].[title, id]", turn.call(tool, **repository(turn), name=old))
    ids = [id for title, id in milestones if title.lower() == old.lower()]
    if not ids:
        return f"No open milestone is called {old}."
    tool = turn.tool("Update a milestone")
    renamed = turn.call(tool, **repository(turn), id=str(ids[0]), title=new)
    return f"The milestone is now called {renamed.body['title']}."


@job("Close the issues labelled LABEL")
def close_issues(turn: Turn, label: str) -> str:
    # Gitea ignores a label that it does not know, and would list every issue.
    labelled = f"[?contains(labels[].name, `{json.dumps(label)}`)].number"
    numbers = sorted(query_issues(turn, labelled, state="open", labels=label))
    edits = [repository(turn) | {"index": number, "state": "closed"} for number in numbers]
    results = turn.try_each(turn.tool("Edit an issue"), edits)
    return f"I closed {sum(result.status == 'ok' for result in results)} of {len(numbers)} issues."


@job("File a bug with this screenshot")
def file_bug(turn: Turn) -> str:
    if not (names := [file["name"] for file in turn.request.files]):
        return "Attach the screenshot first."
    here = repository(turn)
    created = turn.call(turn.tool("Create an issue"), **here, title=f"Bug shown in {names[0]}")
    [number] = turn.query("number", created)
    uploads = [here | {"index": number, "attachment": name} for name in names]
    turn.call_each(turn.tool("Create an issue attachment"), uploads)
    return f"I filed #{number}, and attached {', '.join(names)}."


@job("Delete the user NAME")
def delete_user(turn: Turn, name: str) -> str:
    turn.call(turn.tool("Delete a user"), username=name)
    return f"I deleted {name}."


@job("Call TOOL with JSON")
def call_by_name(turn: Turn, tool: str, arguments: str) -> str:
    """Proposes a tool that it may never have been shown, as a model that guesses would."""
    try:
        [result] = turn.call_each(tool, [json.loads(arguments)])
    except ValueError:
        return 'Give the arguments as JSON, such as {"limit": 5}.'
    return f"```json\n{json.dumps(result.body, indent=2)}\n```"


def repository(turn: Turn) -> dict[str, Any]:
    """The one whose page the user is on."""
    path = turn.request.context.get("details", {}).get("path", "")
    if found := re.match(r"/(?P<owner>[^/]+)/(?P<repo>[^/]+)", path):
        return found.groupdict()
    raise ReplyNow("Open a repository first.")


def query_issues(turn: Turn, query: str, **filters: str) -> list[Any]:
    """Puts a query that gives a list to every page of the issues, and joins the answers."""
    tool = turn.tool("List a repository's issues")
    arguments = repository(turn) | filters | {"type": "issues", "limit": 100}
    first = turn.call(tool, **arguments)
    # The API may give fewer than were asked for. A shortened list ends by saying how many it has.
    size = len(first.body)
    if "shortened" in first.json and isinstance(note := first.body[-1], str):
        size = int(re.findall(r"\d+", note)[0])
    headers = {name.lower(): value for name, value in first.json["headers"].items()}
    pages = ceil(int(headers["x-total-count"]) / size) if size else 1
    rest = turn.call_each(tool, [arguments | {"page": page} for page in range(2, pages + 1)])
    return list(chain.from_iterable(turn.query(query, first, *rest)))


def listing(heading: str, lines: list[str]) -> str:
    return "\n- ".join([f"{heading}\n", *lines])
