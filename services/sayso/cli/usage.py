"""`sayso usage`"""

from datetime import UTC, datetime
from typing import Annotated

import typer

from sayso.cli.options import PricesFile, Since
from sayso.cli.since import parse_since
from sayso.operations.connection import run_connected
from sayso.operations.prices import load_prices
from sayso.operations.usage import first_day, read_usage
from sayso.operations.usage_text import Grouping, UsageTable

app = typer.Typer(add_completion=False)


@app.command()
def run(
    since: Since = "7d",
    by: Annotated[Grouping, typer.Option(help="What each row is for.")] = "model",
    prices_file: PricesFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
) -> None:
    """Total the tokens that were used, and what they cost."""
    start = parse_since(since, datetime.now(UTC))
    prices = load_prices(prices_file) if prices_file else None
    rows = run_connected(lambda bus: read_usage(bus, start))
    table = UsageTable(rows, first_day(start), by, prices)
    typer.echo(table.as_json() if as_json else table.as_text())
