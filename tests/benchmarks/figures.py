"""From samples to medians, ratios and a table."""

from collections.abc import Callable
from operator import attrgetter, itemgetter, truediv
from statistics import mean, median
from typing import NamedTuple

from rich.table import Table

from tests.benchmarks.load import Sample


class Figure(NamedTuple):
    label: str
    load: str
    read: Callable[[Sample], float]
    ratio: str
    """Its name in the report."""
    best: Callable = min


def _p50(field):
    return lambda sample: median(map(attrgetter(field), sample.cycles))


_CPU, _STORED = attrgetter("cpu_ms"), attrgetter("stored_bytes")
FIGURES = {
    "cpu_ms": Figure("CPU ms per cycle, many at once", "many", _CPU, "cpu_ratio"),
    "paced_cpu_ms": Figure(
        "CPU ms per cycle, many at once, paced", "paced", _CPU, "paced_cpu_ratio"
    ),
    "single_cpu_ms": Figure("CPU ms per cycle, one at a time", "one", _CPU, "single_cpu_ratio"),
    "turn100_cpu_ms": Figure("CPU ms per cycle at turn 100", "long", _CPU, "turn100_cpu_ratio"),
    "cycles_per_second": Figure(
        "Cycles per second, many at once",
        "many",
        attrgetter("cycles_per_second"),
        "throughput_ratio",
        best=max,
    ),
    "p50_ms": Figure("Cycle ms at p50, one at a time", "one", _p50("ms"), "p50_ratio"),
    "message_first_word_ms": Figure(
        "Ms from the message to the first word at p50",
        "one",
        _p50("after_message.first_word_ms"),
        "message_first_word_ratio",
    ),
    "approve_first_word_ms": Figure(
        "Ms from Approve to the first word at p50",
        "one",
        _p50("after_approve.first_word_ms"),
        "approve_first_word_ratio",
    ),
    "stored_bytes": Figure("Stored bytes per cycle", "many", _STORED, "stored_ratio"),
    "turn100_stored_bytes": Figure(
        "Stored bytes per cycle at turn 100", "long", _STORED, "turn100_stored_ratio"
    ),
}


def spread(values):
    return {"median": median(values), "min": min(values), "max": max(values), "rounds": values}


def summarise(samples):
    """One side's figures, from its samples by load."""
    figures = {
        key: spread([figure.read(sample) for sample in samples[figure.load]])
        for key, figure in FIGURES.items()
        if figure.load in samples
    }
    cycles = {load: [c for sample in runs for c in sample.cycles] for load, runs in samples.items()}
    return figures | {
        "cycles": {load: len(each) for load, each in cycles.items()},
        "answer_pieces": {
            load: mean(cycle.after_approve.pieces for cycle in each)
            for load, each in cycles.items()
        },
        "process_cpu_ms": _by_process(samples, lambda sample: sample.process_cpu_ms),
        "harness_cpu_ms": _by_process(samples, lambda sample: sample.harness_cpu_ms),
    }


def _by_process(samples, read):
    return {
        load: {name: median(read(sample)[name] for sample in runs) for name in read(runs[0])}
        for load, runs in samples.items()
    }


def ratios(sides):
    """Sayso over the peer that is best at each figure, round by round, since a host drifts."""
    ours, peers = sides.get("sayso", {}), [side for name, side in sides.items() if name != "sayso"]
    found = {}
    for key, figure in FIGURES.items():
        if key in ours and peers:
            theirs = figure.best((peer[key] for peer in peers), key=itemgetter("median"))
            found[figure.ratio] = spread(list(map(truediv, ours[key]["rounds"], theirs["rounds"])))
    medians = {name: ratio["median"] for name, ratio in found.items()}
    if first_words := [value for name, value in medians.items() if "first_word" in name]:
        medians["first_word_ratio"] = max(first_words)
    return medians | {"ratios": found}


def table(report):
    sides = report["sides"]
    table = Table("Median (least to most)", *sides, "Sayso / best peer")
    for key, figure in FIGURES.items():
        if cells := [_cell(**side[key]) for side in sides.values() if key in side]:
            ratio = report["ratios"].get(figure.ratio)
            table.add_row(figure.label, *cells, _cell(**ratio, digits=2) if ratio else "")
    for load in next(iter(sides.values()))["cycles"]:
        table.add_section()
        pieces = (f"{side['answer_pieces'][load]:.1f}" for side in sides.values())
        table.add_row(f"Pieces in which an answer reached the client ({load})", *pieces)
        for key, label in ("process_cpu_ms", "CPU ms"), ("harness_cpu_ms", "Not counted"):
            table.add_row(f"{label} ({load})", *(_lines(s[key][load]) for s in sides.values()))
    return table


def _cell(median, min, max, rounds, digits=1):
    digits = 0 if median >= 1000 else digits
    return f"{median:,.{digits}f} ({min:,.{digits}f} to {max:,.{digits}f})"


def _lines(cpu):
    return "\n".join(f"{name} {ms:.2f}" for name, ms in cpu.items())
