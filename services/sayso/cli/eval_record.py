"""`sayso eval record`"""

from typing import Annotated

import typer

from sayso.cli.options import USER, Issuer
from sayso.evals.recording import recorded_file
from sayso.evals.transcript import transcripts
from sayso.operations import conversations
from sayso.operations.connection import run_connected

app = typer.Typer(add_completion=False)


@app.command()
def record(
    conversation: Annotated[str, typer.Argument(metavar="CONVERSATION")],
    turn: Annotated[
        int | None, typer.Option(metavar="N", help="Counts from 1.", show_default="the last")
    ] = None,
    user: Annotated[str | None, USER] = None,
    issuer: Issuer = None,
) -> None:
    """Print a stored turn as a file of one case. It holds what the user wrote and was shown."""
    wanted = conversations.conversation_id(conversation)
    whose = None if user is None else conversations.user_named(user, issuer)
    trail = run_connected(lambda bus: conversations.find_trail(bus, wanted, whose))
    typer.echo(recorded_file(transcripts(event.data for event in trail), turn), nl=False)
