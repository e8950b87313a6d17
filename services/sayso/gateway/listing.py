"""Answers a request for the list of a user's conversations."""

from contextlib import suppress
from unicodedata import combining, normalize

from sayso.contracts.frames import Conversations, ListConversations
from sayso.contracts.log import Listing
from sayso.event_store.listings import read_index, read_listings, with_waiting_marks
from sayso.messaging.bus import Bus, Outage


async def list_conversations(bus: Bus, owner: str, request: ListConversations) -> Conversations:
    _, index = await read_index(bus, owner)
    found, limit = _matching(index.conversations, request.search), request.limit
    if index.may_lack_some and len(found) <= limit:
        # An older nats-account.conf does not let a gateway ask which logs there are.
        with suppress(Outage):
            older = await read_listings(bus, owner, without=(c.id for c in index.conversations))
            found += _matching(older, request.search)
    listed = await with_waiting_marks(bus, owner, found[:limit])
    return Conversations(conversations=listed, more=len(found) > limit)


def _matching(listings: list[Listing], search: str) -> list[Listing]:
    words = _folded(search).split()
    return [each for each in listings if all(word in _folded(each.title) for word in words)]


def _folded(text: str) -> str:
    return "".join(each for each in normalize("NFKD", text.casefold()) if not combining(each))
