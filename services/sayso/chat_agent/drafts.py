"""Text that is still being written. It goes to the tabs as deltas, and is never stored."""

import asyncio
from typing import Protocol

from pydantic_core import to_json

from sayso.chat_agent.rules.internal_commands import Attempt
from sayso.contracts import subjects
from sayso.contracts.frames import Delta
from sayso.contracts.subjects import Address

COALESCE_SECONDS = 0.04


class Notifier(Protocol):
    async def notify(self, subject: str, payload: bytes) -> None: ...


def waiting_notice(failed: Attempt) -> Delta:
    """It belongs to the next attempt, so it also clears the text of the one that failed."""
    turn, step, attempt = failed.turn, failed.step, failed.number + 1
    return Delta(turn=turn, step=step, attempt=attempt, offset=0, text="", waiting=True)


class Draft:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._text = ""
        self._sent = 0
        self._is_due = asyncio.Event()

    @property
    def has_text(self) -> bool:
        return bool(self._text)

    def write(self, text: str) -> None:
        self._text += text
        self._is_due.set()

    def resend(self) -> None:
        """For a tab that joined in mid-answer. With no text yet, it clears an earlier attempt's."""
        self._sent = 0
        self._is_due.set()

    async def publish(self, bus: Notifier, address: Address) -> None:
        """The first text goes out at once. What comes in the pause after a delta joins the next.

        Text that is unsent when this is cancelled reaches the tabs with the finished step.
        """
        turn, step, attempt = self._attempt.turn, self._attempt.step, self._attempt.number
        while await self._is_due.wait():
            self._is_due.clear()
            offset, self._sent = self._sent, len(self._text)
            text = self._text[offset:]
            delta = Delta(turn=turn, step=step, attempt=attempt, offset=offset, text=text)
            await bus.notify(subjects.live("delta", address), to_json(delta))
            await asyncio.sleep(COALESCE_SECONDS)
