"""One function serves a whole imported API, through fetch and through Axios."""

from email import message_from_bytes
from pathlib import Path

import pytest
from typer.testing import CliRunner

from sayso.cli.manifest import app
from sayso.testing import Call
from tests.browser.chat import Chat
from tests.browser.host import FILES
from tests.support.stack import WITHOUT_DECORATOR, Stack

TESTS = Path(__file__).parents[1]
APP = """
import { createClient } from "/sayso.js";
import { routes } from "/routes.js";
import axios from "/axios.js";

document.querySelector("sayso-chat").client = createClient({
  url: (await (await fetch("/config")).json()).socket,
  ticket: async () => (await fetch("/ticket")).text(),
  routes,
  %s
});
"""
FETCH = "request: (request, { signal }) => fetch(request.url, { ...request, signal }),"
AXIOS = "request: (request, { signal }) => axios({ ...request, data: request.body, signal }),"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    for command in (
        f"from-openapi {TESTS}/manifests/forge.swagger.yaml -o {folder}/tools.json",
        f"routes {folder}/tools.json -o {folder}/routes.js",
    ):
        CliRunner().invoke(app, command, catch_exceptions=False)
    return folder


@pytest.fixture(scope="module")
def stack(folder, host_server):
    with Stack(
        folder,
        services=WITHOUT_DECORATOR,
        manifest=folder / "tools.json",
        allowed_origins=host_server.url,
        auto_approve_reads=True,
    ) as stack:
        yield stack


@pytest.fixture
def open_app(page, stack, folder, host_server, tmp_path, monkeypatch):
    def open_app(options, routes=lambda text: text):
        (tmp_path / "app.js").write_text(APP % options)
        (tmp_path / "routes.js").write_text(routes((folder / "routes.js").read_text()))
        for name in ("app.js", "routes.js"):
            monkeypatch.setitem(FILES, f"/{name}", tmp_path / name)
        monkeypatch.setitem(FILES, "/axios.js", TESTS / "sdks/node_modules/axios/dist/esm/axios.js")
        host_server.reset(stack.url)
        return Chat(page, host_server.url)

    return open_app


def run(chat, stack, call):
    stack.model.play([call, f"Ran {call.name}."])
    chat.say("Go on")
    if call.name != "listTickets":
        chat.click("Approve")
    chat.expect_answer(f"Ran {call.name}.")
    [result] = stack.model.heard[-1].results
    return result


@pytest.mark.parametrize("options", [FETCH, AXIOS], ids=["fetch", "axios"])
def test_the_api_gets_each_call_as_its_document_says(open_app, stack, host_server, options):
    chat = open_app(options)
    calls = {
        "GET /api/v1/tickets?page=2&labels=a%26b%2Cc&state%5B%5D=new&state%5B%5D=old": Call(
            "listTickets", {"page": 2, "labels": ["a&b", "c"], "state": ["new", "old"]}
        ),
        "PATCH /api/v1/branches/release%2F1.0": Call(
            "renameBranch", {"name": "release/1.0", "body": {"name": "stable", "note": None}}
        ),
        "POST /api/v1/notes": Call("addNote", {"text": "é = 1", "tags": ["a", "b"]}),
        "POST /api/v1/scans": Call("addScan", {"title": "Page 1"}),
    }
    host_server.replies = dict.fromkeys(calls, (200, {"id": 7}))
    assert [run(chat, stack, call).status for call in calls.values()] == ["ok"] * 4
    assert host_server.routes == list(calls)

    _, branch, note, scan = host_server.calls
    assert branch.body == {"name": "stable", "note": None}
    assert note.body == b"text=%C3%A9+%3D+1&tags=a%7Cb"
    assert note.headers["Content-Type"].startswith("application/x-www-form-urlencoded")
    head = f"Content-Type: {scan.headers['Content-Type']}\r\n\r\n".encode()
    [part] = message_from_bytes(head + scan.body).get_payload()
    assert (part.get_param("name", header="Content-Disposition"), part.get_payload()) == (
        "title",
        "Page 1",
    )


def test_a_hand_written_entry_wins(open_app, stack, host_server):
    chat = open_app(FETCH + 'tools: { listTickets: () => fetch("/api/notes") },')
    assert "Water the plants" in run(chat, stack, Call("listTickets", {})).text
    assert host_server.routes == ["GET /api/notes"]


def test_an_argument_that_is_newer_than_the_routes_is_never_dropped(open_app, stack, host_server):
    chat = open_app(FETCH, routes=lambda text: text.replace(',"tags"]', "]"))
    result = run(chat, stack, Call("addNote", {"text": "a", "tags": ["private"]}))
    assert result.status == "error"
    assert "Not run. The page's routes do not match the manifest." in result.text
    assert host_server.routes == []
