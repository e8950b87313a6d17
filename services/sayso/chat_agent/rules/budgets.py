"""A user's daily budget of tokens. Only a new message is refused: a turn that has begun goes on."""

from datetime import UTC, date, datetime, time, timedelta

from sayso.chat_agent.rules.state import CommandContext, Refused


def day_of(now: datetime) -> date:
    """Days are in UTC, because a page could name another time zone to get a new day."""
    return now.astimezone(UTC).date()


def daily_tokens(context: CommandContext) -> int | None:
    """The ticket's budget, or else the operator's. None is no limit."""
    claimed = context.access.daily_tokens
    return context.policy.user_daily_tokens if claimed is None else claimed


def check(context: CommandContext) -> None:
    budget = daily_tokens(context)
    if budget is None or context.tokens_today < budget:
        return
    if budget == 0:
        raise Refused("budget_spent", "Your account cannot send messages to the assistant.")
    tomorrow = day_of(context.now) + timedelta(days=1)
    raise Refused(
        "budget_spent",
        "You have reached today's limit for the assistant. "
        f"You can send messages again from 00:00 UTC on {tomorrow.day} {tomorrow:%B}.",
        until=datetime.combine(tomorrow, time(), UTC),
    )
