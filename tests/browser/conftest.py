import pytest

from tests.browser.chat import Chat
from tests.browser.host import APP, Host
from tests.browser.network import Network
from tests.support.chromium import chromium
from tests.support.stack import SHARED, Stack


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def host_server():
    with Host() as host:
        yield host


@pytest.fixture(scope="package")
def notes_stack(tmp_path_factory, host_server):
    with Stack(
        tmp_path_factory.mktemp("notes"),
        source_folder=APP,
        manifest=APP / "manifest.json",
        allowed_origins=host_server.url,
        always_allow=True,
        attachments=True,
        replay_turns=4,
        **SHARED,
    ) as stack:
        stack.agent_settings = {}
        yield stack


@pytest.fixture
def agent_settings():
    """Override or parametrize this to run a test against a chat-agent with other settings."""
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
