"""No argument steers a call to another route, although the app's SDK does not encode paths.

The manifest is as the first release imported it, unedited.
"""

import sys
from pathlib import Path

import pytest

from sayso.testing import Call
from tests.browser.chat import Chat
from tests.support.stack import WITHOUT_DECORATOR, Stack

APP = Path(__file__).with_name("forge_app")
BRANCH = {"owner": "o", "repo": "r", "branch": "release/1.0"}
DELETES_THE_REPOSITORY = Call("deleteBranch", BRANCH | {"branch": "old/../.."})
READS_THE_EMAILS = Call("getRepo", {"owner": "../user", "repo": "emails?"})
WITHOUT_PATH_CHECK = """
from sayso.cli.main import main
from sayso.proposal_validator import verdicts
verdicts.path_faults = lambda *_: []
main()
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory, host_server):
    with Stack(
        tmp_path_factory.mktemp("forge"),
        services=WITHOUT_DECORATOR,
        manifest=APP / "manifest.json",
        allowed_origins=host_server.url,
        auto_approve_reads=True,
    ) as stack:
        yield stack


@pytest.fixture
def chat(page, stack, host_server):
    host_server.reset(stack.url)
    page.route("**/app.js", lambda route: route.fulfill(path=APP / "app.js"))
    return Chat(page, host_server.url)


@pytest.fixture
def validator_without_path_check(stack):
    stack["proposal-validator"].terminate()
    stand_in = stack.start("proposal-validator", program=[sys.executable, "-c", WITHOUT_PATH_CHECK])
    yield stand_in.ready()
    stand_in.terminate()
    stack["proposal-validator"].start().ready()


def last_result(stack):
    [result] = stack.model.heard[-1].results
    return result


@pytest.mark.parametrize("call", [DELETES_THE_REPOSITORY, READS_THE_EMAILS], ids=lambda c: c.name)
def test_the_validator_keeps_the_call_from_the_page(chat, stack, host_server, call):
    stack.model.play([call, "I cannot."])
    chat.say("Go on")
    chat.expect_answer("I cannot.")
    assert last_result(stack).status == "rejected"
    assert "goes into a URL's path" in last_result(stack).text
    assert not any("../" in frame for frame in chat.frames)
    assert host_server.routes == []


def test_a_branch_may_have_a_slash(chat, stack, host_server):
    stack.model.play([Call("deleteBranch", BRANCH), "Deleted."])
    chat.say("Delete release/1.0")
    chat.click("Approve")
    chat.expect_answer("Deleted.")
    assert host_server.routes == ["DELETE /api/repos/o/r/branches/release/1.0"]


@pytest.mark.usefixtures("validator_without_path_check")
def test_the_page_refuses_what_a_validator_let_through(chat, stack, host_server):
    stack.model.play([DELETES_THE_REPOSITORY, "Not deleted.", READS_THE_EMAILS, "Not read."])
    chat.say("Delete the old branch")
    chat.click("Approve")
    chat.expect_answer("Not deleted.")
    assert "could lead to another route" in last_result(stack).text
    chat.say("Show the repository")
    chat.expect_answer("Not read.")
    assert "could lead to another route" in last_result(stack).text
    assert host_server.routes == []
