from datetime import UTC, datetime

import pytest

from sayso.chat_agent.rules.state import Refused
from sayso.contracts.commands import OwnCall, Propose, Send
from sayso.contracts.manifest import Tool
from sayso.contracts.scope import Access
from tests.support.story import Story, refused, types

RESTORE = Tool(name="restore", description="Restores.", risk="write")


def refusal_of(story):
    with pytest.raises(Refused) as refusal:
        story.when(Send(text="Go."))
    return refusal.value.problem


def test_a_message_is_refused_from_the_budget_on_and_is_told_when_that_lifts():
    story = Story(user_daily_tokens=1000)
    story.now, story.tokens_today = datetime(2030, 12, 31, 23, 59, tzinfo=UTC), 999
    assert story.when(Send(text="Go."))

    story.tokens_today = 1000
    problem = refusal_of(story)

    assert (problem.code, problem.until) == ("budget_spent", datetime(2031, 1, 1, tzinfo=UTC))
    assert problem.message.endswith("again from 00:00 UTC on 1 January.")


@pytest.mark.parametrize("setting", [None, 10, 10_000])
def test_a_tickets_claim_takes_the_place_of_the_setting(setting):
    story = Story(user_daily_tokens=setting)
    story.access, story.tokens_today = Access(daily_tokens=500), 499
    assert story.when(Send(text="Go."))
    story.tokens_today = 500
    assert refusal_of(story).code == "budget_spent"


def test_a_budget_of_nothing_never_lifts():
    story = Story()
    story.access = Access(daily_tokens=0)
    problem = refusal_of(story)
    assert (problem.code, problem.until) == ("budget_spent", None)


def test_an_open_turn_finishes_and_its_write_can_be_undone():
    story = Story(user_daily_tokens=1000)
    [call] = story.cards("write")
    story.tokens_today = 5000
    with refused("budget_spent"):
        story.when(Send(text="Never mind."))

    assert types(story.run(call)) == ["call.closed", "step.requested"]
    assert story.model_says("Done.")[-1].outcome == "completed"
    story.deploy([*story.policy.tools.values(), RESTORE], user_daily_tokens=1000)
    undo = Propose(action="undo", calls=[OwnCall(call=call, arguments={})])
    assert types(story.when(undo)) == ["turn.started", "call.proposed"]
