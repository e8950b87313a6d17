"""Previews, batches and undo through the headless client, as a bundler splits it."""

import json
import subprocess
from pathlib import Path

import pytest

from sayso.testing import Call, Reply
from tests.browser.cards.tracker import Tracker, close
from tests.browser.host import FILES, WEB
from tests.support.servers import wait_until
from tests.support.stack import SHARED, WITHOUT_DECORATOR, Stack

APP = Path(__file__).with_name("tracker_app")
SECRET = "Only-the-page-reads-this"
RENAME = Call("editIssue", {"id": 1, "title": "Renamed ", "milestone": 2})


class Tab:
    def __init__(self, page, url):
        self.page, self.sent, self.scripts = page, [], []
        page.on("websocket", lambda ws: ws.on("framesent", lambda frame: self.sent.append(frame)))
        page.on("request", lambda request: self.scripts.append(request.url))
        page.goto(url)
        self.until("client.state.connection === 'online'")

    def __call__(self, expression):
        return self.page.evaluate(expression)

    def until(self, expression):
        wait_until(lambda: self(f"window.client && Boolean({expression})"), expression)

    def until_cards(self, count, turn=1):
        ready = "calls().filter((call) => call.preview?.status !== 'loading')"
        self.until(f"client.state.turns.length === {turn} && {ready}.length === {count}")

    def until_idle(self):
        self.until("client.state.activity === 'idle'")

    def approve_all(self):
        assert self("client.decide({ approve: calls() })") is None


@pytest.fixture(scope="module")
def stack(tmp_path_factory, host_server):
    with Stack(
        tmp_path_factory.mktemp("tracker"),
        services=WITHOUT_DECORATOR,
        manifest=APP / "manifest.yaml",
        allowed_origins=host_server.url,
        always_allow=True,
        **SHARED,
    ) as stack:
        yield stack


@pytest.fixture(scope="module")
def chunks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chunks")
    flags = ["--bundle", "--splitting", "--format=esm", "--log-level=warning", f"--outdir={folder}"]
    subprocess.run([WEB / "node_modules/.bin/esbuild", APP / "app.js", *flags], check=True)
    return list(folder.iterdir())


@pytest.fixture
def api(stack, host_server, chunks, monkeypatch):
    for chunk in chunks:
        monkeypatch.setitem(FILES, f"/{chunk.name}", chunk)
    host_server.reset(stack.url)
    host_server.replies = tracker = Tracker(host_server)
    for number, issue in tracker.issues.items():
        issue["title"] = f"{SECRET} {number}"
    for number, milestone in tracker.milestones.items():
        milestone["title"] = f"{SECRET} release {number}"
    return tracker


@pytest.fixture
def open_tab(context, api):
    return lambda: Tab(context.new_page(), api.host.url)


@pytest.fixture
def tab(open_tab):
    return open_tab()


@pytest.fixture
def propose(tab, stack):
    def propose(*calls):
        stack.model.play([Reply(*calls), "Done.", "Noted."])
        tab("client.send('Go on')")
        tab.until_cards(len(calls))

    return propose


def test_no_preview_reaches_the_gateway_the_log_or_the_model(tab, propose, stack, api):
    propose(RENAME, *close(2))
    assert tab("calls()[0].preview.name") == f"{SECRET} 1"
    assert tab("calls()[0].preview.names.milestone[2]") == f"{SECRET} release 2"

    assert tab("client.approve(calls()[1])") is None
    api.issues[2]["title"] = f"{SECRET}, changed"
    assert tab("client.approve(calls()[0])") is None
    tab.until_idle()
    assert stack.model.statuses == ["ok", "error"]
    assert tab("calls()[1].error.message").startswith("Not run. Its object has changed")
    assert api.issues[2]["state"] == "open"

    stored = b"".join(f.read_bytes() for f in stack.folder.rglob("*") if f.is_file())
    assert b"Renamed" in stored
    assert SECRET.encode() not in stored
    assert SECRET not in json.dumps([tab.sent, stack.model.requests])

    # An undo is a recorded call with the old values, which the model still never gets.
    tab.until("calls()[0].undo")
    assert tab("client.undo([calls()[0]])") is None
    tab.until_cards(1, turn=2)
    tab.approve_all()
    tab.until_idle()
    assert api.issues[1]["title"] == f"{SECRET} 1"
    tab("client.send('Thanks')")
    tab.until("client.state.turns[2]?.outcome")
    assert SECRET not in json.dumps(stack.model.requests)


def test_a_stale_card_runs_nothing_until_it_is_approved_again(tab, propose, api):
    propose(RENAME)
    api.issues[1]["title"] = "Someone else's"
    assert tab("client.approve(calls()[0])")["code"] == "stale"
    assert tab("[calls()[0].preview.name, calls()[0].preview.changedSince]") == [
        "Someone else's",
        "card",
    ]
    assert "PATCH /api/issues/1" not in api.host.routes
    assert tab("client.approve(calls()[0])") is None
    tab.until_idle()
    assert api.issues[1]["title"] == "Renamed"


@pytest.mark.slow
def test_fifty_calls_run_in_the_approving_tab_and_another_undoes_them(tab, open_tab, propose, api):
    other = open_tab()
    propose(*close(*range(1, 51)))
    tab.approve_all()
    other.until("calls().filter((call) => call.undo === 'available').length === 50")
    tab.until_idle()
    assert {issue["state"] for issue in api.issues.values()} == {"closed"}
    assert tab("changes") == other("changes") == [f"1-1-{n}" for n in range(1, 51)]

    assert other("client.undo(calls())") is None
    other.until_cards(50, turn=2)
    assert other("calls().some((call) => call.preview.changedSince)") is False
    other.approve_all()
    tab.until("calls(0).every((call) => call.undo === 'done')")
    assert {issue["state"] for issue in api.issues.values()} == {"open"}
    patched = [route.split("/")[-1] for route in api.host.routes if route.startswith("PATCH")]
    assert patched == [str(n) for n in [*range(1, 51), *range(50, 0, -1)]]


def test_a_later_page_remembers_names_and_undos_until_they_are_erased(tab, open_tab, propose, api):
    propose(Call("deleteIssue", {"id": 1}), Call("createIssue", {"title": "New"}))
    tab.approve_all()
    tab.until("calls()[1].undo")
    tab.page.close()

    requests, later = len(api.host.calls), open_tab()
    later.until("calls()[1].undo === 'available'")
    assert later("[calls()[0].preview.name, changes]") == [f"{SECRET} 1", []]
    assert len(api.host.calls) == requests

    later.until_idle()
    api.issues[51]["state"] = "closed"
    assert later("client.undo([calls()[1]])") is None
    later.until_cards(1, turn=2)
    assert later("calls()[0].preview.changedSince") == "call"
    later.approve_all()
    later.until("calls(0)[1].undo === 'done'")
    assert 51 not in api.issues

    count = """new Promise((resolve) => {
      indexedDB.open("sayso:results:v1").onsuccess = ({ target: { result } }) => {
        const counting = result.transaction("results").objectStore("results").count();
        counting.onsuccess = () => resolve(counting.result);
      };
    })"""
    assert later(count) > 0
    assert later("client.erase(client.state.conversation)") is None
    wait_until(lambda: later(count) == 0, "the records to go")


def test_writes_on_one_object_do_not_make_each_other_stale(tab, propose, api):
    propose(RENAME, *close(1), Call("deleteIssue", {"id": 1}))
    tab.approve_all()
    tab.until_idle()
    assert tab("calls().map((call) => call.status)") == ["ok"] * 3
    assert tab("calls()[2].preview.name") == "Renamed"


def test_calls_that_were_always_allowed_can_be_undone(tab, propose):
    propose(*close(1, 2))
    assert tab("client.approve(calls()[0], { always: true })") is None
    tab.until("calls().every((call) => call.undo === 'available')")
    assert tab("calls()[1].approvedBy") == "always_allow"


def test_a_batch_goes_on_after_a_failure(tab, propose, api):
    del api.issues[2]
    propose(*close(1, 2, 3))
    assert tab("calls()[1].preview.status") == "missing"
    tab.approve_all()
    tab.until_idle()
    assert tab("calls().map((call) => call.canRetry)") == [False, True, True]
    assert tab("client.retry([calls()[2]])") is None
    tab.until_cards(1, turn=2)
    tab.approve_all()
    tab.until_idle()
    assert (api.issues[3]["state"], tab("calls(0)[2].canRetry")) == ("closed", False)


def test_the_code_is_fetched_for_the_first_card_which_says_if_that_fails(tab, propose, api):
    assert not any("previewer" in url for url in tab.scripts)
    tab.page.route("**/previewer-*.js", lambda route: route.abort())
    propose(RENAME)
    assert tab("calls()[0].preview.status") == "failed"
    assert tab("client.approve(calls()[0])") is None
    tab.until_idle()
    assert (api.issues[1]["title"], tab("calls()[0].undo")) == ("Renamed", None)
