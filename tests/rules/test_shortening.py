"""A result that is over the limit is still of use, and is the same in the page and the server."""

import json
import random
import subprocess
from pathlib import Path

import pytest
from pydantic_core import to_json

from sayso.contracts.limits import MOST_RESULT_BYTES
from sayso.contracts.projections import project
from sayso.contracts.results import TRUNCATION_NOTE, Shortened
from sayso.contracts.shortening import enforce, shorten

# The page's rules are held to the same cases.
CASES = json.loads(Path(__file__).with_name("shortenings.json").read_text())
PAGE_RULES = Path(__file__).parents[2] / "web/dist/digest.js"
INVOICES = [{"id": n, "customer": f"Customer {n}", "amount": 1234.5 + n} for n in range(87)]


def size(value):
    return len(to_json(value))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_shared_cases(case):
    body, shortened = shorten(case["body"], case["limit"])
    assert (body, shortened and shortened.fields) == (case["shortened"], case["fields"])


def test_a_list_keeps_whole_records_its_count_and_what_stands_around_it():
    cursor = "c" * 1800
    whole = {"data": {"invoices": INVOICES * 2, "info": {"endCursor": cursor}}, "total": 174}
    body, shortened = shorten(whole, 4096)
    *records, note = body["data"]["invoices"]
    assert len(records) > 30
    assert records == INVOICES[: len(records)]
    assert note == "…truncated: 174 items in all"
    assert (body["total"], body["data"]["info"]) == (174, {"endCursor": cursor})
    assert shortened.fields["data.invoices[]"] == ["id", "customer", "amount"]


def test_a_record_that_alone_is_over_the_limit_keeps_every_short_field():
    user = {f"detail_{n}": f"value {n}" for n in range(20)}
    short = {"id": 7, "title": "It breaks", "labels": [{"name": "bug"}], "due": "2030-01-08"}
    (record, note), _ = shorten([{"body": "word " * 900, "user": user} | short] * 50, 4096)
    assert record == short | {"user": user, "body": record["body"]}
    assert record["body"].endswith(TRUNCATION_NOTE)
    assert len(record["body"]) > 2500
    assert note == "…truncated: 50 items in all"


def test_a_map_keyed_by_id_keeps_whole_entries_and_its_ids_stay_out_of_the_outline():
    whole = {f"inv-{each['id']}": each for each in INVOICES} | {"total": 87}
    body, shortened = shorten(whole, 4096)
    assert body.pop(TRUNCATION_NOTE) == "88 fields in all"
    assert body.items() <= whole.items()
    assert body["total"] == 87
    assert len(body) > 50
    assert shortened.fields == {"*": ["id", "customer", "amount"]}


def test_text_full_of_escapes_still_fits_a_frame():
    body, _ = shorten("\x01" * MOST_RESULT_BYTES, MOST_RESULT_BYTES)
    assert size(body) <= MOST_RESULT_BYTES


def test_a_page_that_sends_more_is_held_to_the_projection_and_the_limit():
    sent = [*INVOICES, "…truncated: 500 items in all"]
    fields = {"[]": ["id", "customer"], "[].customer": ["name", TRUNCATION_NOTE]}
    body, shortened = enforce(sent, Shortened(bytes=9, fields=fields), ["id"], 256)
    assert shortened.fields == {"[]": ["id"]}
    assert body[0] == {"id": 0}
    assert body[-1] == "…truncated: 500 items in all"
    assert size(body) + size(shortened.fields) <= 256

    long_outline = Shortened(bytes=9, fields={"@": ["x" * 9000]})
    assert enforce({"id": 1}, long_outline, None, 256)[1].fields == {"@": ["id"]}


def any_value(rng, depth):
    keys = ["id", "name", "items", "total", "next", "é😀", 'a "b"', "__proto__", "user", "text"]
    match rng.randrange(7 if depth else 3) if depth < 3 else rng.randrange(3, 7):
        case 0:
            return rng.choice([None, True, 0, -12.5, 2**53 - 1])
        case 1 | 2:
            return "".join(rng.choices('word é😀"\\\n\x01', k=rng.choice([0, 5, 40, 400])))
        case 3:
            return [any_value(rng, depth - 1) for _ in range(rng.choice([0, 1, 3, 12]))]
        case 4:
            return {f"k{n}": {"id": n, "name": "x" * n} for n in range(rng.choice([4, 30]))}
        case _:
            return {key: any_value(rng, depth - 1) for key in rng.sample(keys, rng.randrange(8))}


@pytest.fixture(scope="module")
def samples():
    rng = random.Random(14)
    projections = [None, None, ["id", "items.user", "text", "user", "k1.name", "k2", "é😀"]]
    bodies = [(any_value(rng, rng.randrange(2, 4)), rng.choice(projections)) for _ in range(400)]
    return [(project(body, paths), paths, rng.choice([256, 700, 4096])) for body, paths in bodies]


def is_part_of(part, whole):
    if isinstance(part, list):
        items = [item for item in part if item != f"…truncated: {len(whole)} items in all"]
        is_marked = len(items) == len(whole) or len(items) < len(part)
        return is_marked and (items == whole[: len(items)] or is_part_of(*items, whole[0]))
    if isinstance(part, dict):
        fields = {key: value for key, value in part.items() if key != TRUNCATION_NOTE}
        is_marked = len(fields) == len(whole) or part[TRUNCATION_NOTE].startswith(f"{len(whole)} ")
        return is_marked and all(is_part_of(value, whole[key]) for key, value in fields.items())
    if isinstance(part, str) and part.endswith(TRUNCATION_NOTE):
        return whole.startswith(part.removesuffix(TRUNCATION_NOTE))
    return part == whole


def test_any_result_fits_says_only_what_is_true_and_passes_the_server_unchanged(samples):
    cut = 0
    for whole, paths, limit in samples:
        body, shortened = shorten(whole, limit)
        assert is_part_of(body, whole)
        assert enforce(body, shortened, paths, limit) == (body, shortened)
        if shortened and not isinstance(body, str):
            cut += 1
            assert size(body) + size(shortened.fields) <= limit
            assert TRUNCATION_NOTE in to_json(body).decode()
    assert cut > 100


def test_the_page_shortens_any_result_as_the_server_does(samples):
    script = f"""
        import {{ json }} from "node:stream/consumers";
        import {{ shorten }} from "{PAGE_RULES.as_uri()}";
        const samples = await json(process.stdin);
        console.log(JSON.stringify(samples.map(([body, , limit]) => shorten(body, limit))));
    """
    node = ["node", "--input-type=module", "--eval", script]
    run = subprocess.run(node, input=to_json(samples), capture_output=True, check=True, timeout=60)
    for (whole, _, limit), in_page in zip(samples, json.loads(run.stdout), strict=True):
        body, shortened = shorten(whole, limit)
        assert in_page["body"] == body
        assert in_page.get("shortened") == (shortened and shortened.model_dump())
