"""`sayso dev`"""

from pathlib import Path
from typing import Annotated

import typer

from sayso.dev.data_dir import default_data_dir
from sayso.dev.options import Model, Options, origin_of
from sayso.dev.run import run

app = typer.Typer(add_completion=False)


@app.command()
def dev(
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, help="The demo's port or, with --manifest, the gateway's."),
    ] = 8000,
    data_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Keeps conversations and the ticket secret.",
            show_default=".sayso or, with --manifest, a folder in ~/.sayso",
        ),
    ] = None,
    model: Annotated[
        Model,
        typer.Option(case_sensitive=False, help="Offline is a stand-in that needs no account."),
    ] = Model.offline,
    manifest: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Run for your own app instead of the demo.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Where your app's page is served. May be repeated."),
    ] = None,
    script: Annotated[
        str | None,
        typer.Option(metavar="MODULE:NAME", help="Your own script for the offline stand-in."),
    ] = None,
) -> None:
    """Run NATS, Redis, the four services and the demo on this machine, until Ctrl-C.

    Your SAYSO_* variables reach the services.
    """
    origins = tuple(origin_of(url) for url in allow_origin or ())
    run(Options(port, data_dir or default_data_dir(manifest), model, manifest, origins, script))
