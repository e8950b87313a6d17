"""Finds out, before anything is changed, whether this NATS user may move snapshots."""

from sayso.contracts.base import SaysoError
from sayso.messaging.bus import Bus

_UNUSED_SUBJECT = "$JS.SNAPSHOT.sayso"


async def check_permission(bus: Bus) -> None:
    await bus.nats.publish(_UNUSED_SUBJECT)
    await bus.js.account_info()  # A refusal comes before the answer to this.
    if bus.was_forbidden(_UNUSED_SUBJECT):
        raise SaysoError(
            "This NATS user may not move snapshots. "
            "Sign in as the operator, and give NATS this release's nats-account.conf."
        )
