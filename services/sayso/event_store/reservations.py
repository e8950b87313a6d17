"""Shares out the store on an account with `max_bytes_required`, where each stream needs a limit."""

from collections.abc import Mapping, Sequence

from nats.js import JetStreamContext, api

from sayso.contracts import subjects
from sayso.contracts.base import SaysoError
from sayso.event_store.allowance import largest_reservation
from sayso.messaging.streams import KEPT_WHOLE

_PARTS = {
    subjects.LOG_STREAM: 64,
    subjects.EVENT_STREAM: 25,
    subjects.INDEX_STREAM: 5,
    subjects.COMMAND_STREAM: 3,
    subjects.DEAD_STREAM: 3,
}
_RESERVED = 0.98
"""The rest stays free, because measuring the store needs a stream of its own."""
_ROOM_TO_GROW = 1.25


async def reserve(js: JetStreamContext, configs: Sequence[api.StreamConfig]) -> dict[str, int]:
    """The `max_bytes` for each of these streams, or nothing if the account does not demand it."""
    account, replicas = await js.account_info(), configs[0].num_replicas or 1
    tier = (account.tiers or {}).get(f"R{replicas}", account)
    if not tier.limits.max_bytes_required:
        return {}
    streams = await js.streams_info()
    present = {str(each.config.name): each for each in streams if each.config.name in _PARTS}
    if (largest := tier.limits.storage_max_stream_bytes) > 0:
        # Such a limit stops the search short, so the account's own figure has to do.
        whole = tier.limits.max_storage
        room = whole // replicas if whole > 0 else largest * len(_PARTS)
    else:
        held = sum(max(each.config.max_bytes or 0, 0) for each in present.values())
        room = largest = held + await largest_reservation(js, replicas)
    chosen = {str(c.name): c.max_bytes for c in configs if c.max_bytes and c.max_bytes > 0}
    sizes = {name: min(size, largest) for name, size in share_out(room, chosen).items()}
    for name in present.keys() & KEPT_WHOLE:
        sizes[name] = max(sizes[name], _least_for(present[name]))
    sizes |= chosen
    # Those that shrink come first, and make room for those that grow.
    before = {name: max(each.config.max_bytes or 0, 0) for name, each in present.items()}
    return dict(sorted(sizes.items(), key=lambda item: item[1] - before.get(item[0], 0)))


def share_out(room: int, chosen: Mapping[str, int]) -> dict[str, int]:
    """What the operator's own limits leave of `room` goes to the other streams, by their parts."""
    left = room * _RESERVED - sum(chosen.values())
    if left < len(_PARTS) * 1024:
        raise SaysoError(
            f"NATS can reserve {room} bytes, which leaves none for the log. Raise the account's "
            "max_file, or lower SAYSO_EVENT_MAX_BYTES and SAYSO_DEAD_LETTER_MAX_BYTES."
        )
    parts = {name: part for name, part in _PARTS.items() if name not in chosen}
    return {name: int(left * part / sum(parts.values())) for name, part in parts.items()}


def _least_for(stream: api.StreamInfo) -> int:
    """NATS drops old messages to meet a lowered limit, even from a stream that refuses new ones."""
    with_room, limit = int(stream.state.bytes * _ROOM_TO_GROW), stream.config.max_bytes or -1
    return min(with_room, limit) if limit > 0 else with_room
