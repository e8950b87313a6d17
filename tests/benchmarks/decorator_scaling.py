"""How fast one decorator and four drain a backlog: `python -m tests.benchmarks.decorator_scaling`.

The backlog comes from real turns, while the workers are frozen, so their start-up is not timed.
Each answer needs one call to a Gemini stand-in, which takes 800 ms.
"""

import argparse
import asyncio
import json
import sys
import time
import urllib.request
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sayso.contracts.subjects import DECORATOR
from sayso.testing import Call, GeminiStandIn, Reply
from tests.support.offline import go_offline
from tests.support.servers import RedisServer
from tests.support.source_folder import write_source_folder
from tests.support.stack import PROJECT, Stack, ticket
from tests.support.tab import open_tab

MODEL_SECONDS = 0.8
WORKERS = 4
TARGET = 3.5
TABS = 2 * WORKERS
ANSWER = "The exit signs are on the lighting drawing."
LINKS = Call("submit_links", {"links": [{"quote": "lighting drawing", "target": "page:2/3"}]})


def consumer(stack):
    """From the page that KEDA's nats-jetstream scaler reads."""
    url = f"http://127.0.0.1:{stack.nats.monitor_port}/jsz?acc=$G&consumers=true&config=true"
    with urllib.request.urlopen(url, timeout=10) as response:
        (account,) = json.load(response)["account_details"]
    stream = next(each for each in account["stream_detail"] if each["name"] == DECORATOR.stream)
    return next(each for each in stream["consumer_detail"] if each["name"] == DECORATOR.name)


def lag(info):
    return info["num_pending"] + info["num_ack_pending"]


async def until(stack, condition):
    async with asyncio.timeout(600):
        while not condition(await asyncio.to_thread(consumer, stack)):  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def chat(stack, user, turns):
    async with open_tab(stack.url, ticket=ticket(user)) as tab:
        for _ in range(turns):
            await tab.chat("Where are the exit signs?", context={"project": PROJECT})
    return tab


async def check_links(stack, user, closed, turns):
    reopening = open_tab(stack.url, closed.conversation, cursor=closed.cursor, ticket=ticket(user))
    async with reopening as tab:
        for turn in range(1, turns + 1):
            decorated = await tab.event("answer.decorated", turn=turn)
            assert [link["by"] for link in decorated["links"]] == ["model"], decorated


async def drain(stack, workers, backlog, concurrency):
    """Returns the seconds that it took, and whether KEDA would have read the right lag before."""
    for worker in stack.replicas["decorator"]:
        worker.freeze()
    await until(stack, lambda info: info["num_waiting"] == 0)
    # A worker that wakes can take two batches at once, so the first waves are not timed.
    turns = (backlog + TABS * concurrency) // TABS
    users = [f"user-{number}" for number in range(TABS)]
    tabs = await asyncio.gather(*(chat(stack, user, turns) for user in users))
    await until(stack, lambda info: lag(info) >= turns * TABS)
    seen = lag(consumer(stack))

    for worker in stack.replicas["decorator"][:workers]:
        worker.thaw()
    await until(stack, lambda info: lag(info) <= backlog)
    started = time.perf_counter()
    await until(stack, lambda info: lag(info) == 0)
    seconds = time.perf_counter() - started

    await asyncio.gather(
        *(check_links(stack, *each, turns) for each in zip(users, tabs, strict=True))
    )
    ideal = backlog / (workers * concurrency) * MODEL_SECONDS
    print(
        f"workers {workers}  answers {turns * TABS}  lag {seen}  "
        f"the last {backlog} in {seconds:.2f} s (the model alone: {ideal:.2f} s)"
    )
    return seconds, seen == turns * TABS


async def measure(stack, backlog, concurrency, rounds):
    print("Warming up:")
    await drain(stack, WORKERS, TABS * concurrency, concurrency)
    print("Measuring:")
    seconds, lags_match = {1: [], WORKERS: []}, True
    for _ in range(rounds):
        for workers, times in seconds.items():
            took, lag_matches = await drain(stack, workers, backlog, concurrency)
            times.append(took)
            lags_match &= lag_matches
    speed_up = median(seconds[1]) / median(seconds[WORKERS])
    print(f"{WORKERS} workers are {speed_up:.2f} times as fast as 1. The target is {TARGET}.")
    return speed_up >= TARGET and lags_match


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backlog", type=int, default=192, help=f"answers, a multiple of {TABS}")
    parser.add_argument("--concurrency", type=int, default=4, help="of each worker")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if min(vars(options).values()) < 1 or options.backlog % TABS:
        parser.error(f"give positive numbers, and a backlog that is a multiple of {TABS}")
    go_offline()
    with (
        TemporaryDirectory() as folder,
        RedisServer(Path(folder, "redis")) as redis,
        GeminiStandIn(lambda _: Reply(LINKS, latency=MODEL_SECONDS), record=False) as gemini,
        Stack(
            Path(folder),
            lambda _: ANSWER,
            services=("chat-agent", "gateway", *["decorator"] * WORKERS),
            source_folder=write_source_folder(Path(folder, "source")),
            redis_url=redis.url,
            gemini_api_key="stand-in",
            gemini_endpoint=gemini.url,
            decorator_concurrency=options.concurrency,
            decorator_model_timeout=30,
            turns_per_minute=100_000,
            frames_per_minute=100_000,
        ) as stack,
    ):
        sys.exit(0 if asyncio.run(measure(stack, **vars(options))) else 1)


if __name__ == "__main__":
    main()
