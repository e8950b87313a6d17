"""An issue tracker whose manifest has titles, previews and undo, and whose API keeps its data."""

from pathlib import Path

from sayso.testing import Call

TRACKER_APP = Path(__file__).with_name("tracker_app")
NOT_FOUND = 404, {"detail": "Not found"}


class Tracker:
    """A stand-in for an API that keeps its issues. It takes the place of the host's replies."""

    def __init__(self, host):
        self.host, self.refusals = host, {}
        common = {"body": "", "state": "open", "milestone": 1, "labels": ["bug"], "comments": 3}
        self.issues = {n: {"id": n, "title": f"Fault {n}", **common} for n in range(1, 51)}
        self.milestones = {1: {"title": "Spring release"}, 2: {"title": "Summer release"}}

    @property
    def writes(self):
        return [route for route in self.host.routes if not route.startswith("GET")]

    @property
    def closed(self):
        return [number for number, issue in self.issues.items() if issue["state"] == "closed"]

    def get(self, route, _):
        if route in self.refusals:
            return self.refusals[route]
        method, path = route.split()
        body = next(call.body for call in reversed(self.host.calls) if call.route == route)
        if method == "POST":
            number = max(self.issues) + 1
            self.issues[number] = {"id": number, "state": "open", "comments": 0, **body}
            return 201, self.issues[number]
        number = int(path.rpartition("/")[2])
        objects = self.milestones if "milestones" in path else self.issues
        if number not in objects:
            return NOT_FOUND
        if method == "DELETE":
            del objects[number]
            return 204, None
        objects[number].update(body or {})
        # Real APIs tidy what they are sent, so a stored value can differ from the argument.
        if body and "title" in body:
            objects[number]["title"] = body["title"].strip()
        return 200, objects[number]


def close(*numbers):
    return [Call("editIssue", {"id": number, "state": "closed"}) for number in numbers]


def delete(*numbers):
    return [Call("deleteIssue", {"id": number}) for number in numbers]
