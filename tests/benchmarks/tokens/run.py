"""Counts the bytes sent to the model, and the model calls, on Sayso and on Pydantic AI."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_core import to_json
from rich.console import Console
from rich.table import Table

from tests.benchmarks.tokens import sides
from tests.benchmarks.tokens.api import GitHubStandIn
from tests.benchmarks.tokens.jobs import GREETING, JOBS

REPORT = Path("build/bench-tokens.json")


def measure(folder, manifest, api):
    """By side and then by job, the requests that the model was sent."""
    jobs = GREETING, *JOBS
    with sides.sayso(folder, manifest, api) as do:
        ours = {job.name: do(job) for job in jobs}
    with sides.pydantic_ai(folder, manifest, api) as do:
        return {
            "Sayso": ours,
            "Pydantic AI": {job.name: do(job) for job in jobs},
            "knowing names": {job.name: do(job, knows_names=True) for job in jobs},
            "given Sayso's matches": {
                job.name: do(job, knows_names=True, shown=list(ours[job.name][0].found))
                for job in jobs
            },
        }


def figures(requests_by_job):
    sizes = {job: [len(to_json(r.body)) for r in each] for job, each in requests_by_job.items()}
    sizes["All five jobs"] = [size for job in JOBS for size in sizes[job.name]]
    return {job: {"bytes": sum(each), "calls": len(each)} for job, each in sizes.items()}


def table(report):
    table = Table("Bytes (model calls)", *report)
    for job in report["Sayso"]:
        table.add_row(job, *("{bytes:,} ({calls})".format(**side[job]) for side in report.values()))
    ours, *peers = totals = [side["All five jobs"] for side in report.values()]
    for figure in totals[0]:
        ratios = (f"{ours[figure] / peer[figure]:.2f}" for peer in peers)
        table.add_row(f"Sayso's {figure} / these", "", *ratios)
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=Path, help="GitHub's OpenAPI document")
    parser.add_argument("manifest", type=Path, help="its manifest, as imported")
    parser.add_argument("--requests", type=Path, help="also write every request to this file")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, GitHubStandIn(options.description) as api:
        measured = measure(Path(folder), options.manifest.resolve(), api)
    report = {side: figures(requests) for side, requests in measured.items()}
    REPORT.parent.mkdir(exist_ok=True)
    REPORT.write_text(json.dumps(report, indent=2))
    if options.requests:
        options.requests.write_text(json.dumps(measured, indent=2, default=lambda r: r.body))
    Console().print(table(report))


if __name__ == "__main__":
    main()
