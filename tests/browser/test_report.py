"""The page of `sayso report`, opened from a file. Its data is made up."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from sayso.contracts.results import CallError
from sayso.operations.report.page import render
from tests.browser.checks import accessibility_faults
from tests.operations.made_up import PRICES, Talk, figures_of, midnight, varied_use

NOW = datetime(2030, 1, 9, 17, 20, tzinfo=UTC)
HOSTILE = (
    '</title></style></svg>"><img src=x onerror=alert(1)><script>alert(1)</script>'
    "<a href=//x.test>{{ 7*7 }}"
)


@pytest.fixture
def open_report(page, tmp_path):
    """The page must ask for nothing, and break no rule of its own policy."""
    file, requests, messages = tmp_path / "report.html", [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))

    def show(talks, days=7, prices=PRICES):
        figures = figures_of(talks, midnight(days, NOW), NOW)
        file.write_text(render(figures, prices), encoding="utf-8")
        page.goto(file.as_uri())
        assert (requests, messages) == ([file.as_uri()], [])

    return show


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_what_users_and_models_wrote_stays_text(page, open_report):
    talk = Talk(midnight(1, NOW), subject=HOSTILE, model=HOSTILE)
    talk.ask(f"{HOSTILE} pay\u202e001 {'long' * 99}")
    talk.proposes(HOSTILE, rejected="No such tool")
    talk.proposes("listTasks", rejected=HOSTILE)
    talk.decline(talk.proposes("deleteTask"), HOSTILE)
    talk.edit(call := talk.proposes("createTask"), **{HOSTILE: 1})
    talk.run(call, CallError(status=400, message=HOSTILE))
    talk.says(f"{HOSTILE} 👩\u200d🔧")
    talk.rate("down", HOSTILE)
    page.set_viewport_size({"width": 320, "height": 800})

    open_report([talk], prices=None)

    expect(page.locator("img, script, [onerror], a:not([href^='#'])")).to_have_count(0)
    expect(page.locator(".answer .text")).to_contain_text(
        [f"{HOSTILE} pay\\u202e001", f"{HOSTILE} 👩\u200d🔧", HOSTILE]
    )
    expect(page.locator(".tool dd").filter(has_text=HOSTILE)).to_have_count(4)
    expect(page.locator("#cost .legend")).to_have_text(HOSTILE)
    assert not scrolls_sideways(page)


def test_the_policy_would_stop_markup_that_got_through(page, open_report):
    open_report([])
    blocked = page.evaluate("""() => new Promise((resolve) => {
        const directives = [];
        addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
            if (directives.push(effectiveDirective) === 3) resolve(directives.sort());
        });
        document.body.innerHTML = '<img src="data:,"><p style="color: red">';
        document.body.append(Object.assign(document.createElement("script"), { text: "1" }));
    })""")
    assert blocked == ["img-src", "script-src-elem", "style-src-attr"]


@pytest.mark.parametrize(
    ("days", "daily", "prices", "scheme", "width"),
    [
        (7, 0, None, "light", 320),
        pytest.param(0, 10, None, "dark", 1200, marks=pytest.mark.slow),
        (7, 12, PRICES, "light", 1200),
        pytest.param(90, 2, PRICES, "dark", 320, marks=pytest.mark.slow),
    ],
)
def test_it_has_its_charts_and_no_accessibility_fault(
    page, open_report, days, daily, prices, scheme, width
):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    open_report(varied_use(midnight(days, NOW), NOW, daily), days, prices)
    for summary in page.get_by_text("As a table").all():
        summary.click()

    expect(page.get_by_role("img")).to_have_count(5 if daily else 0)
    assert accessibility_faults(page, "html") == []
    assert not scrolls_sideways(page)
