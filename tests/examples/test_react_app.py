"""The app of the getting-started page, run with the packed browser package in a real browser."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.chat import Chat
from tests.demo.dev_process import Dev
from tests.support.servers import Process, free_port
from tests.support.stack import SAYSO

REPOSITORY = Path(__file__).parents[2]
EXAMPLE = REPOSITORY / "docs/examples/react-app"
GLUE = ["server/ticket.ts", "src/Assistant.tsx"]


def run(folder, *command):
    env = os.environ | {"PATH": f"{Path(SAYSO).parent}{os.pathsep}{os.environ['PATH']}"}
    env |= {"npm_config_update_notifier": "false"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """A copy outside the checkout, so that it has only what the tarball holds."""
    assert (EXAMPLE / "node_modules").is_dir(), "Run `make setup-tests` first."
    folder = tmp_path_factory.mktemp("greenhouse") / "app"
    stale = shutil.ignore_patterns("@sayso", ".vite")
    shutil.copytree(EXAMPLE, folder, symlinks=True, ignore=stale)
    run(folder, "npm", "pack", "--ignore-scripts", REPOSITORY / "web")
    (package := folder / "node_modules/@sayso/web").mkdir(parents=True)
    run(package, "tar", "-xzf", *folder.glob("*.tgz"), "--strip-components=1")
    run(folder, "npm", "run", "check")
    return folder


@pytest.fixture
def url(app, tmp_path):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with Dev(tmp_path, "--manifest", app / "tools.json", "--allow-origin", url) as dev:
        env = os.environ | {
            "SAYSO_TICKET_SECRET": (dev.data_dir / "ticket-secret").read_text(),
            "VITE_SAYSO_URL": f"ws://127.0.0.1:{dev.port}/ws",
        }
        vite = [app / "node_modules/.bin/vite", app, "--host", "127.0.0.1", "--port", str(port)]
        with Process(vite, port, tmp_path / "vite.log", env):
            yield url


@pytest.mark.slow
def test_calls_are_approved_declined_and_rejected(page, url):
    writes = []
    page.on("request", lambda sent: "/api/plants/" in sent.url and writes.append(sent))
    chat = Chat(page, url)

    chat.say('waterPlant {"id": 1, "ml": 250}')
    expect(chat.card("waterPlant")).to_contain_text(re.compile(r"Millilitres\s*250"))
    assert writes == []
    chat.click("Approve")
    expect(page.get_by_text("Basil (plant 1) has had 250 ml")).to_be_visible()
    chat.expect_answer(re.compile(r'"wateredMl": 250'))

    chat.say('waterPlant {"id": 1, "ml": 9000}')
    chat.expect_answer(re.compile("'ml' must be at most 2000"))

    chat.say('removePlant {"id": 2}')
    chat.click("Decline")
    expect(chat.answers).to_have_count(3)

    chat.say("signIn {}")
    with page.expect_response("**/api/session") as signing_in:
        chat.click("Approve")
    expect(chat.answers).to_have_count(4)
    assert signing_in.value.json()["token"] not in str(chat.frames)

    [write] = writes
    assert (write.url, write.post_data_json) == (f"{url}/api/plants/1/waterings", {"ml": 250})
    token = write.headers["authorization"].removeprefix("Bearer ")
    assert chat.frames
    assert token not in "".join(chat.frames)


@pytest.mark.slow
def test_the_tarball_has_a_readme_and_the_licence(app):
    package = app / "node_modules/@sayso/web"
    assert (package / "README.md").read_text().startswith("# @sayso/web")
    assert (package / "LICENSE").read_text() == (REPOSITORY / "LICENSE").read_text()


@pytest.mark.slow
def test_the_manifest_is_what_the_page_s_command_writes(app):
    written = run(app, SAYSO, "manifest", "from-openapi", "openapi.yaml")
    assert written == (EXAMPLE / "tools.json").read_text()


def test_the_page_shows_all_the_glue_and_it_is_short():
    guide = (REPOSITORY / "docs/getting-started.md").read_text(encoding="utf-8")
    ticket, route, assistant = re.findall(r"```tsx?\n(.*?)```", guide, re.DOTALL)
    assert [ticket, assistant] == [(EXAMPLE / name).read_text() for name in GLUE]
    assert route in (EXAMPLE / "server/api.ts").read_text()
    assert (ticket + route + assistant).count("\n") <= 40
