"""What the report counts, and the command around it. tests/browser/ looks at the page itself."""

import json
import re
import shlex
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from sayso.contracts import subjects
from sayso.contracts.events import TurnEnded
from sayso.contracts.results import CallError
from sayso.operations.prices import Prices
from sayso.operations.report.bars import Chart, Series, Timeline
from sayso.operations.report.charts import charts_of, money, percentile
from sayso.operations.report.page import render
from tests.operations.made_up import (
    LARGE,
    PRICES,
    SMALL,
    Talk,
    figures_of,
    midnight,
    store,
    varied_use,
)
from tests.operations.scenes import approval_cycle, tab_of

MONDAY = datetime(2030, 1, 7, tzinfo=UTC)
DAY = timedelta(days=1)


def week_of(*talks):
    return figures_of(talks, MONDAY, MONDAY + 7 * DAY)


def text_of(page, selector="body"):
    return " ".join(BeautifulSoup(page, "html.parser").select_one(selector).get_text().split())


def answered(start, *, after=1.0, **fields):
    talk = Talk(start, **fields)
    talk.ask("Why?")
    talk.says("Because.", after=after)
    return talk


def reasons(figures):
    return {
        name: (record.proposed, {kind: dict(given) for kind, given in record.reasons.items()})
        for name, record in figures.tools.items()
    }


def test_each_setback_counts_against_its_tool_with_its_reason():
    talk = Talk(MONDAY)
    talk.ask("Tidy up")
    talk.proposes("listTasks", rejected="status: not a choice")
    talk.decline(talk.proposes("deleteTask"), "Keep\n it")
    talk.run(talk.proposes("createTask"), CallError(status=422, message="Board is full"))
    update = talk.proposes("updateTask", due="Monday", id=1)
    talk.edit(update, due="Tuesday", id=1)
    talk.edit(update, due="Friday", id=1, note=None)
    talk.run(update)
    talk.says("Done.")
    talk.undo(update)

    figures = week_of(talk)

    assert reasons(figures) == {
        "listTasks": (1, {"rejected": {"status: not a choice": 1}}),
        "deleteTask": (1, {"declined": {"Keep it": 1}}),
        "createTask": (1, {"failed": {"422 Board is full": 1}}),
        "updateTask": (1, {"edited": {"due, note": 1}, "undone": {"": 1}}),
    }
    assert figures.tools["updateTask"].with_setback == len(figures.turns) == 1
    page = render(figures, None)
    assert "deleteTask was declined in 1 of 1 call." in text_of(page, "#improve")
    assert "1 edited Changed: due, note × 1" in text_of(page, "#tools")


def test_an_edit_that_was_taken_back_and_an_undo_that_failed_are_no_setbacks():
    talk = Talk(MONDAY)
    talk.ask("Move it")
    update = talk.proposes("updateTask", due="Monday")
    talk.edit(update, due="Tuesday")
    talk.edit(update, due="Monday")
    talk.run(update)
    talk.says("Moved.")
    talk.undo(update, CallError(status=500, message="Down"))

    assert reasons(week_of(talk)) == {"updateTask": (1, {})}


def test_an_older_turn_counts_only_by_a_rating_that_was_given_in_the_period():
    talk = answered(MONDAY - DAY)
    talk.ask("Delete it")
    talk.decline(talk.proposes("deleteTask"))
    talk.says("Kept.")
    talk.rate("down", "Before the period")
    talk.wait(2 * 86_400)
    talk.rate("up", turn=1)
    talk.rate("down", "That is no reason", turn=1)

    figures = week_of(talk)

    assert (figures.turns, figures.conversations, figures.tools) == ([], 0, {})
    assert len(figures.ratings) == 1
    shown = text_of(render(figures, None), "#thumbs-down")
    assert "Question Why? Answer Because. Note That is no reason" in shown


def test_the_time_to_the_first_word_leaves_out_the_time_that_a_user_took():
    decided = Talk(MONDAY)
    decided.ask("Add it")
    decided.run(decided.proposes("createTask"))
    decided.says("Added.")
    quick = [answered(MONDAY, after=seconds) for seconds in range(1, 11)]

    charts = charts_of(week_of(decided, *quick), None)

    assert list(charts.first_word.rows()) == [("2030-01-07", ["5 s", "9 s"])]
    assert list(charts.use.rows()) == [("2030-01-07", ["11"])]
    assert percentile([], 0.5) is None


def test_turns_of_the_first_release_are_counted_and_what_they_lack_is_said():
    talk = answered(MONDAY)
    when, (*others, ended) = talk.entries[-1]
    released = TurnEnded(turn=1, outcome=ended.outcome, usage=ended.usage)
    talk.entries[-1] = when, [*others, released]
    figures = week_of(talk)
    figures.usage.clear()

    text = text_of(render(figures, PRICES))

    assert "Turns 1 1 user" in text
    assert "An earlier release ran 1 turn, with 4,100 tokens." in text
    assert "First word – no turn was timed Cost, USD – no tokens were counted" in text


def test_a_cost_that_lacks_a_price_never_looks_whole():
    figures = week_of(answered(MONDAY), answered(MONDAY, model=SMALL))
    partial = Prices(currency="USD", per_million_tokens={LARGE: PRICES.per_million_tokens[LARGE]})

    assert "Cost, USD 0.0071" in text_of(render(figures, PRICES))
    assert "Cost, USD over 0.0054" in text_of(render(figures, partial))
    assert f"no price: {SMALL}." in text_of(render(figures, partial), "#models")
    assert "Tokens 8.2k" in text_of(render(figures, None))
    assert [money(n) for n in (0, 0.015, 0.02, 1234.5)] == ["0.00", "0.015", "0.02", "1,234.50"]


@pytest.mark.parametrize(("days", "unit"), [(1, "hour"), (90, "day"), (365, "week")])
def test_the_charts_begin_with_the_first_turn_and_fit_their_unit_to_what_follows(days, unit):
    figures = figures_of([answered(MONDAY)], datetime(1970, 1, 1, tzinfo=UTC), MONDAY + days * DAY)

    timeline = charts_of(figures, None).use.timeline

    assert (timeline.start, timeline.unit) == (MONDAY, unit)
    assert "before 2030-01-07, so the charts begin there" in text_of(render(figures, None))


@given(st.lists(st.tuples(*[st.none() | st.floats(0, 1e12)] * 2), min_size=1, max_size=30))
def test_bars_stay_inside_the_plot(slots):
    timeline = Timeline(MONDAY, MONDAY + (len(slots) - 1) * DAY, "day")
    chart = Chart(timeline, [Series("", "", values) for values in zip(*slots, strict=True)], str)

    assert 2 <= len(chart.lines()) <= 6
    for bar in chart.bars():
        assert 0 <= bar.x <= bar.x + bar.width <= 100
        assert -1e-6 <= bar.y <= bar.y + bar.height <= 100 + 1e-6


async def test_a_stored_week_has_the_totals_of_sayso_usage(bus, nats_url, run_sayso, tmp_path):
    now, env = datetime.now(UTC), {"SAYSO_NATS_URL": nats_url}
    assert "The log has no turn" in text_of((await run_sayso("report", env=env)).out)
    talks = varied_use(midnight(10, now), now, daily=4)
    await store(bus, talks)
    await bus.js.publish(subjects.log(subjects.Address("owner", "garbled")), b"not an entry")
    (prices := tmp_path / "prices.json").write_text(PRICES.model_dump_json())
    flags = "--since", midnight(7, now).date(), "--prices", prices

    wrote = await run_sayso("report", *flags, "-o", tmp_path / "report.html", env=env)

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    used = json.loads((await run_sayso("usage", *flags, "--json", env=env)).out)["total"]
    turns = len(figures_of(talks, midnight(7, now), now).turns)
    assert f"Turns {turns} " in text_of(page, ".totals")
    assert f"Cost, USD {used['cost']:.2f} {used['calls']} model calls" in text_of(page, ".totals")
    assert "leave out 1 conversation that could not be read" in text_of(page)
    assert "Conversation garbled is left out" in text_of(page, "#sources")
    assert (wrote.code, wrote.out) == (0, "")
    assert re.fullmatch(rf"Conversation garbled .*\nWrote .*, with {turns} turns\.\n", wrote.err)


async def test_a_store_of_the_first_release_is_listed_and_reported(bus, nats_url, run_sayso):
    sample = Path(__file__).parents[1] / "compatibility" / "v1.jsonl"
    for message in map(json.loads, sample.read_text().splitlines()):
        await bus.js.publish(message["subject"], json.dumps(message["record"]).encode())
    env = {"SAYSO_NATS_URL": nats_url}

    listed = await run_sayso("conversations", "list", "--json", env=env)
    report = await run_sayso("report", "--since", "2000-01-01", env=env)

    assert (json.loads(listed.out)["id"], listed.err, report.err) == ("kept", "", "")
    assert "Turns 2 1 user, 1 conversation" in text_of(report.out)
    assert "An earlier release ran 2 turns" in text_of(report.out)
    assert "1 declined Not that one." in text_of(report.out, "#tools")


@pytest.mark.parametrize("chosen", [None, "--help"])
async def test_the_commands_under_a_real_thumbs_down_work_as_printed(stack, sayso, name, chosen):
    user = f"{name} '; $(x)"
    conversation = await approval_cycle(stack, user, "Exit \x1b[2J sign", conversation=chosen)
    async with tab_of(stack, user, conversation) as tab:
        await tab.command("feedback", turn=1, rating="down", note="Wrong sheet")

    page = (await sayso("report")).out

    assert "\x1b" not in page
    commands = BeautifulSoup(page, "html.parser").select_one(".answer").select(".command")
    trail, case = [(await sayso(*shlex.split(each.text)[1:])).out for each in commands]
    assert trail.endswith("| Wrong sheet\n")
    assert "tool: createFinding" in case


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--since", "soon"], "--since takes a time ago"),
        (["--since", "2999-01-01"], "is in the future"),
        (["--prices", "missing.yaml"], "missing.yaml: No such file"),
        (["-o", "."], "not a regular file"),
    ],
)
async def test_bad_input_gets_a_clear_error(sayso, flags, message):
    refused = await sayso("report", *flags)
    assert (refused.code, refused.out) == (1, "")
    assert message in refused.err
