"""`sayso restore`"""

from pathlib import Path
from typing import Annotated

import typer

from sayso.contracts.base import SaysoError
from sayso.operations.backups.erasures import read_erasures
from sayso.operations.backups.folder import ERASURES, find, read_verified
from sayso.operations.backups.restoring import restore
from sayso.operations.connection import run_connected
from sayso.operations.terminal import count, timestamp

app = typer.Typer(add_completion=False)


@app.command()
def run(
    path: Annotated[Path, typer.Argument(help="A backup, or a folder for its newest backup.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace streams that hold data, which is lost.")
    ] = False,
    erased: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="conversation.erased events to apply again. Repeatable."),
    ] = None,
) -> None:
    """Bring every stream back from a backup. Stop the chat-agents first."""
    try:
        backup = find(path)
        saved = read_verified(backup)
        files = backup / ERASURES, *(erased or ())
        erasures = [each for file in files for each in read_erasures(file)]
    except OSError as error:
        raise SaysoError(f"Cannot read {error.filename}: {error.strerror}.") from None
    to_erase = run_connected(lambda bus: restore(bus, backup, saved, erasures, overwrite=overwrite))
    typer.echo(f"Restored {backup}, from {timestamp(saved.time)}. Start the chat-agents.")
    if to_erase:
        typer.echo(f"They will erase {count(to_erase, 'conversation')} again.")
    typer.echo("Run `sayso erase` again for each user who was erased after that time.")
