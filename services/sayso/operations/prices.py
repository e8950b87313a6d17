"""Reads a file of prices, and says what tokens cost by it."""

from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field, StringConstraints, ValidationError
from pydantic_core import ErrorDetails

from sayso.contracts.base import Record, SaysoError
from sayso.contracts.history import Usage
from sayso.manifest.documents import read_document
from sayso.operations.terminal import plain
from sayso.runtime.json_tree import Place, spelled

TokenKind = Literal["input", "output", "cache_read", "cache_write"]

_MILLION = 1_000_000
_Price = Annotated[float, Field(ge=0, le=10**9, strict=True)]


class Cost(NamedTuple):
    amount: Decimal
    """Of the tokens that have a price."""
    unpriced: frozenset[str]
    """The models that have no price, and as `<model> (<kind>)`, the kinds that have none."""

    def text(self, spell: Callable[[Decimal], str]) -> str:
        """A cost that lacks a price must never look whole."""
        amount = spell(self.amount)
        if not self.unpriced:
            return amount
        return f"over {amount}" if self.amount else "no price"


class Prices(Record):
    version: Literal[1] = 1
    currency: Annotated[str, StringConstraints(pattern=r"^[A-Z]{3}$")] = "USD"
    per_million_tokens: dict[str, dict[TokenKind, _Price]]
    """By model, as `vendor:id`."""

    def cost(self, model: str, usage: Usage) -> Cost:
        if (prices := self.per_million_tokens.get(model)) is None:
            return Cost(Decimal(0), frozenset([model]))
        tokens = {kind: getattr(usage, f"{kind}_tokens") for kind in get_args(TokenKind)}
        amount = sum(tokens[kind] * Decimal(str(price)) for kind, price in prices.items())
        unpriced = (f"{model} ({kind})" for kind in tokens if tokens[kind] and kind not in prices)
        return Cost(Decimal(amount) / _MILLION, frozenset(unpriced))


def load_prices(path: Path) -> Prices:
    """Raises one `SaysoError` that lists every fault, a line each."""
    document = read_document(path)
    faults = [(place, "is given more than once") for place in document.duplicate_keys]
    try:
        prices = Prices.model_validate(document.root, extra="forbid")
        if not faults:
            return prices
    except ValidationError as error:
        faults += map(_explain, error.errors())
    lines = (plain(f"{path}: {spelled(place) or 'the file'} {cause}.") for place, cause in faults)
    raise SaysoError("\n".join(lines))


def _explain(fault: ErrorDetails) -> tuple[Place, str]:
    match fault["type"], place := fault["loc"]:
        case "missing", _:
            return place, "is missing"
        case "extra_forbidden" | "invalid_key", _:
            return place, f"is not a known key. The keys are {', '.join(Prices.model_fields)}"
        case "model_type" | "dict_type", _:
            return place, "must be an object with keys"
        case _, ("version",):
            return place, "must be 1"
        case _, ("currency",):
            return place, "must be a code of three capital letters, such as USD"
        case _, (_, _, "[key]"):
            return place[:-1], "must be a model's name, as `vendor:id`"
        case _, (*_, "[key]"):
            return place[:-1], f"is not a kind of token. Those are {', '.join(get_args(TokenKind))}"
    return place, "must be a number from 0 up, such as 0.25, without quotes or a currency sign"
