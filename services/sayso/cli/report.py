"""`sayso report`"""

from datetime import UTC, datetime

import typer

from sayso.cli.options import Output, PricesFile, Since
from sayso.cli.since import parse_since
from sayso.contracts.base import SaysoError
from sayso.operations.connection import run_connected
from sayso.operations.prices import load_prices
from sayso.operations.report.figures import read_figures
from sayso.operations.report.page import render
from sayso.operations.terminal import count, plain
from sayso.runtime.files import write_text

app = typer.Typer(add_completion=False)


@app.command()
def run(since: Since = "7d", prices_file: PricesFile = None, output: Output = None) -> None:
    """Write one HTML page about how the assistant is used, and what to improve."""
    now = datetime.now(UTC)
    if (start := parse_since(since, now)) > now:
        raise SaysoError(f"--since {plain(since)} is in the future.")
    prices = load_prices(prices_file) if prices_file else None
    figures = run_connected(lambda bus: read_figures(bus, start, now))
    for unreadable in figures.unreadable:
        typer.echo(plain(str(unreadable)), err=True)
    page = render(figures, prices)
    if output:
        write_text(output, page)
        typer.echo(f"Wrote {output}, with {count(len(figures.turns), 'turn')}.", err=True)
    else:
        typer.echo(page.encode(), nl=False)
