"""What each of the report's charts shows. Pure."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from sayso.operations.prices import Prices
from sayso.operations.report.bars import Chart, Series, Timeline
from sayso.operations.report.figures import Figures
from sayso.operations.usage import UsageRow, total, totals_by

_HOURS_UP_TO = timedelta(days=2)
_DAYS_UP_TO = timedelta(days=120)
_NAMED_MODELS = 3
_OUTCOMES = {
    "failed": ("Failed", "bad"),
    "stopped": ("Stopped", "doubtful"),
    "superseded": ("Overtaken by the next message", "third"),
    "open": ("Still open", "other"),
    "completed": ("Completed", "pale"),
}


class Charts(NamedTuple):
    use: Chart
    outcomes: Chart
    first_word: Chart
    feedback: Chart
    cost: Chart
    """In tokens, if there are no prices."""


def charts_of(figures: Figures, prices: Prices | None) -> Charts:
    """They begin on the first day that has anything to show."""
    times = [each.time for each in figures.turns] + [each.time for each in figures.ratings]
    first = min([*times, *map(_day, figures.usage), figures.until])
    start, end = datetime.combine(first.astimezone(UTC), time(), UTC), figures.until
    by_day = Timeline(start, end, "day" if end - start <= _DAYS_UP_TO else "week")
    timeline = by_day._replace(unit="hour") if end - start <= _HOURS_UP_TO else by_day
    return Charts(
        _use(figures, timeline),
        _outcomes(figures, timeline),
        _first_word(figures, timeline),
        _feedback(figures, timeline),
        _cost(figures.usage, prices, by_day),
    )


def percentile(values: Sequence[float], share: float) -> float | None:
    """By nearest rank, so that it is a time that some turn really took."""
    return sorted(values)[math.ceil(share * len(values)) - 1] if values else None


def _use(figures: Figures, timeline: Timeline) -> Chart:
    slots = timeline.group(figures.turns, lambda turn: turn.time)
    return Chart(timeline, [Series("Turns", "first", [len(s) or None for s in slots])], _whole)


def _outcomes(figures: Figures, timeline: Timeline) -> Chart:
    slots = timeline.group(figures.turns, lambda turn: turn.time)

    def shares(outcome: str) -> list[float | None]:
        return [100 * sum(t.outcome == outcome for t in s) / len(s) if s else None for s in slots]

    series = [Series(name, colour, shares(key)) for key, (name, colour) in _OUTCOMES.items()]
    return Chart(timeline, [each for each in series if any(each.values)], "{:.3g}%".format)


def _first_word(figures: Figures, timeline: Timeline) -> Chart:
    slots = [
        [turn.first_word_seconds for turn in slot if turn.first_word_seconds is not None]
        for slot in timeline.group(figures.turns, lambda turn: turn.time)
    ]
    series = [
        Series("Median", "first", [percentile(slot, 0.5) for slot in slots]),
        Series("90th percentile", "pale", [percentile(slot, 0.9) for slot in slots]),
    ]
    return Chart(timeline, series, seconds, least_step=0.01, stacked=False)


def _feedback(figures: Figures, timeline: Timeline) -> Chart:
    slots = timeline.group(figures.ratings, lambda rated: rated.time)

    def counts(rating: str) -> list[float | None]:
        return [sum(each.rating == rating for each in slot) if slot else None for slot in slots]

    series = [Series("Down", "bad", counts("down")), Series("Up", "pale", counts("up"))]
    return Chart(timeline, series, _whole)


def _cost(usage: list[UsageRow], prices: Prices | None, timeline: Timeline) -> Chart:
    def amount(rows: list[UsageRow]) -> float | None:
        whole = total(rows, prices)
        return (float(whole.cost.amount) if whole.cost else whole.usage.total) or None

    def of(name: str, colour: str, models: list[str]) -> Series:
        slots = timeline.group((row for row in usage if row.used.model in models), _day)
        return Series(name, colour, [amount(slot) for slot in slots])

    models = list(totals_by(lambda row: row.used.model, usage, prices))
    named = zip(models[:_NAMED_MODELS], ("first", "second", "third"), strict=False)
    series = [of(model, colour, [model]) for model, colour in named]
    series.append(of("Other models", "other", models[_NAMED_MODELS:]))
    shown = [each for each in series if any(each.values)]
    if prices:
        return Chart(timeline, shown, money, least_step=0.0001)
    return Chart(timeline, shown, abbreviated)


def _day(row: UsageRow) -> datetime:
    return datetime.combine(row.used.day, time(), UTC)


def _whole(value: float) -> str:
    return f"{value:,.0f}"


def seconds(value: float) -> str:
    return f"{round(value, 2 if value < 1 else 1):g} s"


def money(amount: float | Decimal) -> str:
    """Small amounts get up to four decimals, since a turn can cost less than a cent."""
    return (
        f"{amount:,.2f}" if amount >= 0.1 else f"{amount:.4f}".removesuffix("0").removesuffix("0")
    )


def abbreviated(number: float) -> str:
    for size, suffix in (1e9, "B"), (1e6, "M"), (1e3, "k"):
        if number >= size:
            return f"{round(number / size, 1):g}{suffix}"
    return _whole(number)
