"""Times tool search on a manifest, with the labelled requests to GitHub's API as its queries."""

import json
import sys
import time
from pathlib import Path
from statistics import quantiles

import psutil

from sayso.manifest.loading import load_manifest
from sayso.manifest.search import ToolSearch

REQUESTS = sorted((Path(__file__).parents[1] / "eval" / "search").glob("github.*.json"))
ROUNDS = 10


def milliseconds(clock, work, *arguments):
    start = clock()
    work(*arguments)
    return 1000 * (clock() - start)


def main(manifest):
    tools = load_manifest(Path(manifest)).tools
    texts = [r["query"] for path in REQUESTS for r in json.loads(path.read_bytes())]
    resident, start = psutil.Process().memory_info().rss, time.perf_counter()
    search = ToolSearch(tools)
    seconds, grown = time.perf_counter() - start, psutil.Process().memory_info().rss - resident
    print(f"{len(tools):,} tools: indexed in {seconds:.2f} s and {grown / 1e6:.0f} MB")
    allowed = {tool.name for tool in tools}
    for label, queries in ("requests", texts), ("long texts", [" ".join(texts)] * 10):
        for name, clock in ("elapsed", time.perf_counter), ("CPU", time.process_time):
            times = [milliseconds(clock, search.find, q, 10, allowed) for q in queries * ROUNDS]
            cuts = quantiles(times, n=100)
            print(f"{len(times)} {label}, {name}: p50 {cuts[49]:.1f} ms, p95 {cuts[94]:.1f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
