"""The options that several commands have."""

from pathlib import Path
from typing import Annotated

import typer

USER = typer.Option(metavar="SUB", help="The `sub` of the user's tickets.")
Issuer = Annotated[
    str | None,
    typer.Option(metavar="ISS", envvar="SAYSO_TICKET_ISSUER", help="The `iss` of those tickets."),
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
Since = Annotated[
    str,
    typer.Option(metavar="WHEN", help="30d, or an ISO 8601 date. Its whole day in UTC counts."),
]
PricesFile = Annotated[
    Path | None,
    typer.Option("--prices", metavar="FILE", help="Each model's prices, in JSON or YAML."),
]
