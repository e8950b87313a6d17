"""`sayso manifest`"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from sayso.cli.json_lines import texts_of
from sayso.cli.options import Output
from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import Manifest
from sayso.manifest.authoring.added_links import read_added_links
from sayso.manifest.authoring.cost import cost_warning, estimated_tokens, listed_tools
from sayso.manifest.authoring.drift import find_drift
from sayso.manifest.authoring.openapi.document import read_api
from sayso.manifest.authoring.openapi.importer import Importer
from sayso.manifest.authoring.routes import render_routes
from sayso.manifest.authoring.typescript import typescript
from sayso.manifest.authoring.update import new_manifest, render, update_file
from sayso.manifest.loading import load_manifest
from sayso.manifest.search import ToolSearch
from sayso.operations.terminal import count
from sayso.runtime.files import decode, write_text

app = typer.Typer(
    help="A manifest lists every call that the model may propose.",
    no_args_is_help=True,
    add_completion=False,
)

ManifestFile = Annotated[Path, typer.Argument(metavar="FILE", help="A manifest, JSON or YAML.")]


@app.command()
def from_openapi(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="OpenAPI 3 or Swagger 2.0.")],
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID,ID", help="Take these operations.")
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(metavar="T", help="Take this tag's operations. Repeatable.")
    ] = None,
    output: Output = None,
    infer_missing: Annotated[
        bool,
        typer.Option(
            "--infer-missing",
            help="With -o, give existing tools the titles, previews, undo and links they lack.",
        ),
    ] = False,
    links: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add these link rules to their tools.")
    ] = None,
) -> None:
    """Make a manifest from OpenAPI. With -o, an existing one is updated and keeps your edits."""
    api = read_api(spec)
    ids = [name.strip() for names in only or [] for name in names.split(",") if name.strip()]
    if only and not ids:
        raise SaysoError("--only names no operation.")
    added = read_added_links(links) if links else None
    imported = Importer(api).run(ids, tag or [])
    for operation, reason in imported.skipped.items():
        _tell(f"Skipped {operation}: {reason}{'' if reason.endswith(('.', '?')) else '.'}")
    if not imported.tools:
        raise SaysoError(f"{spec}: no operation could be made a tool.")
    if output:
        manifest, changes = update_file(
            output, imported.tools, api, infer_missing=infer_missing, links=added
        )
    else:
        manifest, changes = new_manifest(imported.tools, api, added), []
        typer.echo(render(manifest, as_yaml=False).encode(), nl=False)
    for note in imported.notes + changes:
        _tell(note)
    _tell(_summary(output or spec, manifest))


@app.command()
def check(
    file: ManifestFile,
    against: Annotated[
        Path | None, typer.Option(metavar="SPEC", help="Also report drift from this API.")
    ] = None,
) -> None:
    """Name every fault of a manifest, and what it costs in tokens."""
    manifest = load_manifest(file)
    faults = []
    for drift in find_drift(manifest, read_api(against)) if against else ():
        if drift.breaks_calls:
            faults.append(f'{file}: tool "{drift.tool}": {drift.cause}')
        else:
            _tell(f'{file}: warning: tool "{drift.tool}": {drift.cause}')
    if faults:
        raise SaysoError("\n".join(faults))
    typer.echo(_summary(file, manifest))


@app.command()
def types(file: ManifestFile, output: Output = None) -> None:
    """Write the tools' arguments as TypeScript, for `createClient<Tools>`."""
    _write(typescript(load_manifest(file)), output, "types", file)


@app.command()
def routes(
    file: ManifestFile,
    base: Annotated[
        str | None, typer.Option(metavar="PATH", help="Put this before each path, such as /api.")
    ] = None,
    output: Output = None,
) -> None:
    """Write the routes for `createClient({ routes, request })`: a module, or JSON for a .json."""
    as_json = output is not None and output.suffix.lower() == ".json"
    text, notes = render_routes(load_manifest(file), base, as_json=as_json)
    _write(text, output, "routes", file)
    for note in notes:
        _tell(note)


def _write(text: str, output: Path | None, what: str, manifest: Path) -> None:
    if not output:
        typer.echo(text.encode(), nl=False)
    elif output.exists() and output.samefile(manifest):
        raise SaysoError(f"{output}: this is the manifest. Write the {what} to a .ts file.")
    else:
        write_text(output, text)


@app.command()
def search(
    file: ManifestFile,
    query: Annotated[
        str | None, typer.Argument(help="What a user might ask. By default, standard input.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="List at most N tools.")] = 10,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help='For each {"text": ...} line, write {"tools": [...]}.')
    ] = False,
) -> None:
    """List the tools that the model's search finds for a request, best first."""
    tools = {tool.name: tool for tool in load_manifest(file).tools}
    text = decode(sys.stdin.buffer.read()) if query is None else query
    find = ToolSearch(tools.values()).find
    if jsonl:
        for request in texts_of(text, "standard input") if query is None else [query]:
            typer.echo(json.dumps({"tools": find(request, limit)}))
    elif found := find(text, limit):
        width = max(map(len, found))
        for name in found:
            typer.echo(f"{name:{width}}  {tools[name].operation or ''}".rstrip().encode())
    else:
        _tell("No tool matches.")


def _summary(file: Path, manifest: Manifest) -> str:
    tokens = estimated_tokens(*listed_tools(manifest))
    cost = f"about {tokens:,} tokens"
    if manifest.search:
        cost = f"found by search. Pinned tools take {cost}" if tokens else "found by search"
    summary = f"{file}: {count(len(manifest.tools), 'tool')}, {cost}."
    warning = cost_warning(manifest)
    return f"{summary}\n{file}: warning: {warning}" if warning else summary


def _tell(line: str) -> None:
    typer.echo(line, err=True)
