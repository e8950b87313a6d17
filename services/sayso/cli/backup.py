"""`sayso backup`"""

from pathlib import Path
from typing import Annotated

import typer
from pydantic import ByteSize

from sayso.contracts.base import SaysoError
from sayso.operations.backups.folder import backups_in, locked, remove
from sayso.operations.backups.saving import save
from sayso.operations.connection import run_connected

app = typer.Typer(add_completion=False)


@app.command()
def run(
    folder: Annotated[Path, typer.Argument(help="Each run adds one dated backup to it.")],
    keep: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Then remove all but the newest N.")
    ] = None,
) -> None:
    """Save every stream, with the attached files, while the services run."""
    try:
        with locked(folder):
            backup = run_connected(lambda bus: save(bus, folder))
            size = ByteSize(sum(file.stat().st_size for file in backup.iterdir()))
            typer.echo(f"Saved {backup} ({size.human_readable()}).")
            # The new one is kept even if a wrong clock has named another as later.
            others = [each for each in backups_in(folder) if each != backup]
            for old in others[::-1][keep - 1 :] if keep else ():
                remove(old)
                typer.echo(f"Removed {old}.")
    except OSError as error:
        raise SaysoError(f"Cannot write to {folder}: {error.strerror}.") from None
