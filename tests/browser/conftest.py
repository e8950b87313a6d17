import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chat import Chat
from tests.browser.host import APP, Host
from tests.browser.network import Network
from tests.support.stack import Stack

PATIENCE_MS = 30_000
CHROMIUM_NAMES = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
]
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def launch_chromium(playwright):
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    assert path, "Chromium is not on PATH. `make test` installs it."
    return playwright.chromium.launch(executable_path=path, args=OFFLINE_FLAGS)


# Not for the whole session: while Playwright runs, its event loop keeps async tests from starting.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        yield browser
        browser.close()


@pytest.fixture
def context(browser):
    """One browser profile. Its pages are tabs that share storage."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE_MS)
    errors = []
    context.on("weberror", lambda uncaught: errors.append(str(uncaught.error)))
    yield context
    context.close()
    assert errors == []


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture(scope="session")
def host_server():
    with Host() as host:
        yield host


@pytest.fixture(scope="session")
def notes_stack(tmp_path_factory, host_server):
    with Stack(
        tmp_path_factory.mktemp("notes"),
        source_folder=APP,
        manifest=APP / "manifest.json",
        allowed_origins=host_server.url,
        always_allow=True,
        attachments=True,
        replay_turns=4,
    ) as stack:
        stack.agent_settings = {}
        yield stack


@pytest.fixture
def agent_settings():
    """Parametrize this to run a test against a chat-agent with other settings."""
    return {}


@pytest.fixture
def model(notes_stack, agent_settings):
    if notes_stack.agent_settings != agent_settings:
        notes_stack.replicas["chat-agent"].pop().terminate()
        notes_stack.start("chat-agent", **agent_settings).ready()
        notes_stack.agent_settings = agent_settings
    notes_stack.model.play([])
    yield notes_stack.model
    assert notes_stack.model.refusals == []


@pytest.fixture
def network(notes_stack):
    with Network([notes_stack["gateway"].port]) as network:
        yield network


@pytest.fixture
def host(host_server, network):
    """The notes app, with a new user signed in."""
    host_server.reset(network.url)
    return host_server


@pytest.fixture
def open_chat(context, host, model):
    chats = []

    def open_in_new_tab():
        chats.append(Chat(context.new_page(), host.url))
        return chats[-1]

    yield open_in_new_tab
    assert [violation for chat in chats for violation in chat.violations] == []


@pytest.fixture
def chat(open_chat):
    return open_chat()
