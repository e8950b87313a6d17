"""`sayso erase`"""

import sys
from typing import Annotated

import typer

from sayso.cli.options import USER, Issuer
from sayso.operations.connection import run_connected
from sayso.operations.conversations import user_named
from sayso.operations.erasure import erase_user
from sayso.operations.terminal import count, plain

app = typer.Typer(add_completion=False)


@app.command()
def run(
    user: Annotated[str, USER],
    issuer: Issuer = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at a terminal.")] = False,
    wait: Annotated[float, typer.Option(min=1, help="Seconds to wait for a chat-agent.")] = 30,
) -> None:
    """Remove a user's data from every stream. It cannot be undone."""
    whose = user_named(user, issuer)
    name = plain(f"{whose.subject} of {whose.issuer}")
    if sys.stdin.isatty() and not yes:
        typer.confirm(f"Erase every conversation of {name}?", abort=True)
    erased = run_connected(lambda bus: erase_user(bus, whose.owner, wait))
    if erased.conversations:
        typer.echo(f"Erased {count(erased.conversations, 'conversation')} of {name}.")
    elif erased.had_usage:
        typer.echo(f"Erased the count of tokens of {name}, who had no conversations left.")
    else:
        typer.echo(f"Nothing is stored for {name}. Both must be spelled as in the user's tickets.")
