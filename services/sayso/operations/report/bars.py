"""The geometry of a chart of stacked bars over time. Pure.

Every length is a percentage of the plot, so the bars fit any screen and the text keeps its size.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")

_UNITS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
_WIDEST_BAR = 12
_LABELS = 4
"""As many dates as fit under a chart on a phone."""


class Timeline(NamedTuple):
    start: datetime
    end: datetime
    unit: str

    @property
    def slots(self) -> list[datetime]:
        step = _UNITS[self.unit]
        return [self.start + n * step for n in range((self.end - self.start) // step + 1)]

    def label(self, slot: datetime) -> str:
        day = f"{slot.day} {slot:%b}"
        if self.unit == "hour":
            return f"{slot:%H:%M}" if slot.hour else day
        return day

    def group(self, items: Iterable[Item], when: Callable[[Item], datetime]) -> list[list[Item]]:
        """The items of each slot. One that came while the report was being read joins the last."""
        groups: list[list[Item]] = [[] for _ in self.slots]
        for item in items:
            place = (when(item).astimezone(UTC) - self.start) // _UNITS[self.unit]
            groups[min(place, len(groups) - 1)].append(item)
        return groups


class Series(NamedTuple):
    name: str
    colour: str
    """A class of the style sheet."""
    values: Sequence[float | None]
    """One for each slot. None where nothing was measured."""


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    title: str


@dataclass(frozen=True)
class Chart:
    timeline: Timeline
    series: Sequence[Series]
    spell: Callable[[float], str]
    """Writes a value with its unit."""
    least_step: float = 1
    """Between two lines of the scale."""
    stacked: bool = True
    """If not, each series includes the one before it, as a percentile does the median."""

    @property
    def is_empty(self) -> bool:
        return all(value is None for series in self.series for value in series.values)

    def rows(self) -> Iterator[tuple[str, list[str]]]:
        """The same figures as a table, without the slots that have none."""
        for slot, values in self._slots():
            if any(value is not None for value in values):
                yield self._name(slot), ["–" if v is None else self.spell(v) for v in values]

    def bars(self) -> Iterator[Bar]:
        pitch, top = 100 / len(self.timeline.slots), self._scale()[-1]
        width = min(pitch * 0.75, _WIDEST_BAR)
        for place, (slot, values) in enumerate(self._slots()):
            x, below = (place + 0.5) * pitch - width / 2, 0.0
            for series, value in zip(self.series, values, strict=True):
                if value:
                    above = below + value if self.stacked else value
                    y, height = 100 * (1 - above / top), 100 * (above - below) / top
                    title = f"{self._name(slot)}, {series.name}: {self.spell(value)}"
                    yield Bar(x, y, width, height, series.colour, title)
                    below = above

    def lines(self) -> list[tuple[float, str]]:
        scale = self._scale()
        return [(100 * (1 - value / scale[-1]), self.spell(value)) for value in scale]

    def labels(self) -> list[tuple[float, str]]:
        slots = self.timeline.slots
        places = range(0, len(slots), math.ceil(len(slots) / _LABELS))
        return [(100 * (n + 0.5) / len(slots), self.timeline.label(slots[n])) for n in places]

    def _slots(self) -> Iterator[tuple[datetime, list[float | None]]]:
        for place, slot in enumerate(self.timeline.slots):
            yield slot, [series.values[place] for series in self.series]

    def _name(self, slot: datetime) -> str:
        hour = f" {slot:%H:%M}" if self.timeline.unit == "hour" else ""
        return f"{slot:%Y-%m-%d}{hour}"

    def _scale(self) -> list[float]:
        """Round numbers from 0 to at least the highest bar, at most five steps apart."""
        heights = ([value or 0 for value in values] for _, values in self._slots())
        highest = max(self.least_step, *(sum(h) if self.stacked else max(h) for h in heights))
        # Shares of a whole can add up to slightly more than it, by rounding errors.
        highest = round(highest, 9)
        power = 10 ** math.floor(math.log10(highest / 5))
        step = next(power * n for n in (1, 2, 5, 10) if power * n * 5 >= highest)
        step = max(step, self.least_step)
        return [n * step for n in range(math.ceil(highest / step) + 1)]
