"""No turn sticks: timers, and dead letters."""

import asyncio

from sayso.chat_agent.consumers.deadlines import WaitingTimers
from sayso.contracts import subjects
from sayso.contracts.commands import QueuedCommand, Send
from sayso.contracts.log import DeadLetter
from sayso.messaging.abandoning import abandon_its_turn
from sayso.testing import Call
from tests.support.embedded import USER, embedded, failing
from tests.support.observing import eventually, stored

ME = Call("getCurrentUser")


async def has_timers(bus, parked):
    info = await bus.js.consumer_info(subjects.EVENT_STREAM, subjects.DEADLINES.name)
    return (info.num_ack_pending, info.num_pending) == (parked, 0)


async def test_a_turn_ends_when_no_validator_answers(bus):
    async with embedded(bus, [ME], without=["proposal-validator"], verdict_timeout=0.5) as sayso:
        async with sayso.tab() as tab:
            await tab.send("Who am I?")
            assert (await tab.event("turn.ended"))["problem"]["code"] == "timeout"


async def test_the_replica_that_ends_a_turn_drops_its_timer_and_no_other(bus):
    slow = dict.fromkeys(["verdict_timeout", "result_timeout"], 600)
    async with embedded(bus, [ME, ME], **slow) as sayso, sayso.tab() as tab:
        await tab.card("Who am I?")
        await eventually(lambda: has_timers(bus, 1))
        await tab.send("I asked: who am I?")
        await tab.event("call.validated", turn=2)
        await eventually(lambda: has_timers(bus, 1))
        await tab.command("stop", turn=2)
        assert await eventually(lambda: has_timers(bus, 0))


async def test_a_timer_that_another_replica_parked_goes_at_its_next_look(bus, monkeypatch):
    monkeypatch.setattr(WaitingTimers, "add", lambda *_: None)
    async with embedded(bus, ["Hello."], result_timeout=0.3) as sayso, sayso.tab() as tab:
        await tab.chat("Hello.")
        assert await eventually(lambda: has_timers(bus, 0))


async def test_a_turn_announced_after_its_erasure_is_purged_by_its_own_timer(bus):
    async with embedded(bus, ["Hello."], result_timeout=0.3) as sayso, sayso.tab() as tab:
        await tab.chat("A private matter.")
        started = (await stored(bus, subjects.EVENT_STREAM))[0]
        await tab.command("erase")
        await bus.js.publish(started.subject, started.payload)

        async def purged():
            return all(
                b"private" not in m.payload for m in await stored(bus, subjects.EVENT_STREAM)
            )

        assert await eventually(purged)


async def test_over_a_thousand_parked_timers_do_not_stop_the_next(bus):
    async with embedded(bus, [ME]) as sayso, sayso.tab() as tab:
        await tab.card("Who am I?")
        started = (await stored(bus, subjects.EVENT_STREAM))[0]
        await asyncio.gather(
            *(bus.js.publish(started.subject, started.payload) for _ in range(1100))
        )
        assert await eventually(lambda: has_timers(bus, 1101))


async def test_a_message_that_keeps_failing_is_dead_lettered_and_its_turn_can_be_retried(bus):
    bus.settings = bus.settings.model_copy(update={"max_deliveries": 3})
    error, give_up = KeyError("what the user typed"), abandon_its_turn(bus, "validator")
    validator = failing(bus, subjects.VALIDATOR, error, give_up=give_up)
    async with embedded(bus, [ME, "Hello."], without=["proposal-validator"]) as sayso:
        async with validator as tries, sayso.tab() as tab:
            await tab.send("Who am I?")
            assert (await tab.event("turn.ended"))["problem"]["code"] == "internal"
            assert await tab.chat("Who am I?") == "Hello."

    (message,) = await stored(bus, subjects.DEAD_STREAM)
    letter = DeadLetter.model_validate_json(message.payload)
    assert (letter.consumer, letter.error, len(tries)) == ("proposal-validator", "KeyError", 3)


async def test_an_unreadable_command_is_dead_lettered_and_blocks_nothing(bus):
    bus.settings = bus.settings.model_copy(update={"max_deliveries": 1})
    address = subjects.Address(USER.owner, "c")
    async with embedded(bus, ["Hello."]) as sayso, sayso.tab("c") as tab:
        await bus.js.publish(subjects.command("user", address), b"\xff not JSON")
        await bus.enqueue(
            "user", address, QueuedCommand(id="a", command=Send(text="Hello."), user=USER)
        )
        assert await tab.answer(1) == "Hello."
        assert len(await eventually(lambda: stored(bus, subjects.DEAD_STREAM))) == 1
