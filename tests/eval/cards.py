"""Counts how many of an API's writes get a preview and an undo from `from-openapi`.

An update is a PATCH or a PUT that takes values, or a POST that says it updates. A create is a POST
to a collection that says it creates or adds. An object has a GET if the document has one at the
write's own path, or for a create one level below. The last column leaves out the GETs that
return a list, or no body, or one whose fields the document does not list.
"""

import argparse
import random
from pathlib import Path

from rich.console import Console
from rich.table import Table

from sayso.manifest.authoring.inference.endpoints import ITEM, Endpoints
from sayso.manifest.authoring.openapi.document import read_api
from sayso.manifest.authoring.openapi.importer import Importer
from sayso.manifest.authoring.update import new_manifest
from sayso.manifest.card_faults import CARD_KEYS
from sayso.runtime.json_tree import compact


def share(endpoints, key):
    having = sum(bool(getattr(endpoint.tool, key)) for endpoint in endpoints)
    return f"{having} of {len(endpoints)} ({having / len(endpoints):.0%})" if endpoints else "none"


def rows(endpoints):
    gets = {each.path: each for each in endpoints if each.method == "GET"}
    updates = [each for each in endpoints if each.is_update]
    deletes = [each for each in endpoints if each.method == "DELETE"]
    creates = [each for each in endpoints if each.is_create]
    for label, key, writes in (
        ("Preview: updates and deletes", "preview", updates + deletes),
        ("Undo: updates and creates", "undo", updates + creates),
        ("  updates", "undo", updates),
        ("  creates", "undo", creates),
    ):
        reads = {w: gets.get((*w.path, ITEM) if w.is_create else w.path) for w in writes}
        with_get = [write for write in writes if reads[write]]
        with_object = [write for write in with_get if reads[write].returned]
        yield label, *(share(group, key) for group in (writes, with_get, with_object))
    removable = {each.path[:-1] for each in deletes if each.is_item}
    chosen = [each for each in creates if each.path in removable]
    yield "  creates with a DELETE below", share(chosen, "undo"), "", ""
    yield "Title: all tools", share(endpoints, "title"), "", ""


def sample(tools, size, seed):
    """As many of each key, so that titles do not crowd out the rest."""
    chooser = random.Random(seed)
    for key in CARD_KEYS:
        having = [tool for tool in tools if getattr(tool, key)]
        for tool in chooser.sample(having, min(size, len(having))):
            shown = {key, "preview"} if (key, tool.undo) == ("undo", "restore") else {key}
            yield f"{tool.operation}: {tool.description[:80]}"
            yield f"  {compact(tool.model_dump(include=shown))}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=0, help="print this many of each key")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    table = Table("Document", "Inferred", "Of all", "With a GET", "With a GET of one object")
    for path in options.documents:
        api = read_api(path)
        tools = new_manifest(Importer(api).run().tools, api).tools
        for row in rows(list(Endpoints(tools, api).by_name.values())):
            table.add_row(path.name.partition(".")[0], *row)
        for line in sample(tools, options.sample, options.seed):
            print(line)
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
