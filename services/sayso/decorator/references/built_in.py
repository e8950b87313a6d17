"""The kinds `plans` and `codes`, as pyproject.toml registers them."""

from collections.abc import Iterator

from sayso.decorator.references import current_page, pages, provisions, sheet_titles, sheets
from sayso.decorator.references.reference import Answer, Reference


def find_in_plans(answer: Answer) -> Iterator[Reference]:
    if answer.scope.has_source:
        for rules in current_page, pages, sheets, sheet_titles:
            yield from rules.find(answer.passages, answer.scope)


def find_in_codes(answer: Answer) -> Iterator[Reference]:
    if answer.scope.has_source:
        yield from provisions.find(answer.passages, answer.scope)
