"""One conversation in memory, in place of NATS. Nobody else writes to it, and no tab listens."""

from datetime import UTC, datetime

from sayso.chat_agent.clock import Clock
from sayso.chat_agent.conversations import Request
from sayso.chat_agent.rules.decide import decide
from sayso.chat_agent.rules.evolve import evolve_all
from sayso.chat_agent.rules.internal_commands import FailStep
from sayso.chat_agent.rules.state import CommandContext, Conversation, Policy
from sayso.contracts.events import Event
from sayso.contracts.people import User
from sayso.contracts.subjects import Address
from sayso.contracts.usage import DailyUsage


class ShiftedClock(Clock):
    """It starts at the time that a case names, and runs on from there."""

    def __init__(self, start: datetime) -> None:
        super().__init__()
        self._shift = start - datetime.now(UTC)

    def now(self) -> datetime:
        return super().now() + self._shift


class Memory:
    """A `ConversationStore` and a `Notifier`."""

    def __init__(self, policy: Policy, clock: Clock) -> None:
        self.policy, self.clock = policy, clock
        self.state = Conversation()
        self.events: list[Event] = []
        self.model_error: str | None = None
        """Why the model failed, in the operator's words. The events have only the user's."""

    async def execute(self, address: Address, request: Request) -> Conversation:
        now = self.clock.now()
        context = CommandContext(
            self.policy, address, request.id, now, now, user=request.user, access=request.access
        )
        events = decide(self.state, request.command, context)
        self.state = evolve_all(self.state, events, now)
        self.events += events
        if isinstance(request.command, FailStep):
            self.model_error = request.command.cause
        return self.state

    async def load(self, address: Address) -> Conversation:
        return self.state

    async def announce_again(self, address: Address, command_id: str) -> None:
        """There are no subscribers."""

    async def read_file(self, address: Address, file_id: str) -> None:
        """A case has no files."""

    async def count_call(self, address: Address, user: User, call: DailyUsage) -> None:
        """A case uses nobody's budget."""

    async def notify(self, subject: str, payload: bytes) -> None:
        """There are no tabs."""
