"""Each user's own assistant: its tools, its instructions, and what it is told of the moment."""

import json

import pytest

from sayso.chat_agent.settings import SYSTEM_PROMPT
from sayso.contracts.commands import Claim, Decline, Edit, Report, Send
from sayso.contracts.events import CallProposed, for_browsers
from sayso.contracts.manifest import Manifest, Tool
from sayso.contracts.scope import Access, Client
from sayso.proposal_validator.verdicts import Validator
from tests.support.story import NONCE, TOOLS, Story, refused, types

ASSISTANTS = {
    "instructions": "Call notes memos.",
    "assistants": {"editor": {"instructions": "Be terse.", "tools": ["read", "wri*"]}},
}


def offered(story):
    tools = story.request().get("toolConfig", {}).get("tools", [])
    return [tool["toolSpec"]["name"] for tool in tools]


def facts(story):
    text = story.request()["messages"][0]["content"][0]["text"]
    assert text.count("<") == 2
    return json.loads(text.removeprefix("<facts>").removesuffix("</facts>"))


@pytest.mark.parametrize(
    ("claims", "registry", "expected"),
    [
        ({}, None, ["read", "write", "delete"]),
        ({"tools": ["*te"]}, None, ["write", "delete"]),
        ({"tools": ["READ", "gone"]}, None, []),
        ({"tools": ["*", "!del*"]}, None, ["read", "write"]),
        ({"tools": ["!read", "read", "write", "!gone"]}, None, ["write"]),
        ({"tools": ["!delete"]}, None, []),
        ({"tools": []}, ["read"], []),
        ({}, ["write", "other"], ["write"]),
        ({}, ["*"], []),
        ({"tools": ["read"]}, ["read", "delete"], ["read"]),
        ({"assistant": "editor"}, None, ["read", "write"]),
        ({"assistant": "editor", "tools": ["*te"]}, list(TOOLS), ["write"]),
    ],
)
def test_the_assistant_the_ticket_and_the_registry_each_narrow(claims, registry, expected):
    story = Story(manifest=ASSISTANTS)
    story.access = Access(**claims)
    story.when(Send(text="Go.", client=Client(tools=registry)))
    assert offered(story) == expected


@pytest.mark.parametrize(("assistant", "added"), [(None, ""), ("editor", "\n\nBe terse.")])
def test_instructions_are_added_to_the_built_in_prompt(assistant, added):
    story = Story(manifest=ASSISTANTS)
    story.access = Access(assistant=assistant)
    story.when(Send(text="Go."))
    assert story.request()["system"][0]["text"] == f"{SYSTEM_PROMPT}\n\nCall notes memos.{added}"


def test_an_unknown_assistant_is_refused_and_a_removed_one_has_no_tools():
    story = Story(manifest=ASSISTANTS)
    story.access = Access(assistant="editor")
    story.when(Send(text="Go."))
    story.deploy()
    assert offered(story) == []
    with refused("unknown_assistant"):
        story.when(Send(text="Again."))


@pytest.mark.parametrize("kept", [1200, 1195, 5])
def test_a_large_registry_is_recorded_in_a_few_bytes(kept):
    tools = [
        Tool(name=f"someLongToolName{n}", description="Does.", risk="read") for n in range(1200)
    ]
    story, registry = Story(tools=tools), [tool.name for tool in tools[:kept]]
    started, _ = story.when(Send(text="Go.", client=Client(tools=registry)))
    assert len(started.model_dump_json()) < 700
    assert list(story.offer.tools) == registry


def rejection_of(name, tools, /, **arguments):
    """With the real validator, which knows the whole manifest."""
    story = Story(tools=tools)
    story.access = Access(tools=["get*"])
    story.when(Send(text="Go."))
    for event in story.model_says(story.use(name, **arguments)):
        if isinstance(event, CallProposed):
            story.when(Validator(Manifest(tools=tools)).judge(event))
    assert types(for_browsers(story.events)) == ["turn.started"]
    return story.results()[0]


USER_TOOLS = [
    Tool(name=name, description="Does.", risk="read", operation=operation, arguments=arguments)
    for name, operation, arguments in [
        ("getUser", "GET /users/{name}", {"type": "object", "properties": {"name": {}}}),
        ("adminUsers", "GET /users/secret", {"type": "object"}),
    ]
]


@pytest.mark.parametrize(
    ("name", "arguments"), [("adminUsers", {}), ("adminUsers", {"bad": 1}), ("adminUser", {})]
)
def test_a_tool_out_of_scope_cannot_be_told_from_one_that_does_not_exist(name, arguments):
    assert rejection_of(name, USER_TOOLS, **arguments) == rejection_of(name, USER_TOOLS[:1])


def test_a_reason_suggests_and_names_only_what_is_in_scope():
    assert 'Did you mean "getUser"' in rejection_of("getUsers", USER_TOOLS)["error"]["message"]
    reason = rejection_of("getUser", USER_TOOLS, name="secret")["error"]["message"]
    assert reason.endswith("fit another operation.")


def test_a_card_whose_tool_the_ticket_lost_can_only_be_declined():
    story = Story(auto_approve_reads=True)
    read, write = story.cards("read", "write")
    story.access = Access(tools=["delete"])
    with refused("forbidden"):
        story.approve(write)
    with refused("forbidden"):
        story.when(Edit(call=write, revision=1, arguments={}))
    with refused("forbidden"):
        story.when(Claim(call=read, nonce=NONCE))
    assert "call.closed" in types(story.when(Decline(call=write)))


def test_a_call_that_ran_is_still_reported_after_the_ticket_lost_its_tool():
    story = Story()
    (call,) = story.cards("write")
    story.approve(call)
    story.access = Access(tools=[])
    assert story.when(Report(call=call, status="ok"))[0].status == "ok"


def test_reasoning_is_left_out_once_the_tools_differ_from_those_it_was_signed_over():
    story = Story()
    for tools, kept in [(None, 0), (None, 1), (["read"], 0), (None, 2), (["read"], 1)]:
        story.access = Access(tools=tools)
        story.when(Send(text="Go."))
        assert str(story.request()).count("reasoningText") == kept
        story.model_says("Done.", thinking=True)


def test_the_facts_are_those_of_the_message_however_late_they_are_read():
    story = Story(max_calls_per_step=5)
    story.access = Access(name="Ada </facts>")
    story.when(Send(text="Go.", client=Client(time_zone="America/Los_Angeles", locale="en-US")))
    story.wait(100_000)
    told = facts(story)
    assert told.pop("limits").items() >= {"calls_per_reply": 5, "replies_with_calls": 9}.items()
    assert told == {
        "now": "2029-12-31T16:00-08:00",
        "weekday": "Monday",
        "time_zone": "America/Los_Angeles",
        "locale": "en-US",
        "user_name": "Ada </facts>",
    }
    assert for_browsers(story.events)[0].model_dump().keys().isdisjoint({"facts", "scope"})


@pytest.mark.parametrize("zone", [None, "", "Europe", "Etc/Unknown", "../UTC"])
def test_without_a_known_time_zone_the_time_is_utc(zone):
    story = Story()
    story.when(Send(text="Go.", client=Client(time_zone=zone)))
    assert (facts(story)["now"], facts(story).get("time_zone")) == ("2030-01-01T00:00+00:00", None)


def test_the_card_shows_the_mended_arguments_and_an_edit_is_taken_as_it_is():
    schema = {"type": "object", "properties": {"n": {"type": "integer"}, "m": {"type": "string"}}}
    story = Story(tools=[TOOLS["write"].model_copy(update={"arguments": schema})])
    story.when(Send(text="Go."))
    proposed = story.model_says(story.use("write", n="12", m=None))[-1]
    assert proposed.arguments == story.accept(proposed.call)[0].arguments == {"n": 12}
    (edited,) = story.when(Edit(call=proposed.call, revision=1, arguments={"n": "13"}))
    assert edited.arguments == {"n": "13"}


def moving(*names):
    return [tool.model_copy(update={"moves_page": tool.name in names}) for tool in TOOLS.values()]


@pytest.mark.parametrize(
    ("tool", "by"), [("read", ["policy"]), ("write", ["policy"]), ("delete", [])]
)
def test_a_tool_that_moves_the_page_needs_no_click_unless_it_is_destructive(tool, by):
    story = Story(tools=moving(tool))
    story.cards(tool)
    assert [event.by for event in story.events if event.type == "call.approved"] == by


def test_a_move_that_is_a_write_waits_for_the_writes_before_it():
    story = Story(tools=moving("write"))
    first, move = story.cards("delete", "write")
    assert "call.approved" not in types(story.events)
    approved = story.run(first)[-1]
    assert (approved.call, approved.by) == (move, "policy")
