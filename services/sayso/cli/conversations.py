"""`sayso conversations`"""

from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Annotated

import typer

from sayso.cli.options import USER, Issuer
from sayso.cli.since import parse_since
from sayso.operations import conversations
from sayso.operations.active import Unreadable
from sayso.operations.connection import run_connected
from sayso.operations.conversation_list import Listed, Selection, select
from sayso.operations.event_text import audit_trail
from sayso.operations.terminal import json_line, plain, timestamp

app = typer.Typer(
    help="Conversations, as the log has them.", no_args_is_help=True, add_completion=False
)

_SINCE, _LIMIT = "7d", 50


@app.command()
def show(
    conversation: Annotated[str, typer.Argument(metavar="ID")],
    user: Annotated[str | None, USER] = None,
    issuer: Issuer = None,
    as_json: Annotated[bool, typer.Option("--json", help="One CloudEvent a line.")] = False,
) -> None:
    """Print who asked what, who approved which call, how it ended, and the user's feedback."""
    wanted = conversations.conversation_id(conversation)
    whose = None if user is None else conversations.user_named(user, issuer)
    trail = run_connected(lambda bus: conversations.find_trail(bus, wanted, whose))
    if as_json:
        lines = [json_line(event.model_dump(mode="json")) for event in trail]
    else:
        lines = [f"Conversation {wanted}", *audit_trail(trail)]
    typer.echo("\n".join(lines))


@app.command("list")
def list_(
    user: Annotated[str | None, USER] = None,
    issuer: Issuer = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN",
            help="Active since: 15m, 1h, 2d or an ISO 8601 time.",
            show_default=f"{_SINCE}, or any time with --user",
        ),
    ] = None,
    failed: Annotated[bool, typer.Option("--failed", help="With a turn that failed.")] = False,
    thumbs_down: Annotated[
        bool, typer.Option("--thumbs-down", help="With a thumbs-down. With --failed, either.")
    ] = False,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="Only so many, the last active.",
            show_default=f"{_LIMIT}, or all with --user",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One conversation a line.")] = False,
) -> None:
    """List conversations, newest first, and name their turns that failed or got a thumbs-down."""
    whose = None if user is None else conversations.user_named(user, issuer)
    if whose is None:
        since, limit = _SINCE if since is None else since, limit or _LIMIT
    start = None if since is None else parse_since(since, datetime.now(UTC))
    wanted = Selection(start, whose, failed, thumbs_down)
    found = run_connected(lambda bus: _first(select(bus, wanted), limit))
    for each in sorted(found, key=lambda each: each.started_at, reverse=True):
        line = each.line(with_user=whose is None)
        typer.echo(json_line(each.model_dump(mode="json")) if as_json else line)
    if not found:
        typer.echo(_none_found(wanted), err=True)


async def _first(selected: AsyncIterator[Listed | Unreadable], limit: int | None) -> list[Listed]:
    """Whatever is left out is said on standard error."""
    found: list[Listed] = []
    async for each in selected:
        if isinstance(each, Unreadable):
            typer.echo(plain(str(each)), err=True)
        elif len(found) == limit:
            typer.echo(f"Only the {limit:,} last active are listed. Raise --limit.", err=True)
            break
        else:
            found.append(each)
    return found


def _none_found(wanted: Selection) -> str:
    user = wanted.user
    who = plain(f"{user.subject} of {user.issuer} has") if user else "There are"
    such = "such " if wanted.failed or wanted.thumbs_down else ""
    period = f" since {timestamp(wanted.since)}" if wanted.since else ""
    return f"{who} no {such}conversations{period}."
