"""The timers that this replica put back, so that it can drop one as soon as it ends the turn.

Parked timers cost the server CPU. One that is not known here goes at its next look instead.
"""

from collections import OrderedDict
from contextlib import suppress

from sayso.contracts.events import TurnEnded
from sayso.contracts.log import Entry
from sayso.contracts.subjects import Address
from sayso.messaging.bus import Outage
from sayso.messaging.delivery import Delivery


class ParkedTimers:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._timers: OrderedDict[tuple[Address, int], Delivery] = OrderedDict()

    def add(self, address: Address, turn: int, timer: Delivery) -> None:
        self._timers[address, turn] = timer
        if len(self._timers) > self._capacity:
            self._timers.popitem(last=False)

    def drop_ended(self, address: Address, entry: Entry) -> None:
        for turn in [event.turn for event in entry.events if isinstance(event, TurnEnded)]:
            if timer := self._timers.pop((address, turn), None):
                with suppress(*Outage):
                    timer.ack()
