"""Events as subscribers get them: CloudEvents 1.0, in structured JSON."""

from typing import Generic, Literal, TypeVar

from pydantic import AwareDatetime

from sayso.contracts.base import Id, Record, digest
from sayso.contracts.events import PublicEvent, for_subscribers
from sayso.contracts.log import Entry
from sayso.contracts.subjects import Address

Data = TypeVar("Data", bound=Record, covariant=True)


class CloudEvent(Record, Generic[Data]):
    specversion: Literal["1.0"] = "1.0"
    id: Id
    """The same each time that this event is delivered."""
    source: str
    """`/sayso/<owner>/<conversation>`"""
    type: str
    """`sayso.<type>.v1`, such as `sayso.call.approved.v1`."""
    time: AwareDatetime
    datacontenttype: Literal["application/json"] = "application/json"
    owner: Id
    conversation: Id
    position: int
    """Counts a conversation's events from 1, without gaps."""
    data: Data

    @property
    def address(self) -> Address:
        return Address(self.owner, self.conversation)


AnyCloudEvent = CloudEvent[PublicEvent]


def announcements(address: Address, entry: Entry) -> list[AnyCloudEvent]:
    return [
        AnyCloudEvent(
            id=digest(str(address), entry.command, str(position)),
            source=f"/sayso/{address.owner}/{address.conversation}",
            type=f"sayso.{event.type}.v1",
            time=entry.time,
            owner=address.owner,
            conversation=address.conversation,
            position=position,
            data=event,
        )
        for position, event in enumerate(for_subscribers(entry.events), entry.announced + 1)
    ]
