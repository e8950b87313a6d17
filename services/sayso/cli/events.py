"""`sayso events`"""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

import typer

from sayso.cli.since import parse_since
from sayso.contracts.subjects import EVENT_STREAM
from sayso.event_store.stored import last_before
from sayso.messaging.bus import Bus
from sayso.operations.connection import run_connected
from sayso.operations.conversations import conversation_id
from sayso.operations.tail import render, selected_types, tail

app = typer.Typer(no_args_is_help=True, add_completion=False)


@app.callback()
def events() -> None:
    """The events that subscribers get."""


@app.command("tail")
def run(
    types: Annotated[
        list[str] | None,
        typer.Option("--type", metavar="T", help="Such as call.approved or 'call.*'. Repeatable."),
    ] = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="Only this one.")] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Start in the past: 15m, 1h, 2d or an ISO 8601 time."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One CloudEvent a line.")] = False,
    follow: Annotated[
        bool, typer.Option(help="Wait for more events, or print those that are kept and stop.")
    ] = True,
) -> None:
    """Print events as they happen."""
    kinds = selected_types(types or [])
    wanted = "*" if conversation is None else conversation_id(conversation)
    start = None if since is None else parse_since(since, datetime.now(UTC))

    async def show(bus: Bus) -> None:
        after = await last_before(bus, EVENT_STREAM, start) if start or follow else 0
        if follow:
            typer.echo("Following events. Ctrl-C stops.", err=True)
        async for stored in tail(bus, kinds, wanted, after, follow=follow):
            typer.echo(render(stored, as_json=as_json))

    with suppress(KeyboardInterrupt):
        run_connected(show, "subscriber")
