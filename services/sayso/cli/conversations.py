"""`sayso conversations`"""

from typing import Annotated

import typer

from sayso.event_store.listings import read_listings
from sayso.operations import conversations
from sayso.operations.connection import run_connected
from sayso.operations.event_text import audit_trail
from sayso.operations.terminal import json_line, plain, timestamp

app = typer.Typer(
    help="Conversations, as the log has them.", no_args_is_help=True, add_completion=False
)

USER = typer.Option(metavar="SUB", help="The `sub` of the user's tickets.")
Issuer = Annotated[
    str | None,
    typer.Option(metavar="ISS", envvar="SAYSO_TICKET_ISSUER", help="The `iss` of those tickets."),
]


@app.command()
def show(
    conversation: Annotated[str, typer.Argument(metavar="ID")],
    user: Annotated[str | None, USER] = None,
    issuer: Issuer = None,
    as_json: Annotated[bool, typer.Option("--json", help="One CloudEvent a line.")] = False,
) -> None:
    """Print who asked what, who approved which call, and how it ended."""
    wanted = conversations.conversation_id(conversation)
    whose = None if user is None else conversations.user_named(user, issuer)
    trail = run_connected(lambda bus: conversations.find_trail(bus, wanted, whose))
    if as_json:
        lines = [json_line(event.model_dump(mode="json")) for event in trail]
    else:
        lines = [f"Conversation {wanted}", *audit_trail(trail)]
    typer.echo("\n".join(lines))


@app.command("list")
def list_(user: Annotated[str, USER], issuer: Issuer = None) -> None:
    """List a user's conversations, newest first."""
    whose = conversations.user_named(user, issuer)
    found = run_connected(lambda bus: read_listings(bus, whose.owner))
    for listing in sorted(found, key=lambda each: each.started_at, reverse=True):
        typer.echo(f"{timestamp(listing.started_at)}  {listing.id}  {plain(listing.title)}")
    if not found:
        typer.echo(plain(f"{whose.subject} of {whose.issuer} has no conversations."), err=True)
