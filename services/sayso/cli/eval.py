"""`sayso eval`"""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Annotated

import typer

from sayso.chat_agent.models.choose import open_model
from sayso.chat_agent.settings import AgentSettings
from sayso.cli import eval_record
from sayso.contracts.base import SaysoError
from sayso.evals import report
from sayso.evals.cases import Case
from sayso.evals.junit import junit_xml
from sayso.evals.loading import load_cases
from sayso.evals.running import Run, Runner
from sayso.manifest.loading import load_manifest
from sayso.operations.logs import log_to_stderr
from sayso.operations.terminal import count, plain
from sayso.runtime.json_tree import quoted
from sayso.runtime.settings import load

_BELOW_THRESHOLD, _NO_VERDICT = 1, 2
_ERRORS_IN_A_ROW = 3
"""After so many, the model is taken to be down and the remaining runs are not started."""
_COLOURS = {"pass": "green", "fail": "red", "error": "yellow"}

_run_app = typer.Typer(add_completion=False)


def app(args: list[str], prog_name: str) -> None:
    """Typer cannot give one command both an argument and a subcommand."""
    if args[:1] == ["record"]:
        eval_record.app(args=args[1:], prog_name=f"{prog_name} record")
    else:
        _run_app(args=args, prog_name=prog_name)


@_run_app.command()
def run(
    file: Annotated[Path, typer.Argument(metavar="CASES", help="A YAML or JSON file.")],
    manifest: Annotated[Path, typer.Option(metavar="FILE", envvar="SAYSO_MANIFEST")],
    only: Annotated[
        str, typer.Option(metavar="TEXT", help="Run the cases whose name holds this.")
    ] = "",
    repeat: Annotated[int, typer.Option(min=1, max=1000, help="Runs of each case.")] = 1,
    threshold: Annotated[
        float, typer.Option(min=0, max=100, help="The percentage of runs that must pass.")
    ] = 100,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
) -> None:
    """Run cases against the model that the SAYSO_* variables configure. No API is called.

    Exits with 1 if too few runs pass, and with 2 after an error.
    `sayso eval record CONVERSATION` makes a case from a stored turn.
    """
    log_to_stderr()
    try:
        runs = asyncio.run(_evaluate(file, manifest, only, repeat, junit))
    except SaysoError as error:
        typer.echo(f"sayso: {error}", err=True)
        raise typer.Exit(_NO_VERDICT) from None
    if any(run.error for run in runs):
        raise typer.Exit(_NO_VERDICT)
    if not report.pass_rate(runs) >= threshold:  # Also if the threshold is `nan`.
        typer.echo(f"That is below the threshold of {threshold:g}%.")
        raise typer.Exit(_BELOW_THRESHOLD)


async def _evaluate(
    file: Path, manifest_file: Path, only: str, repeat: int, junit: Path | None
) -> list[Run]:
    settings, manifest = load(AgentSettings, manifest=manifest_file), load_manifest(manifest_file)
    cases = [case for case in load_cases(file, manifest) if only.casefold() in case.name.casefold()]
    if not cases:
        raise SaysoError(f"{file}: no case has {quoted(only)} in its name.")
    planned, runs = cases * repeat, list[Run]()

    def save() -> None:
        if junit:
            not_run = [case.name for case in planned[len(runs) :]]
            _write(junit, junit_xml(file.name, runs, not_run))

    async with aclosing(open_model(settings, 1)) as model:
        runner = Runner(settings, manifest, model)
        await _check(runner, cases, file)
        save()  # A path that cannot be written is better found before any model is paid.
        typer.echo(
            plain(f"{count(len(cases), 'case')}, {count(len(planned), 'run')}, {model.name}")
        )
        started = time.monotonic()
        try:
            async for run in _run_all(runner, planned):
                runs.append(run)
                save()
        finally:
            # What has run is reported after Ctrl-C too.
            _show_failures(cases, runs)
            typer.echo("\n".join(["", *report.summary(runs, time.monotonic() - started)]))
    return runs


async def _check(runner: Runner, cases: Sequence[Case], file: Path) -> None:
    for case in cases:
        try:
            await runner.check(case)
        except SaysoError as error:
            raise SaysoError(f"{file}: case {quoted(case.name)}: {error}") from None


async def _run_all(runner: Runner, planned: Sequence[Case]) -> AsyncIterator[Run]:
    width, errors = len(str(len(planned))), 0
    for number, case in enumerate(planned, 1):
        if errors == _ERRORS_IN_A_ROW:
            left = count(len(planned) - number + 1, "run")
            raise SaysoError(f"Stopped after {errors} errors in a row, with {left} left.")
        run = await runner.run(case)
        errors = errors + 1 if run.error else 0
        label = typer.style(f"{run.outcome:<5}", _COLOURS[run.outcome])
        typer.echo(f"{number:>{width}}/{len(planned)}  {label} {report.progress(run)}")
        yield run


def _show_failures(cases: Sequence[Case], runs: Sequence[Run]) -> None:
    """Each case that did not always pass, with each different way in which it went wrong."""
    for case in cases:
        own = [run for run in runs if run.case is case]
        wrong = {tuple(report.causes(run)): run for run in own if run.outcome != "pass"}
        if wrong:
            passed = sum(run.outcome == "pass" for run in own)
            typer.secho(f"\n{plain(case.name)}: passed {passed} of {len(own)}", bold=True)
        for causes, run in wrong.items():
            typer.secho("\n".join(f"  {cause}" for cause in causes), fg=_COLOURS[run.outcome])
            typer.echo("\n".join(f"    {line}" for line in report.what_happened(run)))


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise SaysoError(f"{path}: {error.strerror}.") from None
