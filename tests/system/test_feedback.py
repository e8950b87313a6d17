from sayso.contracts.limits import NOTE_CHARACTERS
from tests.support.embedded import USER, embedded
from tests.support.observing import announced
from tests.support.stack import ticket


async def refusal(tab, **feedback):
    return (await tab.command("feedback", **feedback))["refusal"]


async def test_feedback_reaches_subscribers_and_other_tabs_but_not_the_model(bus):
    async with embedded(bus, ["One.", "Two."]) as sayso, sayso.tab() as tab:
        await tab.chat("First.")
        for _ in range(2):
            assert await refusal(tab, turn=1, rating="down", note="Between us") is None
        await tab.chat("Second.")

        given = {"turn": 1, "user": dict(USER), "rating": "down", "note": "Between us"}
        expected = [{"type": "feedback.given", **given}]
        assert await announced(bus, "feedback.given") == expected
        async with sayso.tab(tab.conversation) as reloaded:
            assert reloaded.seen("feedback.given") == tab.seen("feedback.given") == expected
        assert "Between us" not in str(sayso.model.requests)


async def test_a_summarised_turn_keeps_its_rating_for_an_agent_that_starts_later(bus):
    async with embedded(bus, lambda _: "Noted.", context_budget=1000) as sayso, sayso.tab() as tab:
        await tab.chat("First.")
        await refusal(tab, turn=1, rating="up")
        for _ in range(3):
            await tab.chat("A message that is long enough for a summary. " * 40)
    assert (await announced(bus, "history.summarised"))[-1]["first_kept_turn"] > 2

    async with embedded(bus) as sayso, sayso.tab(tab.conversation) as tab:
        for turn, rating in [(1, "up"), (2, "down"), (1, None)]:
            assert await refusal(tab, turn=turn, rating=rating) is None
    given = await announced(bus, "feedback.given")
    assert [(each["turn"], each["rating"]) for each in given] == [(1, "up"), (2, "down"), (1, None)]


async def test_bad_feedback_is_refused(bus):
    async with embedded(bus, ["One."]) as sayso, sayso.tab() as tab:
        await tab.chat("First.")
        for bad in (
            {"turn": 1, "rating": "sideways"},
            {"turn": 0, "rating": "up"},
            {"turn": 1},
            {"turn": 1, "rating": None, "note": "Why?"},
            {"turn": 1, "rating": "up", "note": "x" * (NOTE_CHARACTERS + 1)},
        ):
            assert (await refusal(tab, **bad))["code"] == "bad_frame"
        assert (await refusal(tab, turn=2, rating="up"))["code"] == "not_open"
        async with sayso.tab(tab.conversation, ticket=ticket("stranger")) as stranger:
            assert (await refusal(stranger, turn=1, rating="up"))["code"] == "not_open"
    assert await announced(bus, "feedback.given") == []
