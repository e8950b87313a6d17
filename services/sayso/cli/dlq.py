"""`sayso dlq`"""

from typing import Annotated, TypeVar

import typer

from sayso.contracts.base import SaysoError
from sayso.messaging.bus import Bus
from sayso.operations import dead_letters
from sayso.operations.connection import run_connected
from sayso.operations.terminal import count, json_line, plain, timestamp

app = typer.Typer(
    help="Dead letters: the messages that a worker gave up on.",
    no_args_is_help=True,
    add_completion=False,
)

T = TypeVar("T")
Numbers = Annotated[
    list[int] | None,
    typer.Argument(metavar="[NUMBER]...", min=1, max=2**63, help="From `sayso dlq list`."),
]
All = Annotated[bool, typer.Option("--all", help="Every dead letter.")]


@app.command("list")
def list_(
    as_json: Annotated[bool, typer.Option("--json", help="One a line, with its payload.")] = False,
) -> None:
    """List them, each with what a replay would do."""

    async def show(bus: Bus) -> None:
        for stored in _mention_if_empty(await dead_letters.letters(bus)):
            number, address, letter = stored
            reason, action = await dead_letters.read_plan(bus, stored)
            if as_json:
                plan = {"number": number, "replayable": bool(action), "reason": reason}
                typer.echo(json_line(plan | letter.model_dump(mode="json")))
                continue
            failure = f"{letter.error} after {count(letter.deliveries, 'attempt')}"
            fields = [timestamp(letter.time), letter.consumer, address.conversation, failure]
            typer.echo(plain("  ".join([f"{number:<4}", *fields])))
            typer.echo(f"      {'On replay,' if action else 'Cannot be replayed:'} {reason}.")

    run_connected(show)


@app.command()
def replay(numbers: Numbers = None, every: All = False) -> None:
    """Do their work again where that is possible. A turn that has ended stays ended."""
    chosen = _chosen(numbers, every)

    async def replay_each(bus: Bus) -> bool:
        any_kept = False
        for stored in _mention_if_empty(await dead_letters.letters(bus, chosen)):
            reason, action = await dead_letters.replay(bus, stored)
            typer.echo(f"{stored.number} {'replayed' if action else 'kept'}: {reason}.")
            any_kept |= action is None
        return any_kept

    if run_connected(replay_each) and chosen:
        raise typer.Exit(1)


@app.command()
def discard(numbers: Numbers = None, every: All = False) -> None:
    """Delete them."""
    chosen = _chosen(numbers, every)

    async def discard_each(bus: Bus) -> None:
        for number in _mention_if_empty(await dead_letters.letter_numbers(bus, chosen)):
            await dead_letters.discard(bus, number)
            typer.echo(f"{number} discarded.")

    run_connected(discard_each)


def _chosen(numbers: list[int] | None, every: bool) -> list[int]:
    if bool(numbers) == every:
        raise SaysoError("Give either the numbers from `sayso dlq list`, or --all.")
    return numbers or []


def _mention_if_empty(found: list[T]) -> list[T]:
    if not found:
        typer.echo("There are no dead letters.", err=True)
    return found
