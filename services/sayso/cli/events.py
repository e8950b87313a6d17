"""`sayso events`"""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

import typer

from sayso.operations.connection import connected
from sayso.operations.tail import Selection, last_before, parse_since, render, tail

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
    selection = Selection.of(types or [], conversation)
    start = None if since is None else parse_since(since, datetime.now(UTC))

    async def show() -> None:
        async with connected("subscriber") as bus:
            after = await last_before(bus, start) if start or follow else 0
            if follow:
                typer.echo("Following events. Ctrl-C stops.", err=True)
            async for stored in tail(bus, selection, after, follow=follow):
                typer.echo(render(stored, as_json=as_json))

    with suppress(KeyboardInterrupt):
        asyncio.run(show())
