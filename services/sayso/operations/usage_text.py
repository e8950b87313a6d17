"""Totals of tokens as `sayso usage` prints them: a table for people, or JSON for programs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from sayso.contracts.people import User
from sayso.operations.prices import Prices
from sayso.operations.terminal import count, json_line, plain
from sayso.operations.usage import Total, UsageRow, total, totals_by

Grouping = Literal["user", "assistant", "model"]
Group = User | str | None

_HEADINGS = ("Calls", "Input", "Output", "Cache read", "Cache write", "Tokens")
_UNNAMED = {"user": "(erased)", "assistant": "(none)"}


@dataclass(frozen=True)
class UsageTable:
    rows: Sequence[UsageRow]
    since: date
    by: Grouping
    prices: Prices | None

    def as_json(self) -> str:
        groups = [
            {self.by: dict(group) if isinstance(group, User) else group, **_fields(each)}
            for group, each in self._groups().items()
        ]
        return json_line(
            {
                "since": self.since.isoformat(),
                "by": self.by,
                "currency": self.prices.currency if self.prices else None,
                "groups": groups,
                "total": _fields(total(self.rows, self.prices)),
            }
        )

    def as_text(self) -> str:
        period = f"since {self.since} 00:00 UTC"
        if not self.rows:
            return f"No tokens were counted {period}."
        groups, whole = self._groups(), total(self.rows, self.prices)
        issuers = {group.issuer for group in groups if isinstance(group, User)}
        table = [
            [self.by.title(), *_HEADINGS, *([self.prices.currency] if self.prices else [])],
            *([self._name(g, len(issuers) > 1), *_cells(each)] for g, each in groups.items()),
            ["Total", *_cells(whole)],
        ]
        return "\n".join([f"Tokens {period}", "", *_aligned(table), *_notes(whole)])

    def _groups(self) -> dict[Group, Total]:
        def group_of(row: UsageRow) -> Group:
            groups = {"user": row.user, "assistant": row.used.assistant, "model": row.used.model}
            return groups[self.by]

        return totals_by(group_of, self.rows, self.prices)

    def _name(self, group: Group, with_issuer: bool) -> str:
        if isinstance(group, User):
            return plain(f"{group.subject} of {group.issuer}" if with_issuer else group.subject)
        return plain(group or _UNNAMED[self.by])


def _fields(total: Total) -> dict[str, object]:
    """A program gets no `cost` unless it is the whole cost."""
    cost = total.cost
    return {
        "calls": total.calls,
        **dict(total.usage),
        "total_tokens": total.usage.total,
        "estimated_tokens": total.estimated_tokens,
        "cost": float(cost.amount) if cost and not cost.unpriced else None,
        "unpriced": sorted(cost.unpriced) if cost else [],
    }


def _cells(total: Total) -> list[str]:
    numbers = [total.calls, *dict(total.usage).values(), total.usage.total]
    cost = [total.cost.text("{:,.4f}".format)] if total.cost else []
    return [*(f"{number:,}" for number in numbers), *cost]


def _aligned(table: list[list[str]]) -> Iterator[str]:
    name_width, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, *numbers in table:
        yield "  ".join([name.ljust(name_width), *map(str.rjust, numbers, widths)])


def _notes(whole: Total) -> list[str]:
    notes = []
    if whole.estimated_tokens:
        estimated = count(whole.estimated_tokens, "token")
        notes.append(f"Estimated: {estimated}, of calls for which the vendor gave no count.")
    if whole.cost and whole.cost.unpriced:
        unpriced = plain(", ".join(sorted(whole.cost.unpriced)))
        notes.append(f"Not in the cost, because the file has no price: {unpriced}.")
    return ["", *notes] if notes else []
