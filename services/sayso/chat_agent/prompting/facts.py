"""What the model is told of the moment at which the user wrote."""

from datetime import UTC
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from sayso.chat_agent.rules.state import CommandContext
from sayso.contracts.base import JsonObject
from sayso.contracts.scope import Client

time_zones = cache(available_timezones)


def facts(context: CommandContext, client: Client) -> JsonObject:
    """They are recorded with the turn, so a replay reads no clock and no table of time zones."""
    name = client.time_zone or ""
    zone = ZoneInfo(name) if name in time_zones() else None
    now, policy = context.now.astimezone(zone or UTC), context.policy
    told: JsonObject = {
        "now": now.isoformat(timespec="minutes"),
        "weekday": f"{now:%A}",
        "time_zone": zone.key if zone else None,
        "locale": client.locale,
        "user_name": (context.access.name or "")[:200],
        "limits": {
            "calls_per_reply": policy.max_calls_per_step,
            "replies_with_calls": policy.max_steps - 1,
            "result_bytes": policy.result_bytes,
        },
    }
    return {name: value for name, value in told.items() if value}
