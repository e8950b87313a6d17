"""`sayso doctor`"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from typing import Annotated

import typer

from sayso.contracts.base import SaysoError
from sayso.operations.doctor import broker, configuration, conversation, models, sources
from sayso.operations.doctor.findings import Finding
from sayso.operations.logs import log_to_stderr
from sayso.operations.terminal import count, plain

app = typer.Typer(add_completion=False)

_TIMEOUT = 45
_COLOURS = {"ok": "green", "skip": None, "warn": "yellow", "fail": "red"}


@app.command()
def run(
    project: Annotated[
        str | None, typer.Option(metavar="ID", help="Also read this plan and its books.")
    ] = None,
    ticket: Annotated[
        str | None, typer.Option(metavar="JWT", help="Also verify a ticket that your app signed.")
    ] = None,
    gateway: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Also have one short conversation at this ws:// address."),
    ] = None,
) -> None:
    """Check what the SAYSO_* variables configure. Each configured model gets one short call."""
    log_to_stderr()
    levels = Counter[str]()
    checks = {
        "settings": configuration.check_spelling(),
        "manifest": configuration.check_manifest(),
        "tickets": configuration.check_tickets(ticket),
        "nats": broker.check(),
        "source": sources.check_source(project),
        "redis": sources.check_redis(),
        "model": models.check_chat_model(),
        "decorator": models.check_decorator_model(),
        "turn": conversation.check(gateway, ticket),
    }

    async def report() -> None:
        # One at a time: some checks have short timeouts, which a busy processor would trip.
        for name, check in checks.items():
            for level, text in await _collect(check):
                levels[level] += 1
                label = typer.style(f"{level:<4}", _COLOURS[level])
                typer.echo(f"{label}  {name:<9}  {plain(text)}")

    asyncio.run(report())
    if levels.keys() == {"skip"}:
        raise SaysoError(
            "Nothing is configured. Run this with the variables that the services get."
        )
    typer.echo(f"\n{count(levels['fail'], 'failure')}, {count(levels['warn'], 'warning')}.")
    if levels["fail"]:
        raise typer.Exit(1)


async def _collect(check: AsyncIterator[Finding]) -> list[Finding]:
    """A check that raises `SaysoError` or hangs has failed, and the next one still runs."""
    findings: list[Finding] = []
    try:
        async with asyncio.timeout(_TIMEOUT) as limit:
            async for finding in check:
                findings.append(finding)
                # So that one model that hangs does not use up the time of the next.
                limit.reschedule(asyncio.get_running_loop().time() + _TIMEOUT)
    except SaysoError as error:
        findings += [Finding("fail", fault) for fault in str(error).splitlines()]
    except TimeoutError:
        findings.append(Finding("fail", f"No answer within {_TIMEOUT} s. Check the network."))
    return findings
