"""The Gitea example as `make example-gitea` starts it. All tests share one, and one seed."""

import re
import subprocess
import sys
from itertools import count, takewhile
from pathlib import Path

import httpx2
import pytest

from tests.browser.chat import Chat
from tests.support.chromium import PATIENCE_MS
from tests.support.servers import Process, free_port, wait_until

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "docs/examples/gitea"
REPOSITORY = "/repos/acme/shop"


class Example(Process):
    def __init__(self, folder):
        find = [ROOT / "deploy/tools/conda-program.sh", "gitea"]
        program, port = subprocess.check_output(find, text=True).strip(), free_port()
        command = [sys.executable, EXAMPLE / "run.py", program, "--port", str(port)]
        super().__init__(command, port, folder / "example.log")
        self.url = f"http://127.0.0.1:{port}"

    def printed(self, before):
        return re.search(rf"{before} +(\S+)", self.log)[1]

    def api(self, path, method="GET", **options):
        """Asks Gitea itself, as its admin."""
        admin = "admin", self.printed("the password")
        url = f"{self.url}/api/v1{path}"
        return httpx2.request(method, url, auth=admin, timeout=60, trust_env=False, **options)

    def issues(self, **filters):
        path = f"{REPOSITORY}/issues"
        pages = (self.api(path, params=filters | {"page": page}).json() for page in count(1))
        return [issue for page in takewhile(bool, pages) for issue in page]


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    example = Example(tmp_path_factory.mktemp("gitea")).start()
    try:
        wait_until(lambda: "Ctrl-C" in example.log or example.child.poll(), "the example", 170)
        assert example.child.poll() is None, example.log
        yield example
    finally:
        example.terminate()


@pytest.fixture
def sign_in(gitea, browser):
    """Signs a user in to a new browser profile, and gives the chat beside the list of issues."""
    contexts, errors = [], []

    def sign_in(user, **profile):
        contexts.append(context := browser.new_context(**profile))
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda uncaught: errors.append(str(uncaught.error)))
        page = context.new_page()
        page.goto(gitea.printed("ready at"))
        page.locator("#user_name").fill(user)
        page.locator("#password").fill(gitea.printed("the password"))
        page.get_by_role("button", name="Sign In", exact=True).click()
        page.wait_for_url(f"{gitea.url}/acme/shop/issues")
        return Chat(page, page.url)

    yield sign_in
    for context in contexts:
        context.close()
    assert errors == []
