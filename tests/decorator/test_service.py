import pytest
from prometheus_client import REGISTRY

from sayso.contracts.base import SaysoError
from sayso.contracts.people import PageContext
from sayso.decorator import service
from sayso.decorator.settings import DecoratorSettings
from sayso.runtime.settings import load
from tests.eval.labels import HERE
from tests.eval.worker import decorating
from tests.support.embedded import serving

ANSWER = "There are violations on this page (Sheet E1.0) under Section 1013.4."
PAGE = "/projects/harbor/files/2/pages/3/preview"
SECTION = "https://codes.iccsafe.org/content/CBC22/chapter-10#CBC22_1013.4"
LINKED = (
    f"There are violations on [this page]({PAGE}) ([Sheet E1.0]({PAGE})) "
    f"under [Section 1013.4]({SECTION})."
)


def sheet_links():
    return REGISTRY.get_sample_value("sayso_links_total", {"kind": "sheet", "by": "rule"}) or 0


async def test_an_answer_is_linked_from_the_plan_service(bus, source, redis_url, redis):
    settings = DecoratorSettings(source_address=source.address, books="cbc", redis_url=redis_url)
    before = sheet_links()
    async with decorating(bus, settings) as decorate:
        decoration = await decorate(ANSWER)

    assert decoration.markdown == LINKED
    assert decoration.duration_ms > 0
    assert decoration.usage is None
    assert sheet_links() == before + 1
    assert redis.exists("sayso:v1:book:cbc")


async def test_a_folder_serves_instead(bus):
    async with decorating(bus, DecoratorSettings(source_folder=HERE, books="cbc")) as decorate:
        assert (await decorate(ANSWER)).markdown == LINKED
        elsewhere = await decorate("Sheet E1.0", PageContext(project="../plans/harbor"))

    assert elsewhere.links == ()


async def test_without_a_source_the_answer_comes_back_with_the_reason(bus):
    async with decorating(bus, DecoratorSettings()) as decorate:
        decoration = await decorate(ANSWER)

    assert decoration.markdown == ANSWER
    assert decoration.skipped == "No source of plans and books is set."


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Sheet E1.0. " * 5_000, "The answer is longer than 50,000 characters."),
        ("§1013.4 " * 3_000, "The answer has too many references to send."),
    ],
    ids=["long", "dense"],
)
async def test_past_a_limit_the_answer_comes_back_with_the_reason(bus, text, reason):
    settings = DecoratorSettings(source_folder=HERE, books="cbc", decorator_kind_timeout=60)
    async with decorating(bus, settings) as decorate:
        decoration = await decorate(text)

    assert (decoration.markdown, decoration.links, decoration.skipped) == (text, (), reason)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"SOURCE_ADDRESS": "a:1", "SOURCE_FOLDER": "."}, "only one of"),
        ({"SOURCE_ADDRESS": "https://plans"}, "SAYSO_SOURCE_ADDRESS: Write it as host:port"),
        ({"SOURCE_FOLDER": "no/such/folder"}, "SAYSO_SOURCE_FOLDER"),
        ({"PAGE_URL": "/p/{project}"}, "SAYSO_PAGE_URL: The placeholders are {projectId}"),
        ({"PAGE_URL": "/my plans/{fileId}"}, "Percent-encode"),
        ({"BOOK_URL": "javascript:{documentSlug}"}, "SAYSO_BOOK_URL: Start it with"),
        ({"DECORATOR_MODE": "hybrid"}, "needs SAYSO_GEMINI_API_KEY"),
        ({"REDIS_URL": "localhost"}, "SAYSO_REDIS_URL"),
    ],
)
async def test_a_bad_setting_stops_start_up(bus, monkeypatch, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(f"SAYSO_{name}", value)
    with pytest.raises(SaysoError) as error:
        async with serving(bus, service, load(DecoratorSettings)):
            pass
    assert message in str(error.value)
