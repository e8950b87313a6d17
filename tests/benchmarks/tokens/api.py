"""A stand-in for five of GitHub's operations, on the web app of the browser tests.

Each record is the example in GitHub's own description, so it has a real record's fields and size.
Only the values that the jobs ask about are ours.
"""

import json
from urllib.parse import parse_qsl

from tests.browser.host import Host

REPOSITORY = {"owner": "acme", "repo": "shop"}
_PATH = "/api/repos/acme/shop"
_PARTS = ("checkout", "search", "cart", "invoice", "profile", "export")
_FAULTS = ("is slow", "shows the wrong total", "loses its filter", "overflows", "logs an error")
_WORKFLOWS = ("e2e", "lint", "e2e", "unit", "release", "unit", "e2e")


class GitHubStandIn(Host):
    def __init__(self, description):
        super().__init__()
        examples = json.loads(description.read_bytes())["components"]["examples"]
        self._issue = examples["issue-items"]["value"][0]
        self._comment = examples["issue-comment-items"]["value"][0]
        self._pull = examples["pull-request-simple-items"]["value"][0]
        self._run = examples["workflow-run-paginated"]["value"]["workflow_runs"][0]

    def reset(self, socket_url):
        super().reset(socket_url)
        issues = [self._numbered_issue(number) for number in range(60, 0, -1)]
        comments = [self._comment | {"id": n, "body": _comment_text(n)} for n in range(1, 81)]
        pulls = [self._pull | {"number": n, "draft": n % 9 == 0} for n in range(140, 100, -1)]
        runs = [self._failed_run(id) for id in range(50)]
        replies = {
            f"GET {_PATH}/issues?per_page=100": issues,
            f"GET {_PATH}/issues?labels=bug&per_page=100": [i for i in issues if i["labels"]],
            f"GET {_PATH}/issues/12/comments?per_page=100": comments,
            f"GET {_PATH}/pulls?per_page=100": pulls,
            f"GET {_PATH}/actions/runs?per_page=100&status=failure": {
                "total_count": len(runs),
                "workflow_runs": runs,
            },
        }
        replies |= {f"PATCH {_PATH}/issues/{i['number']}": i | {"state": "closed"} for i in issues}
        self.replies = _Replies({route: (200, body) for route, body in replies.items()})

    @property
    def writes(self):
        return [(call.route, call.body) for call in self.calls if not call.route.startswith("GET")]

    def _numbered_issue(self, number):
        title = f"The {_PARTS[number % 6]} page {_FAULTS[number % 5]}"
        return self._issue | {
            "number": number,
            "title": "Login timeout after five minutes" if number == 23 else title,
            "labels": self._issue["labels"] if number % 5 < 3 else [],
        }

    def _failed_run(self, id):
        name = _WORKFLOWS[id % len(_WORKFLOWS)]
        path = f".github/workflows/{name}.yml"
        return self._run | {"id": id, "name": name, "path": path, "conclusion": "failure"}


def _comment_text(number):
    if number == 80:
        return "Fixed in 4.2, please update."
    return f"I see this too, on build {number}. It starts after the second reload of the page."


class _Replies(dict):
    """The order of a query's parameters does not matter."""

    def get(self, route, default):
        path, mark, query = route.partition("?")
        query = "&".join(f"{name}={value}" for name, value in sorted(parse_qsl(query)))
        return super().get(path + mark + query, default)
