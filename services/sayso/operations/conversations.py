"""Finds conversations in the log, which outlasts the stream of events."""

import re

import structlog

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.contracts.cloud_events import AnyCloudEvent, announcements
from sayso.contracts.events import UnknownEvent
from sayso.contracts.people import User
from sayso.contracts.subjects import LOG_STREAM, Address
from sayso.event_store.conversation_log import BrokenLog, read_back, read_head
from sayso.event_store.stored import addresses
from sayso.messaging.bus import Bus

log = structlog.get_logger()


def conversation_id(text: str) -> str:
    """Check an id before it goes into a subject, where a dot or a wildcard selects others."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", text):
        raise SaysoError(f"{text!r} is not a conversation's id: letters, digits, `-` and `_`.")
    return text


def user_named(subject: str, issuer: str | None) -> User:
    if not subject:
        raise SaysoError("--user is empty. It is the `sub` of the user's tickets.")
    if not issuer:
        raise SaysoError("Give the `iss` of the user's tickets: --issuer, or SAYSO_TICKET_ISSUER.")
    return User(issuer=issuer, subject=subject)


async def find_trail(bus: Bus, conversation: str, user: User | None) -> list[AnyCloudEvent]:
    """Read a conversation by its id. Browsers choose ids, so two users can share one."""
    wanted = Address(user.owner if user else "*", conversation)
    found = await addresses(bus, LOG_STREAM, subjects.log(wanted))
    if not found:
        raise SaysoError(
            f"{'This user has' if user else 'There is'} no conversation {conversation}."
        )
    if len(found) > 1:
        raise SaysoError(f"{len(found)} users have a conversation {conversation}. Add --user.")
    return await read_trail(bus, found.pop())


async def read_trail(bus: Bus, address: Address) -> list[AnyCloudEvent]:
    """Every public event of a conversation, as subscribers got it."""
    try:
        head = await read_head(bus, address)
        entries = [logged.entry async for logged in read_back(bus, address, head)]
    except BrokenLog as error:
        raise SaysoError(f"{error} Run `sayso doctor` to look for a limit on the log.") from None
    if any(isinstance(event, UnknownEvent) for entry in entries for event in entry.events):
        log.warning("Events of a later release are left out.", conversation=address.conversation)
    return [event for entry in reversed(entries) for event in announcements(address, entry)]
