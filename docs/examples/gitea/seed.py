"""Fills a new Gitea through its API: three users, and a repository with 60 issues."""

from datetime import UTC, datetime, timedelta
from itertools import product
from typing import Any

from httpx2 import Client

USERS = ("admin", "writer", "reader")
PASSWORD = "sayso-example"
REPOSITORY = "acme/shop"

LABELS = {"bug": "d73a4a", "feature": "0e8a16", "docs": "0075ca", "stale": "cfd3d7"}
MILESTONES = ("Spring release", "Summer release", "Backlog")
LONG_THREAD, COMMENTS = 27, 45

PARTS = ["Checkout", "Search", "Basket", "Invoice", "Sign-in", "Wish list"]
PARTS += ["Order history", "Gift card", "Delivery", "Review"]
TROUBLES = {
    "page is slow on a phone": "bug",
    "form loses what was typed": "bug",
    "page needs a print view": "feature",
    "totals are rounded twice": "bug",
    "guide is out of date": "docs",
    "page should work offline": "feature",
}


def seed(gitea: Client) -> None:
    admin = _signed_in(gitea, "admin")
    for name in USERS[1:]:
        account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
        _post(gitea, admin, "/admin/users", **account, must_change_password=False)
    owner, name = REPOSITORY.split("/")
    _post(gitea, admin, "/orgs", username=owner)
    _post(gitea, admin, f"/orgs/{owner}/repos", name=name, private=True, auto_init=True)
    repository = f"/repos/{REPOSITORY}"
    for name, permission in ("writer", "write"), ("reader", "read"):
        url = f"/api/v1{repository}/collaborators/{name}"
        gitea.put(url, json={"permission": permission}, headers=admin).raise_for_status()

    writer, reader = _signed_in(gitea, "writer"), _signed_in(gitea, "reader")
    labels = {
        name: _post(gitea, writer, f"{repository}/labels", name=name, color=colour)["id"]
        for name, colour in LABELS.items()
    }
    milestones = [
        _post(gitea, writer, f"{repository}/milestones", title=title)["id"] for title in MILESTONES
    ]
    for number, (part, trouble) in enumerate(product(PARTS, TROUBLES), start=1):
        issue = _issue(number, f"{part} {trouble}")
        is_stale = number > 15 and number % 3 == 0
        issue["labels"] = [labels[TROUBLES[trouble]], *([labels["stale"]] if is_stale else [])]
        issue["milestone"] = milestones[number % len(milestones)]
        _post(gitea, writer, f"{repository}/issues", **issue)
    for number in range(1, COMMENTS + 1):
        body = f"Build {100 + number} took {900 - 7 * number} ms to show the page."
        author = reader if number % 2 else writer
        _post(gitea, author, f"{repository}/issues/{LONG_THREAD}/comments", body=body)


def _issue(number: int, title: str) -> dict[str, Any]:
    """The first ten are closed. The last forty fall due twice a day, around today."""
    step = f"Open the shop as a customer, and see that the {title.lower()}. It happens every time."
    steps = "\n".join(f"{count}. {step}" for count in range(1, 13 + number % 6))
    issue = {"title": title, "body": f"## Steps\n\n{steps}", "closed": number <= 10}
    if number > 20:
        morning = datetime.now(UTC).replace(hour=6, minute=0, second=0, microsecond=0)
        issue["due_date"] = (morning + timedelta(hours=12 * (number - 40))).isoformat()
    return issue


def register_app(gitea: Client, redirect_uri: str) -> dict[str, str]:
    """Makes the ticket endpoint an OAuth application, and gives its credentials."""
    app = _post(
        gitea,
        _signed_in(gitea, "admin", token_name="register"),
        "/user/applications/oauth2",
        name="Assistant",
        redirect_uris=[redirect_uri],
        confidential_client=True,
    )
    credentials = {name: app[name] for name in ("client_id", "client_secret")}
    return credentials | {"redirect_uri": redirect_uri}


def authorize(gitea: Client, sign_in_url: str, app: dict[str, str]) -> None:
    """Clicks "Authorize Application" for each user, as Gitea asks everyone to do once."""
    for name in USERS:
        with Client(base_url=gitea.base_url, trust_env=False, timeout=gitea.timeout) as browser:
            browser.post("/user/login", data={"user_name": name, "password": PASSWORD})
            browser.get(sign_in_url).raise_for_status()
            form = {"client_id": app["client_id"], "redirect_uri": app["redirect_uri"]}
            form |= {"granted": "true", "_csrf": browser.cookies["_csrf"]}
            granted = browser.post("/login/oauth/grant", data=form)
            if "code=" not in granted.headers.get("Location", ""):
                raise SystemExit(f"Gitea did not let {name} authorize the assistant.")


def _signed_in(gitea: Client, user: str, token_name: str = "seed") -> dict[str, str]:
    """A token, because Gitea takes long to check a password."""
    wanted = {"name": token_name, "scopes": ["all"]}
    made = gitea.post(f"/api/v1/users/{user}/tokens", json=wanted, auth=(user, PASSWORD))
    return {"Authorization": f"Bearer {made.raise_for_status().json()['sha1']}"}


def _post(gitea: Client, user: dict[str, str], path: str, **body: object) -> Any:
    return gitea.post(f"/api/v1{path}", json=body, headers=user).raise_for_status().json()
