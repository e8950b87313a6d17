"""The real Gemini SDK against the strict stand-in."""

from contextlib import AsyncExitStack
from dataclasses import replace

import pytest
import pytest_asyncio

from sayso.decorator.agent.likely import likely_titles
from sayso.decorator.decorating import open_decorator
from sayso.decorator.markdown.document import read
from sayso.decorator.plans import Page, Plan, PlanIndex
from sayso.decorator.settings import LinkSettings
from sayso.testing import Call, GeminiStandIn, Reply
from tests.eval import matcher
from tests.eval.scoring import SCOPE

pytestmark = pytest.mark.asyncio(loop_scope="module")

ANSWER = "The lighting drawing breaks Section 1013.4, as the egress chapter explains."
RULES_ALONE = [("Section 1013.4", "rule")]
READ_PLAN = Call("get_architectural_plan", {"architecturalPlanId": "harbor"})


def submit(*pairs):
    return Call("submit_links", {"links": [{"quote": q, "target": t} for q, t in pairs]})


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def decorate():
    """Tests with the same settings share a decorator, because each SDK client is slow to make."""
    decorators, follow = {}, None

    async def decorate(script, text=ANSWER, **changes):
        nonlocal follow
        follow = script if callable(script) else lambda request: script.pop(0)
        if (key := frozenset(changes.items())) not in decorators:
            opening = open_decorator(LinkSettings(**defaults | changes))
            decorators[key] = await stack.enter_async_context(opening)
        model.requests.clear()
        model.refusals.clear()
        decoration = await decorators[key].decorate(text, SCOPE)
        assert model.refusals == []
        return decoration, model.requests

    async with AsyncExitStack() as stack:
        model = stack.enter_context(GeminiStandIn(lambda request: follow(request), key="key"))
        defaults = {
            "gemini_api_key": "key",
            "gemini_endpoint": model.url,
            "decorator_model_timeout": 60,
        }
        yield decorate


def links(decoration):
    return [(link.span.text, link.by) for link in decoration.links]


def tool_replies(request):
    return [part["functionResponse"]["response"] for part in request["contents"][-1]["parts"]]


@pytest.mark.parametrize("model", ["gemini-3.5-flash-lite", "gemini-2.5-flash-lite"])
async def test_paraphrases_are_linked_after_reading_the_plan_and_the_book(decorate, model):
    script = [
        Reply(READ_PLAN, Call("get_icc_book_toc", {"iccBookId": "cbc"})),
        submit(("lighting drawing", "page:2/3"), ("the egress chapter", "cbc:ch10")),
    ]
    decoration, requests = await decorate(script, decorator_model=model)

    assert [(link.span.text, link.by, link.title) for link in decoration.links] == [
        ("lighting drawing", "model", "E1.0 Emergency Lighting Plan"),
        ("Section 1013.4", "rule", "1013.4 Tactile Exit Signs (2022 California Building Code)"),
        (
            "the egress chapter",
            "model",
            "Chapter 10 Means of Egress (2022 California Building Code)",
        ),
    ]
    plan, contents = tool_replies(requests[1])
    assert "page:2/3 Emergency Lighting Plan" in plan["output"]
    assert "cbc:ch10 Means of Egress" in contents["output"]
    assert "Exit Signs" not in contents["output"]
    assert decoration.usage.input_tokens > decoration.usage.output_tokens > 0


async def test_the_likely_titles_come_with_the_first_request_so_one_round_is_enough(decorate):
    text = "The plumbing drawing follows the glazing chapter and the section on handrails."
    decoration, [request] = await decorate(matcher.reply, text)

    assert [(link.kind, link.by) for link in decoration.links] == [
        ("sheet", "model"),
        ("chapter", "model"),
        ("section", "model"),
    ]
    offered = {tool["name"] for tool in request["tools"][0]["functionDeclarations"]}
    assert offered == {"get_architectural_plan", "get_icc_book_toc", "submit_links"}


async def test_of_a_large_plan_only_the_likeliest_titles_are_sent():
    titles = [f"Level {n} Framing" for n in range(500)] + ["Roof Framing", "Roof Drainage"]
    pages = [Page(file_id="1", page_number=n, title=title) for n, title in enumerate(titles, 1)]
    scope = replace(SCOPE, plan=PlanIndex(Plan(id="tower", pages=pages)))

    likely = likely_titles(read("See the roof drainage drawing.").passages, scope)

    assert likely[:2] == [("page:1/502", "Roof Drainage"), ("page:1/501", "Roof Framing")]
    assert len(likely) == 40


async def test_one_chapters_sections_are_given_on_request(decorate):
    script = [
        Call("get_icc_book_toc", {"iccBookId": "cbc", "chapter": "10"}),
        submit(("the section on exit signs", "cbc:1013")),
    ]
    decoration, requests = await decorate(script, "Read the section on exit signs.")

    assert decoration.links[0].target.endswith("#CBC22_1013")
    [sections] = tool_replies(requests[1])
    assert "cbc:1013 Exit Signs" in sections["output"]
    assert "Sprinklers" not in sections["output"]


@pytest.mark.parametrize(
    ("mode", "text", "calls"),
    [
        ("hybrid", "Sheet E1.0 breaks Section 1013.4.", 0),
        ("hybrid", "That is the best plan, says the egress chapter of NFPA 101.", 0),
        ("hybrid", "See the Roof Plan.", 0),
        ("hybrid", "See the roof drawing.", 1),
        ("rules", "See the roof drawing.", 0),
        ("model", "Hello.", 1),
    ],
)
async def test_when_the_model_is_asked(decorate, mode, text, calls):
    decoration, requests = await decorate([submit()], text, decorator_mode=mode)

    assert len(requests) == calls
    assert (decoration.usage is not None) == bool(calls)


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(submit(("lighting drawing", "page:9/9")), id="invented page"),
        pytest.param(submit(("egress chapter", "cbc:ch99")), id="invented chapter"),
        pytest.param(submit(("egress chapter", "cbc:1013.99")), id="invented section"),
        pytest.param(submit(("egress chapter", "ifc:ch10")), id="unlisted book"),
        pytest.param(submit(("lighting drawing", "https://example.com")), id="URL"),
        pytest.param(submit(("lighting sheet", "page:2/3")), id="misquote"),
        pytest.param(submit(("ighting draw", "page:2/3")), id="part of a word"),
        pytest.param(submit(("breaks Section", "page:2/3")), id="overlaps a rule"),
        pytest.param(submit(("", "page:2/3")), id="empty quote"),
        pytest.param(Call("submit_links", {"links": [1, {"quote": 2}, None]}), id="wrong items"),
        pytest.param(Call("submit_links", {"links": "all"}), id="wrong type"),
        pytest.param(Call("submit_links", "{broken"), id="malformed call"),
        pytest.param("[The lighting drawing](https://example.com)", id="rewrites the text"),
        pytest.param(Reply(), id="empty"),
        pytest.param(Reply(stop="PROMPT_BLOCKED"), id="blocked"),
        pytest.param(Reply(fault="throttle"), id="429"),
        pytest.param(Reply(fault="unavailable"), id="503"),
        pytest.param(Reply("x", fault="cut"), id="cut"),
        pytest.param(Reply("x", fault="early_end"), id="no body"),
    ],
)
async def test_a_bad_reply_leaves_the_rules_links(decorate, reply, by_rules):
    decoration, requests = await decorate([reply])

    assert len(requests) == 1
    assert links(decoration) == RULES_ALONE
    assert decoration.markdown == by_rules(ANSWER).markdown


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("See NFPA 101 Section 1013.4.", "Section 1013.4"),
        ("NFPA 101 is stricter in the egress chapter.", "egress chapter"),
        ("Type `egress chapter`.", "egress chapter"),
        ("See [the egress chapter](/mine).", "egress chapter"),
    ],
)
async def test_the_model_cannot_link_what_is_off_limits(decorate, text, quote):
    decoration, _ = await decorate([submit((quote, "cbc:ch10"))], text, decorator_mode="model")

    assert decoration.markdown == text


async def test_the_model_can_read_only_this_project_and_the_catalog(decorate):
    other_data = Reply(
        Call("get_architectural_plan", {"architecturalPlanId": "another-project"}),
        Call("get_icc_book_toc", {"iccBookId": "secret"}),
        Call("read_file", {"path": "plan.json"}),
    )
    decoration, requests = await decorate([other_data, submit()])

    assert [list(reply) for reply in tool_replies(requests[1])] == [["error"]] * 3
    assert links(decoration) == RULES_ALONE


async def test_a_model_that_loops_is_cut_off(decorate):
    decoration, requests = await decorate(lambda request: READ_PLAN)

    assert len(requests) == 4
    assert links(decoration) == RULES_ALONE


async def test_a_model_that_stalls_is_left_at_the_deadline(decorate):
    decoration, _ = await decorate([Reply("x", fault="stall")], decorator_model_timeout=0.3)

    assert links(decoration) == RULES_ALONE
