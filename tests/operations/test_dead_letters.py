"""Listing, replaying and discarding dead letters."""

import json
from unittest.mock import AsyncMock

import pytest
from structlog.testing import capture_logs

from sayso.contracts import subjects
from sayso.contracts.commands import Approve, Decorate, Erase, Expire, QueuedCommand
from sayso.contracts.links import Decoration
from sayso.decorator import service as decorator
from sayso.decorator.settings import DecoratorSettings
from sayso.operations import dead_letters
from sayso.operations.conversations import read_trail
from sayso.operations.replay_plan import plan_replay
from tests.operations.scenes import (
    PAGE,
    address_of,
    approval_cycle,
    dead_letter,
    leave_dead_letter,
    tab_of,
)
from tests.support.embedded import failing, serving
from tests.support.observing import eventually, stored


@pytest.fixture(autouse=True)
async def only_its_own_letters(stack_bus):
    await stack_bus.js.purge_stream(subjects.DEAD_STREAM)
    yield
    await stack_bus.js.purge_stream(subjects.DEAD_STREAM)


async def letter_of(bus, address):
    subject = subjects.dead_letter("*", address)
    return (await eventually(lambda: stored(bus, subjects.DEAD_STREAM, subject)))[0]


async def undecorated_answer(stack, bus, tab, name):
    stack.model.play(["See sheet E1.0."])
    # The answers of earlier tests fail first, and printing each one's traceback would take seconds.
    with capture_logs():
        async with failing(bus, subjects.DECORATOR, RuntimeError()):
            await tab.chat(f"I am {name}", context=PAGE)
            return await letter_of(bus, address_of(name, tab.conversation))


async def test_a_replay_brings_the_links_of_an_answer(stack, stack_bus, sayso, name):
    async with tab_of(stack, name) as tab:
        number = (await undecorated_answer(stack, stack_bus, tab, name)).sequence
        listed = (await sayso("dlq", "list")).out
        assert (
            f"{tab.conversation}  RuntimeError after 1 attempt\n      On replay, the ans" in listed
        )
        assert name not in listed

        replayed = await sayso("dlq", "replay", number)
        assert replayed[:2] == (0, f"{number} replayed: the answer is decorated again.\n")
        settings = DecoratorSettings(source_folder=stack.settings["source_folder"])
        async with serving(stack_bus, decorator, settings):
            assert (await tab.event("answer.decorated"))["links"]
    assert tab.conversation not in (await sayso("dlq", "list")).out


async def test_an_unreadable_letter_hides_no_other_and_can_be_discarded(stack_bus, sayso, name):
    address = address_of(name, "c")
    unreadable = await stack_bus.js.publish(subjects.dead_letter("other", address), b"{")
    queued = QueuedCommand(id="expire", command=Expire())
    readable = await leave_dead_letter(stack_bus, address, queued, subjects.COMMANDS)

    listed = await sayso("dlq", "list")
    assert listed.out.startswith(f"{readable} ")
    assert f"cannot read dead letter {unreadable.seq}" in listed.err
    assert (await sayso("dlq", "replay", unreadable.seq)).code == 1
    discarded = await sayso("dlq", "discard", "--all")
    assert discarded.out == f"{unreadable.seq} discarded.\n{readable} discarded.\n"


async def test_a_dead_step_is_not_revived(stack, stack_bus, sayso, name):
    stack.model.play(["Hello."])
    async with tab_of(stack, name) as tab:
        await tab.chat("Hello")
    address = address_of(name, tab.conversation)
    step = (await read_trail(stack_bus, address))[1]
    number = await leave_dead_letter(stack_bus, address, step, subjects.STEPS)

    replayed = await sayso("dlq", "replay", number)
    assert replayed.code == 1
    assert "kept: its turn has already ended" in replayed.out
    assert (await sayso("dlq", "replay", "--all")).code == 0
    letter = json.loads((await sayso("dlq", "list", "--json")).out)
    assert (letter["number"], letter["replayable"]) == (number, False)
    assert json.loads(letter["payload"])["id"] == step.id

    assert (await sayso("dlq", "discard", number)).out == f"{number} discarded.\n"
    assert (await sayso("dlq", "list"))[1:] == ("", "There are no dead letters.\n")


@pytest.mark.parametrize("erased", ["before the replay", "during the replay"])
async def test_a_replay_does_not_bring_back_what_was_erased(
    stack, stack_bus, sayso, name, erased, monkeypatch
):
    async with tab_of(stack, name) as tab:
        letter = await undecorated_answer(stack, stack_bus, tab, name)
    address = address_of(name, tab.conversation)
    (listed,) = await dead_letters.letters(stack_bus, [letter.sequence])
    plan = await dead_letters.read_plan(stack_bus, listed)
    await sayso("erase", "--user", name)

    if erased == "before the replay":
        late = await stack_bus.js.publish(letter.subject, letter.payload)
        assert "was erased" in (await sayso("dlq", "replay", late.seq)).out
    else:
        monkeypatch.setattr(dead_letters, "read_plan", AsyncMock(return_value=plan))
        await dead_letters.replay(stack_bus, listed)

    events = await stored(stack_bus, subjects.EVENT_STREAM, subjects.event("*.*", address))
    assert [each.subject for each in events] == [subjects.event("conversation.erased", address)]
    assert await stored(stack_bus, subjects.DEAD_STREAM, letter.subject) == []


async def test_what_each_kind_of_letter_can_do(stack, stack_bus, name):
    trail = await read_trail(stack_bus, address_of(name, await approval_cycle(stack, name)))
    first = {event.data.type: event for event in reversed(trail)}
    answer, proposal = first["answer.completed"], first["call.proposed"]
    while_open = trail[: proposal.position]

    def action(command, sender, command_id="an-id"):
        queued = QueuedCommand(id=command_id, command=command)
        return plan_replay(dead_letter(subjects.COMMANDS, queued, sender), trail).action

    decorate = Decorate(turn=1, step=1, decoration=Decoration(markdown="x"))
    assert action(decorate, "decorator", answer.id) == answer
    assert action(Erase(), "user") == Erase()
    assert action(Erase(), "decorator") is None
    assert action(Approve(call="c", revision=1, nonce="n" * 16), "user") is None
    assert action(Expire(), "agent") is None
    assert plan_replay(dead_letter(subjects.VALIDATOR, proposal), while_open).action == proposal
    assert plan_replay(dead_letter(subjects.VALIDATOR, proposal), trail).action is None
    assert plan_replay(dead_letter(subjects.DECORATOR, answer), []).action is None
    cut = dead_letter(subjects.DECORATOR, '{"cut')
    assert plan_replay(cut, trail) == ("it cannot be read", None)
