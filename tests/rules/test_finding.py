"""A manifest with `search`, as the model meets it."""

import json

import pytest

from sayso.chat_agent.prompting.signatures import signature
from sayso.chat_agent.rules.internal_commands import Summarise
from sayso.contracts.commands import Reject, Send
from sayso.contracts.events import HistorySummarised, for_browsers
from sayso.contracts.history import ToolUse, Usage
from sayso.contracts.manifest import Tool
from sayso.contracts.scope import Access, Client
from sayso.runtime.json_tree import size_in_bytes
from tests.support.story import Story, types


def tool(name, description, risk="read", required=(), **fields):
    arguments = {"type": "object", "properties": fields, "required": list(required)}
    return Tool(name=name, description=description, risk=risk, arguments=arguments)


LIST_BOOKS = tool(
    "listBooks",
    "Lists books.",
    required=["shelf"],
    shelf={"type": "integer"},
    sort={"enum": ["title", "year"], "description": "The order"},
)
LIBRARY = [
    LIST_BOOKS,
    tool("burnBooks", "Destroys books.", "destructive"),
    tool("payFine", "Pays a fine.", "write"),
    tool("getMe", "Gets the user."),
]
HUGE = {f"field{n}": {"type": "string", "description": "Hello <é> " * 40} for n in range(200)}


@pytest.fixture
def story():
    story = Story(tools=LIBRARY, manifest={"search": True, "pinned": ["get*"]})
    story.access = Access(tools=["list*", "pay*", "get*"])
    story.when(Send(text="Which books are there?"))
    return story


def matches(story):
    """For each of the user's messages, the tools that came with it."""
    texts = (b.get("text", "") for m in story.request()["messages"] for b in m["content"])
    return [json.loads(t[7:-8]) for t in texts if t.startswith("<tools>")]


def wrapped(**arguments):
    return ToolUse(id="wrapped", name="sayso_call", arguments=arguments)


def test_the_model_gets_two_tools_the_pinned_ones_and_the_matches_in_scope(story):
    listed = [tool["toolSpec"]["name"] for tool in story.request()["toolConfig"]["tools"]]
    assert listed == ["getMe", "sayso_find_tools", "sayso_call"]
    described = "Lists books. [read] {shelf: integer, sort?: 'title'|'year' /* The order */}"
    assert matches(story) == [{"listBooks": described}]
    assert "listBooks" not in str(for_browsers(story.events))


def test_a_match_is_described_once_and_again_when_a_summary_has_removed_that(story):
    story.model_says("Many.", thinking=True)
    story.when(Send(text="Which books?"))
    first, second = matches(story)
    assert second == {"listBooks": "as above"}
    assert "reasoningText" in str(story.request())
    summary = HistorySummarised(summary="Books.", first_kept_turn=2, usage=Usage())
    story.when(Summarise(story.begin(), summary))
    assert matches(story) == [first]


@pytest.mark.parametrize(
    ("query", "found"), [("pay a fine", ["payFine"]), ("payFine", ["payFine"]), ("destroy", [])]
)
def test_a_search_needs_no_browser(story, query, found):
    events = story.model_says(story.use("sayso_find_tools", query=query))
    assert types(events) == ["step.recorded", "call.closed", "step.requested"]
    assert for_browsers(events) == []
    assert list(story.results()[0]["body"]["tools"]) == found


def test_the_exact_name_of_a_tool_out_of_scope_does_not_find_it(story):
    story.model_says(story.use("sayso_find_tools", query="burnBooks"))
    assert "burnBooks" not in story.results()[0]["body"]["tools"]


@pytest.mark.parametrize(
    "use",
    [
        wrapped(tool="listBooks", arguments={"shelf": 1}),
        wrapped(tool="listBooks", arguments='{"shelf": "1"}'),
        wrapped(tool="listBooks", shelf=1),
        ToolUse(id="direct", name="listBooks", arguments={"shelf": 1}),
    ],
)
def test_events_see_the_real_tool_and_the_vendor_only_listed_ones(story, use):
    proposed = story.model_says(use, thinking=True)[-1]
    assert (proposed.tool, proposed.arguments) == ("listBooks", {"shelf": 1})
    story.accept(proposed.call)
    story.run(proposed.call)
    assert "sayso_call" not in str([e for e in story.events if e.type != "step.recorded"])
    story.model_says("None.", thinking=True)
    story.when(Send(text="Thanks."))
    said = story.request()["messages"][1]["content"][-1]["toolUse"]
    assert (said["name"], said["input"]["tool"]) == ("sayso_call", "listBooks")


@pytest.mark.parametrize(
    "use",
    [
        wrapped(arguments={}),
        wrapped(tool="listBooks", arguments="{"),
        wrapped(tool="listBooks", arguments=[1]),
        wrapped(tool="listBooks", arguments={}, shelf=1),
        wrapped(tool="sayso_call", arguments={}),
        ToolUse(id="search", name="sayso_find_tools", arguments={"text": "books"}),
    ],
)
def test_an_unclear_use_of_our_tools_is_rejected_with_what_to_give(story, use):
    assert "call.proposed" not in types(story.model_says(use))
    (result,) = story.results()
    assert result["status"] == "rejected"
    assert result["error"]["message"].startswith(("Give only 'tool'", "'query' must"))


def test_a_rejection_gives_the_schema_once_and_only_of_a_tool_in_scope(story):
    story.model_says(*map(story.use, ["listBooks", "listBooks", "getMe", "burnBooks"]))
    for call in list(story.state.turn.calls):
        story.when(Reject(call=call, revision=1, reason="No."))
    schema = {"tool": "listBooks", "arguments": LIST_BOOKS.arguments}
    assert [result.get("schema") for result in story.results()] == [schema, None, None, None]


def test_a_greeting_is_small_however_many_and_large_the_tools_are():
    tools = [tool(f"morning{n}", "Says good morning <é>. " * 200, **HUGE) for n in range(20)]
    tools += [tool(f"other{n}", "Does something.") for n in range(1213)]
    story = Story(tools=tools, manifest={"search": True})
    story.when(Send(text="Good morning", client=Client(can_query=True)))
    assert len(matches(story)[0]) == 10
    assert len(json.dumps(story.request())) < 16_000


def doubling(levels):
    """Small as text, and immense once its references are followed."""
    defs = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"properties": {"x": {"$ref": "#/$defs/d0"}}, "$defs": defs | {f"d{levels}": {}}}


@pytest.mark.parametrize("room", [300, 800, 8000])
@pytest.mark.parametrize(
    "schema",
    [
        {"properties": HUGE},
        {"properties": HUGE, "required": list(HUGE)},
        {"properties": {"next": {"$ref": "#"}, "any": True}},
        {"properties": {"x": {"type": "array", "items": {"$ref": "#/properties/x"}}}},
        doubling(60),
    ],
)
def test_a_signature_fits_its_room_and_marks_what_it_leaves_out(schema, room):
    big = Tool(
        name="big", description="语" * 9000, risk="read", arguments={"type": "object"} | schema
    )
    text = signature(big, room)
    assert size_in_bytes(text) <= room
    assert "…" in text.partition("[read]")[2]
