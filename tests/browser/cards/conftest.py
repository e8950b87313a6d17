"""These tests use the tracker in place of the notes app."""

import pytest

from tests.browser.cards.tracker import TRACKER_APP, Tracker
from tests.browser.host import FILES
from tests.browser.network import Network
from tests.support.stack import SHARED, WITHOUT_DECORATOR, Stack


@pytest.fixture(scope="package")
def tracker_stack(tmp_path_factory, host_server):
    with Stack(
        tmp_path_factory.mktemp("tracker"),
        services=WITHOUT_DECORATOR,
        manifest=TRACKER_APP / "manifest.yaml",
        allowed_origins=host_server.url,
        always_allow=True,
        **SHARED,
    ) as stack:
        yield stack


@pytest.fixture
def model(tracker_stack):
    tracker_stack.model.play([])
    yield tracker_stack.model
    assert tracker_stack.model.refusals == []


@pytest.fixture
def network(tracker_stack):
    with Network([tracker_stack["gateway"].port]) as network:
        yield network


@pytest.fixture(autouse=True)
def tracker(host, monkeypatch):
    monkeypatch.setitem(FILES, "/app.js", TRACKER_APP / "app.js")
    host.replies = Tracker(host)
    return host.replies
