"""`make eval`: how well the decorator links the labelled answers, and what the model costs.

With SAYSO_GEMINI_API_KEY set, `hybrid` calls Gemini itself. Otherwise it calls a stand-in.
"""

import asyncio
import logging
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import structlog
from redis.asyncio import Redis

from sayso.decorator.decorating import Decorator
from sayso.decorator.settings import DecoratorSettings, LinkSettings
from sayso.decorator.sources import cache
from sayso.messaging.bus import connect
from sayso.messaging.streams import StreamSettings, provision
from sayso.runtime.settings import BusSettings, load
from sayso.testing import GeminiStandIn
from tests.eval import matcher, objects
from tests.eval.labels import BOOKS, answers
from tests.eval.large_book import padding
from tests.eval.plan_server import serving
from tests.eval.scoring import SCOPE, Score, precision, recall
from tests.eval.worker import decorating
from tests.support.servers import NatsServer, RedisServer

PRICES = {"gemini-3.5-flash-lite": (0.30, 2.50), "gemini-2.5-flash-lite": (0.10, 0.40)}
"""List prices in dollars for a million tokens, in and out."""


async def rules(labelled):
    score, decorator = Score(), Decorator(LinkSettings(decorator_mode="rules"))
    for answer in labelled:
        score.add(answer, await decorator.decorate(answer.text, SCOPE))
    traps = sum(answer.is_trap for answer in labelled)
    print(f"rules: {len(labelled)} model-labelled answers, {traps} of them traps")
    print(f"  {'kind':8}{'wanted':>8}{'recall':>9}{'made':>7}{'precision':>11}")
    for kind, counts in [*sorted(score.kinds.items()), ("all", score.total)]:
        print(
            f"  {kind:8}{counts['wanted']:8}{recall(counts):9.1%}"
            f"{counts['made']:7}{precision(counts):11.1%}"
        )
    for fault in score.faults:
        print(f"  {fault}")
    return {
        "recall of 98%": recall(score.total) >= 0.98,
        "precision of 99.5%": precision(score.total) >= 0.995,
    }


async def timed_cold(labelled, model_settings, nats_url, redis_url):
    """From the event on the bus to the command that answers it, with every cache emptied first."""
    cache.TRUSTED_SECONDS = 0  # The worker must drop its own copy as soon as Redis has none.
    async with (
        connect(BusSettings(nats_url=nats_url), "eval") as bus,
        serving() as source,
        Redis.from_url(redis_url) as redis,
    ):
        await provision(bus.js, StreamSettings())
        source.books[BOOKS[0]].chapters.add(**padding(len(SCOPE.catalog.default.sections)))
        settings = DecoratorSettings(
            source_address=source.address,
            redis_url=redis_url,
            books=list(BOOKS),
            decorator_mode="hybrid",
            **model_settings,
        )
        async with decorating(bus, settings) as decorate:
            for answer in labelled:
                await redis.flushall()
                started = time.perf_counter()
                decoration = await decorate(answer.text)
                yield answer, decoration, time.perf_counter() - started


async def hybrid(labelled):
    given = load(LinkSettings)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        nats, redis = (
            stack.enter_context(NatsServer(folder)),
            stack.enter_context(RedisServer(folder)),
        )
        settings, source = {}, "Gemini itself"
        if not given.gemini_api_key:
            stand_in = stack.enter_context(GeminiStandIn(matcher.reply))
            settings = {"gemini_api_key": "stand-in", "gemini_endpoint": stand_in.url}
            source = f"a stand-in ({matcher.LATENCY} s a call, 4 characters a token)"
        print(f"\nhybrid: {given.decorator_model}, as {source}", flush=True)
        runs = [run async for run in timed_cold(labelled, settings, nats.url, redis.url)]
        if not given.gemini_api_key:
            sizes = Counter(len(request["contents"]) for request in stand_in.requests)
            print(f"  first rounds: {sizes[1]}; later rounds: {sizes.total() - sizes[1]}")
    price = PRICES.get(given.decorator_model)
    ordinary = [run for run in runs if not run[0].is_trap]
    print(f"  {'answers':18}{'count':>6}{'asked':>8}{'mean cost':>12}{'cold p95':>10}")
    cost, slowest = summarise("ordinary", ordinary, price)
    summarise("traps", [run for run in runs if run[0].is_trap], price)
    summarise("sent to the model", [run for run in runs if run[1].usage], price)
    score = Score(needs=("model",))
    for answer, decoration, _ in runs:
        score.add(answer, decoration)
    total = score.total
    print(f"  paraphrases linked: {total['found']} of {total['wanted']}")
    for fault in score.faults:
        print(f"  {fault}")
    return {"a known mean cost under $0.0002": cost < 0.0002, "a p95 under 1.5 s": slowest < 1.5}


def summarise(name, runs, price):
    usages = [decoration.usage for _, decoration, _ in runs if decoration.usage]
    read, written = price or (float("nan"),) * 2
    spent = sum(
        (u.input_tokens + u.cache_read_tokens) * read + u.output_tokens * written for u in usages
    )
    cost = spent / 1e6 / len(runs)
    p95 = sorted(seconds for *_, seconds in runs)[int(0.95 * len(runs))]
    print(f"  {name:18}{len(runs):6}{len(usages) / len(runs):8.1%}{f'${cost:.6f}':>12}{p95:8.2f} s")
    return cost, p95


async def main():
    given = objects.arguments(__doc__)
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    labelled = answers()
    return objects.verdict(
        await objects.bars(given) | await rules(labelled) | await hybrid(labelled)
    )


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
