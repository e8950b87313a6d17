"""Text that is still being written: sent over core NATS in coalesced deltas, and never stored."""

import asyncio
from contextlib import suppress

from pydantic_core import to_json

from sayso.chat_agent.rules.own_commands import Attempt
from sayso.contracts import subjects
from sayso.contracts.frames import Delta
from sayso.contracts.subjects import Address
from sayso.messaging.bus import Bus, Outage

_COALESCE_SECONDS = 0.04


class Draft:
    """Text after a pause goes out at once. Text that comes faster waits for company."""

    def __init__(self, bus: Bus, address: Address, attempt: Attempt) -> None:
        self._bus, self._address, self._attempt = bus, address, attempt
        self._text = ""
        self._sent = 0
        self._is_due = False
        self._pause: asyncio.TimerHandle | None = None

    def write(self, text: str) -> None:
        self._text += text
        self._is_due = True
        if self._pause is None:
            self._publish()

    def resend(self) -> None:
        """For a tab that joined in mid-answer. With no text yet, it clears an earlier attempt's."""
        self._sent = 0
        self.write("")

    def close(self) -> None:
        """What is still unsent arrives with the finished step."""
        if self._pause:
            self._pause.cancel()

    def _publish(self) -> None:
        self._pause = None
        if not self._is_due:
            return
        attempt = self._attempt
        delta = Delta(
            turn=attempt.turn,
            step=attempt.step,
            attempt=attempt.number,
            offset=self._sent,
            text=self._text[self._sent :],
        )
        self._sent, self._is_due = len(self._text), False
        with suppress(*Outage):
            self._bus.nats.send(subjects.live("delta", self._address), to_json(delta))
        self._pause = asyncio.get_running_loop().call_later(_COALESCE_SECONDS, self._publish)
