"""`sayso decorate`: link the references in a text, with no servers."""

import asyncio
import json
import sys
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from sayso.cli.json_lines import texts_of
from sayso.contracts.base import SaysoError
from sayso.contracts.links import Decoration
from sayso.contracts.people import PageContext
from sayso.decorator.books import BookIndex, Catalog
from sayso.decorator.decorating import open_decorator
from sayso.decorator.kinds import has_added_kinds
from sayso.decorator.plans import PlanIndex
from sayso.decorator.references.reference import Scope
from sayso.decorator.references.resolver import Decision
from sayso.decorator.settings import LinkSettings, Mode
from sayso.decorator.sources.files import read_book, read_objects, read_plan
from sayso.decorator.targets import Target
from sayso.operations.logs import log_to_stderr
from sayso.runtime.files import decode, read_text
from sayso.runtime.settings import load

app = typer.Typer(add_completion=False)


class _Candidate(NamedTuple):
    """One line of `--explain`."""

    text: str
    kind: str
    outcome: str
    rule: str
    target: str | None = None


@app.command()
def decorate(
    file: Annotated[Path, typer.Argument(help="Markdown, or - for standard input.")] = Path("-"),
    plan: Annotated[
        Path | None, typer.Option(help="A plan as JSON, or a CSV or tab-separated sheet index.")
    ] = None,
    book: Annotated[
        list[Path] | None,
        typer.Option(help="A table of contents as JSON. Repeat it; the first is the default book."),
    ] = None,
    objects: Annotated[
        Path | None, typer.Option(help='A JSON list of {"names": [...], "url", "title"}.')
    ] = None,
    project: Annotated[str | None, typer.Option(help="The id that page URLs carry.")] = None,
    file_id: Annotated[str | None, typer.Option(help="The file that the reader has open.")] = None,
    page: Annotated[
        int | None, typer.Option(min=1, max=1_000_000, help="The page that the reader has open.")
    ] = None,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help='Read {"text": ...} lines, and write one line for each.')
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say which rule or veto decided each candidate.")
    ] = False,
    mode: Annotated[
        Mode | None, typer.Option(help="By default hybrid with a Gemini key, and rules without.")
    ] = None,
) -> None:
    """Link the references in a text, with no servers."""
    if not (plan or book or objects or has_added_kinds()):
        raise SaysoError("There is nothing to link to. Give --objects, --plan or --book.")
    for flag, value in ("--project", project), ("--file-id", file_id):
        if value is not None and not 0 < len(value) <= 200:
            raise SaysoError(f"{flag} takes 1 to 200 characters.")
    log_to_stderr()
    settings = load(LinkSettings)
    settings = settings.model_copy(update={"decorator_mode": mode or settings.mode})
    index = PlanIndex(read_plan(plan, project, file_id)) if plan else None
    catalog = Catalog(tuple(BookIndex(read_book(path)) for path in book or ()))
    given = read_objects(objects) if objects else ()
    context = _context(index, project, file_id, page)
    scope = Scope(index, catalog, context, settings.targets, given, has_source=bool(plan or book))
    name = "standard input" if file == Path("-") else str(file)
    text = decode(sys.stdin.buffer.read()) if file == Path("-") else read_text(file)
    answers = texts_of(text, name) if jsonl else [text]
    asyncio.run(_run(answers, scope, settings, jsonl=jsonl, explain=explain))


def _context(
    plan: PlanIndex | None, project: str | None, file_id: str | None, page: int | None
) -> PageContext:
    if plan and file_id is None and len(plan.files) == 1:
        [file_id] = plan.files.values()
    if page and file_id is None:
        raise SaysoError("--page needs --file-id.")
    return PageContext(project=project, file=file_id, page=page)


async def _run(
    answers: list[str], scope: Scope, settings: LinkSettings, *, jsonl: bool, explain: bool
) -> None:
    async with open_decorator(settings) as decorator:
        for answer in answers:
            decoration, decisions = await decorator.decorate_and_explain(answer, scope)
            candidates = list(map(_candidate, decisions))
            if jsonl:
                print(_as_line(decoration, candidates if explain else None), flush=True)
            else:
                sys.stdout.buffer.write(decoration.markdown.encode())
                sys.stdout.flush()
                _warn(decoration)
                if explain:
                    _explain(candidates)


def _candidate(decision: Decision) -> _Candidate:
    reference = decision.reference
    text = " ".join(reference.passage.shown[slice(*reference.span)].split())
    if isinstance(reference.outcome, Target):
        return _Candidate(text, reference.kind, "linked", reference.rule, reference.outcome.url)
    return _Candidate(text, reference.kind, reference.outcome, reference.rule)


def _as_line(decoration: Decoration, candidates: list[_Candidate] | None) -> str:
    absent = {name for name in ("skipped", "usage") if getattr(decoration, name) is None}
    line = decoration.model_dump(exclude={"duration_ms", *absent})
    if candidates is not None:
        line["candidates"] = [candidate._asdict() for candidate in candidates]
    return json.dumps(line)


def _explain(candidates: list[_Candidate]) -> None:
    width = max((len(candidate.text) for candidate in candidates), default=0)
    for text, kind, outcome, rule, _ in candidates:
        print(f"{text:{width}}  {kind:8} {outcome:12} {rule}".rstrip(), file=sys.stderr)


def _warn(decoration: Decoration) -> None:
    if decoration.skipped:
        print(f"sayso: not decorated. {decoration.skipped}", file=sys.stderr)
    for reference in decoration.unresolved:
        verdict = "not found" if reference.reason == "not_found" else "not checked"
        print(f"sayso: {verdict}: {' '.join(reference.span.text.split())}", file=sys.stderr)
