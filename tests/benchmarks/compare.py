"""`make bench`: one approval cycle on Sayso, Pydantic AI and LangGraph, side by side."""

import argparse
import json
import os
import platform
import signal
import sys
import tempfile
from collections import defaultdict
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

import uvloop
from rich.console import Console

from tests.benchmarks import figures
from tests.benchmarks.load import first_turns, idle_rates, measure, more_turns
from tests.benchmarks.peer_side import PYTHON, ROOT, langgraph_side, pydantic_ai_side
from tests.benchmarks.sayso_side import sayso_side
from tests.benchmarks.workload import StandIn
from tests.support.offline import go_offline

PEERS = {"pydantic-ai": pydantic_ai_side, "langgraph": langgraph_side}
SIDES = ["sayso", *PEERS]
LOADS = ["many", "paced", "one", "long"]
TURNS_A_ROUND = 2


def progress(text):
    print(text, file=sys.stderr, flush=True)


@contextmanager
def scratch_folder():
    """If the run fails, the end of each log in it is printed."""
    with tempfile.TemporaryDirectory(prefix="sayso-bench-") as folder:
        try:
            yield Path(folder)
        except Exception:
            for log in Path(folder).rglob("*.log"):
                progress("\n".join([f"--- {log.name}", *log.read_text().splitlines()[-15:]]))
            raise


class Comparison:
    def __init__(self, sides, options, harness):
        self.sides, self.options, self.harness = sides, options, harness
        self.idle, self.samples = {}, {name: defaultdict(list) for name in sides}

    async def warm_up(self):
        for name, side in self.sides.items():
            progress(f"warming up {name}")
            await first_turns(side, at_once=self.options.at_once, seconds=self.options.seconds)
            await side.settle()
            self.idle[name] = await idle_rates(side, self.options.seconds)

    async def rounds(self, load, work):
        """Each round measures every side, and starts with another one than the last."""
        names = list(self.sides)
        for number in range(self.options.rounds):
            first = number % len(names)
            for name in names[first:] + names[:first]:
                side, idle = self.sides[name], self.idle[name]
                sample = await measure(side, work(side), idle=idle, harness=self.harness)
                self.samples[name][load].append(sample)
                progress(
                    f"{load:5} {number + 1}/{self.options.rounds} {name:11} "
                    f"{sample.cpu_ms:6.1f} CPU ms a cycle, {sample.cycles_per_second:6.1f} a second"
                )

    async def many(self):
        at_once, seconds = self.options.at_once, self.options.seconds
        await self.rounds("many", lambda side: first_turns(side, at_once=at_once, seconds=seconds))

    async def paced(self):
        load = {"at_once": self.options.at_once, "seconds": self.options.seconds, "paced": True}
        await self.rounds("paced", lambda side: first_turns(side, **load))

    async def one(self):
        seconds = self.options.seconds / 3
        await self.rounds("one", lambda side: first_turns(side, at_once=1, seconds=seconds))

    async def long(self):
        """The measured turns lie evenly around turn 100."""
        before = max(0, 100 - self.options.rounds * TURNS_A_ROUND // 2)
        async with AsyncExitStack() as opened:
            conversations = defaultdict(list)
            for name, side in self.sides.items():
                progress(f"taking {name} to turn {before}")
                for _ in range(self.options.long_conversations):
                    conversations[side].append(
                        await opened.enter_async_context(side.conversation())
                    )
                await more_turns(conversations[side], before)
                await side.settle()
            await self.rounds("long", lambda side: more_turns(conversations[side], TURNS_A_ROUND))


async def compare(options, folder):
    async with AsyncExitStack() as running:
        model, sides = running.enter_context(StandIn(folder)), {}
        for name in dict.fromkeys(options.side or SIDES):
            progress(f"starting {name}")
            if name in PEERS:
                side = PEERS[name](folder / name, model.url, options.peer_workers)
            else:
                side = sayso_side(folder / name, model.url, agents=options.agents)
            sides[name] = await running.enter_async_context(side)
        harness = {"stand-in": model.child.pid, "load generator": os.getpid()}
        comparison = Comparison(sides, options, harness)
        await comparison.warm_up()
        for load in dict.fromkeys(options.load or LOADS):
            await getattr(comparison, load)()
    summaries = {
        name: figures.summarise(samples) | {"idle_cores": comparison.idle[name]}
        for name, samples in comparison.samples.items()
    }
    machine = {"cores": os.cpu_count(), "python": platform.python_version()}
    method = {key: value for key, value in vars(options).items() if key != "output"}
    return figures.ratios(summaries) | {"sides": summaries, "method": method, "machine": machine}


def positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def read_options():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.compare", description=__doc__)
    add = parser.add_argument
    add("--side", action="append", choices=SIDES, help="only this side; may be repeated")
    add("--load", action="append", choices=LOADS, help="only this load; may be repeated")
    add("--short", action="store_true", help="one brief round, to see that it works")
    add("--rounds", type=positive, default=7)
    add("--seconds", type=positive, default=4, help="of each side's round of `many` and `paced`")
    add("--at-once", type=positive, default=50, help="conversations in `many` and `paced`")
    add("--long-conversations", type=positive, default=4, help="conversations in `long`")
    add("--agents", type=positive, default=2, help="replicas of Sayso's chat-agent")
    add("--peer-workers", type=positive, default=2, help="uvicorn processes for each peer")
    add("--output", type=Path, default=ROOT / "build" / "bench.json")
    if parser.parse_args().short:
        parser.set_defaults(rounds=1, seconds=3, long_conversations=1)
    options = parser.parse_args()
    if options.side != ["sayso"] and not PYTHON.exists():
        parser.error("The peers are not installed. `make bench` installs them.")
    return options


def main():
    options = read_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    go_offline()
    with scratch_folder() as folder:
        report = uvloop.run(compare(options, folder))
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(json.dumps(report, indent=2) + "\n")
    Console(width=None if sys.stdout.isatty() else 160).print(figures.table(report))
    progress(f"wrote {options.output}")


if __name__ == "__main__":
    main()
