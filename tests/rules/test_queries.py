"""What the model hears of a large result, and its queries to the whole."""

import pytest

from sayso.chat_agent.rules.calls import grant
from sayso.contracts.commands import Accept, Claim, Report, Send
from sayso.contracts.manifest import Tool
from sayso.contracts.query import QUERY
from sayso.contracts.results import Shortened
from sayso.contracts.scope import Client
from tests.support.story import NONCE, Story, types

LIST = Tool(name="list", description="Lists.", risk="read", headers=["X-Total-Count", "Set-Cookie"])
WRITE = Tool(name="write", description="Writes.", risk="write")


def story_on_a_page(can_query=True, tools=(LIST, WRITE), **settings):
    story = Story(tools=list(tools), **settings)
    story.when(Send(text="Go.", client=Client(can_query=can_query)))
    return story


def propose(story, *uses):
    """The events that follow each call's verdict."""
    story.model_says(*uses)
    tools = {**story.policy.tools, QUERY.name: QUERY}
    return [
        story.when(Accept(call=call.id, revision=1, definition=tools[call.tool]))
        for call in story.state.turn.calls.values()
    ]


def listed(story, **report):
    [[card]] = propose(story, story.use("list"))
    story.approve(card.call)
    story.when(Report(call=card.call, status="ok", **report))
    return story.results()[0]


def kept_as(name):
    return {"body": [1], "shortened": Shortened(bytes=9000, fields={}, name=name)}


def test_a_query_needs_no_click_and_reads_the_latest_shortened_result():
    story = story_on_a_page()
    listed(story, **kept_as("first"))
    assert listed(story, **kept_as("second"))["shortened"]["result"] == "second"
    listed(story, body="short")

    for _ in range(2):
        [[card, approval]] = propose(story, story.use(QUERY.name, query="@"))
        assert (card.arguments, approval.by) == ({"query": "@", "result": "second"}, "policy")
        story.when(Claim(call=card.call, nonce=NONCE))
        story.when(Report(call=card.call, status="ok", **kept_as(None)))

    [[card, _]] = propose(story, story.use(QUERY.name, query="@", result="first"))
    assert card.arguments["result"] == "first"


def test_a_result_that_was_not_kept_is_not_replaced_by_an_older_one():
    story = story_on_a_page()
    listed(story, **kept_as("first"))
    assert QUERY.name not in str(listed(story, **kept_as(None)))
    [[card, _]] = propose(story, story.use(QUERY.name, query="@"))
    assert card.arguments == {"query": "@"}


def test_a_query_cannot_mean_a_result_of_its_own_step():
    story = story_on_a_page()
    listed(story, **kept_as("first"))
    _, early = propose(story, story.use("list"), story.use(QUERY.name, query="@"))
    assert types(early) == ["call.rejected", "call.closed"]
    assert "same step" in early[0].reason


def test_a_query_that_fails_holds_up_no_write():
    story = story_on_a_page()
    [query, _], [write] = propose(story, story.use(QUERY.name, query="["), story.use("write"))
    story.when(Claim(call=query.call, nonce=NONCE))
    assert types(story.when(Report(call=query.call, status="error"))) == ["call.closed"]
    assert "call.released" in types(story.approve(write.call))


def test_a_page_that_cannot_query_leaves_the_model_no_word_of_it():
    story = story_on_a_page(can_query=False)
    listed(story, **kept_as("by-another-tab"))
    assert QUERY.name not in str(story.request())
    [events] = propose(story, story.use(QUERY.name, query="@"))
    assert "call.validated" not in types(events)


@pytest.mark.parametrize(
    ("setting", "own", "limit"), [(4096, None, 4096), (9000, None, 9000), (9000, 20_000, 20_000)]
)
def test_a_setting_and_a_tool_choose_the_limit(setting, own, limit):
    tool = LIST.model_copy(update={"result_bytes": own})
    story = story_on_a_page(tools=[tool], result_bytes=setting)
    [[card]] = propose(story, story.use("list"))
    story.approve(card.call)
    claim = Claim(call=card.call, nonce=NONCE)
    assert grant(story.state, claim, story.policy, story.now).result_bytes == limit
    story.when(Report(call=card.call, status="ok", body="x" * 30_000))
    assert len(story.results()[0]["body"].encode()) == limit


def test_only_listed_headers_are_passed_on_and_never_a_cookie():
    headers = {"X-Total-Count": "60", "Set-Cookie": "id=1", "Server": "test"}
    result = listed(story_on_a_page(), body=[], headers=headers)
    assert result == {"status": "ok", "headers": {"X-Total-Count": "60"}, "body": []}
