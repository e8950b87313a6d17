"""Ends the turn that waits on a message which a consumer has given up on."""

from nats.aio.msg import Msg
from pydantic_core import from_json

from sayso.contracts import subjects
from sayso.contracts.commands import Abandon, QueuedCommand, Sender
from sayso.messaging.bus import Bus
from sayso.messaging.retries import GiveUp


async def abandon(bus: Bus, sender: Sender, address: subjects.Address, turn: int) -> None:
    """End a turn with an error that the user can retry."""
    await bus.enqueue(
        sender, address, QueuedCommand(id=f"abandon-{turn}", command=Abandon(turn=turn))
    )


def abandon_its_turn(bus: Bus, sender: Sender) -> GiveUp:
    """For a consumer of events that a turn cannot do without."""

    async def give_up(event: Msg) -> None:
        turn = from_json(event.data)["data"]["turn"]
        await abandon(bus, sender, subjects.Address.of(event.subject), turn)

    return give_up
