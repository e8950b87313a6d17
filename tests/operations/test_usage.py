import json
from datetime import UTC, datetime, timedelta

import pytest

from sayso.chat_agent.counting import count_call
from sayso.contracts.base import SaysoError
from sayso.contracts.history import Usage
from sayso.contracts.people import User
from sayso.contracts.subjects import Address
from sayso.contracts.usage import DailyUsage
from sayso.operations.prices import load_prices

PRICES = """\
currency: EUR
per_million_tokens:
  bedrock:large: {input: 3, output: 15, cache_read: 0.3}
"""


@pytest.fixture
def prices(tmp_path):
    (path := tmp_path / "prices.yaml").write_text(PRICES)
    return path


@pytest.fixture
def usage(run_sayso, bus, nats_url):
    return lambda *flags: run_sayso("usage", *flags, env={"SAYSO_NATS_URL": nats_url})


@pytest.fixture
def spend(bus):
    async def spend(name, model="bedrock:large", *, days_ago=0, assistant=None, **tokens):
        user = User(issuer="https://app.test", subject=name)
        call = DailyUsage(
            day=datetime.now(UTC).date() - timedelta(days=days_ago),
            assistant=assistant,
            model=model,
            calls=1,
            usage=Usage(**{f"{kind}_tokens": number for kind, number in tokens.items()}),
            estimated_tokens=0,
        )
        await count_call(bus, Address(user.owner, "c"), user, call)

    return spend


async def test_each_kind_of_token_has_its_price(usage, spend, prices):
    await spend("ada", input=1_000_000, output=100_000)
    await spend("bo", cache_read=2_000_000, assistant="shop")

    by_user = (await usage("--by", "user", "--prices", prices)).out
    by_assistant = json.loads((await usage("--by", "assistant", "--prices", prices, "--json")).out)

    assert by_user.splitlines()[2:] == [
        "User   Calls      Input   Output  Cache read  Cache write     Tokens     EUR",
        "bo         1          0        0   2,000,000            0  2,000,000  0.6000",
        "ada        1  1,000,000  100,000           0            0  1,100,000  4.5000",
        "Total      2  1,000,000  100,000   2,000,000            0  3,100,000  5.1000",
    ]
    costs = [(group["assistant"], group["cost"]) for group in by_assistant["groups"]]
    assert (costs, by_assistant["total"]["cost"]) == ([("shop", 0.6), (None, 4.5)], 5.1)


async def test_what_has_no_price_is_named_and_is_never_free(usage, spend, prices):
    await spend("ada", input=1_000_000, cache_write=5)
    await spend("ada", "gemini:small", input=7)

    text = (await usage("--prices", prices)).out
    whole = json.loads((await usage("--prices", prices, "--json")).out)["total"]

    assert "over 3.0000" in text
    assert "no price: bedrock:large (cache_write), gemini:small." in text
    assert whole["cost"] is None
    assert whole["unpriced"] == ["bedrock:large (cache_write)", "gemini:small"]


@pytest.mark.parametrize(("since", "tokens"), [("0s", 1), ("7d", 11), ("0001-01-01", 111)])
async def test_since_takes_whole_days_and_reaches_past_the_events(usage, spend, since, tokens):
    for days_ago, number in [(0, 1), (7, 10), (400, 100)]:
        await spend("ada", days_ago=days_ago, input=number)
    whole = json.loads((await usage("--since", since, "--json")).out)["total"]
    assert whole["total_tokens"] == tokens


async def test_a_users_name_cannot_steer_the_terminal(usage, spend):
    await spend("a\x1b[2J\nb", input=1)
    assert "a\\x1b[2J\\nb" in (await usage("--by", "user")).out


async def test_nothing_used_and_bad_flags_are_said(usage):
    assert (await usage()).out.startswith("No tokens were counted since")
    assert "--since takes" in (await usage("--since", "last week")).err
    assert "missing.yaml" in (await usage("--prices", "missing.yaml")).err
    assert (await usage("--by", "colour")).code == 2


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("input: 3", "input: $3", "input must be a number"),
        ("input: 3", "input: -3", "input must be a number"),
        ("input: 3", "input: true", "input must be a number"),
        ("input: 3", "input: .nan", "input must be a number"),
        ("input: 3", "input: 0,25", "is not a kind of token"),
        ("input: 3", "prompt: 3", "prompt is not a kind of token"),
        ("input: 3", "output: 3", "output is given more than once"),
        ("EUR", "€", "currency must be a code"),
        ("per_million", "per_thousand", "per_thousand_tokens is not a known key"),
        (PRICES, "[]", "the file must be an object"),
    ],
)
def test_a_fault_in_the_prices_is_named(prices, old, new, fault):
    prices.write_text(PRICES.replace(old, new), encoding="utf-8")
    with pytest.raises(SaysoError, match=fault):
        load_prices(prices)
