"""Which of the app's objects a response holds, and which of them an answer may mention."""

import json
from pathlib import Path

import pytest
from pydantic_core import to_json

from sayso.contracts.limits import OBJECTS_PER_RESULT, REPORTED_BYTES
from sayso.contracts.links import AppObject
from sayso.contracts.manifest import LinkRule
from sayso.contracts.names import filters_of, held_by, key_of
from sayso.contracts.objects import Found, held_to, mentioned, objects_in

# The page's rules are held to the same cases.
CASES = json.loads(Path(__file__).with_name("objects.json").read_text())
ORIGIN = "https://app.test"
THINGS = [LinkRule(names=["#{id}", "{name}"], url="/things/{id}")]


def thing(url, *names):
    return AppObject(names=names, url=url)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_shared_cases(case):
    rules = [LinkRule(**rule) for rule in case["rules"]]
    room = case.get("room", REPORTED_BYTES)
    found = objects_in(case["response"], rules, ORIGIN, room, case.get("arguments"))
    assert json.loads(to_json(found.objects)) == case["objects"]
    assert list(found.omitted_names) == case["omitted_names"]
    assert found.omitted_names == filters_of(case["omitted"])


@pytest.mark.parametrize(
    "url",
    [
        "https://other.test/1",
        "https://app.test.other.test/1",
        "https://app.test@other.test/1",
        "https://app.test:8443/1",
        "http://app.test/1",
        "javascript:alert(1)//https://app.test/",
        "/relative",
        "",
    ],
)
def test_an_object_of_another_site_is_dropped_and_still_puts_its_name_in_doubt(url):
    ours = thing(f"{ORIGIN}/2", "#2", "Fix login")
    found = held_to([ORIGIN], Found((thing(url, "fix login"), ours)))
    assert found.objects == (ours,)
    assert mentioned("Fix login is #2.", *found) == (thing(ours.url, "#2"),)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Fix login", "see FIX\n  LOGIN."),
        ("Don't re-run", "Don\N{RIGHT SINGLE QUOTATION MARK}t re\N{EN DASH}run"),
        ("snake_case *now*", r"**snake\_case** \*now\*"),
        ("R&D plan", "the R&amp;D plan"),
        ("a &amp; b", "`a &amp; b`"),
        ("Café Straße", "CAFE\N{COMBINING ACUTE ACCENT} STRASSE"),
        ("#12", "issue 12"),
        ("🎉", "🎉"),
    ],
)
def test_a_mention_is_found_however_it_is_written(name, text):
    wanted, other = thing("/1", name), thing("/2", "Something else")
    assert mentioned(text, [other, wanted]) == (wanted,)


def test_every_namesake_of_a_mentioned_object_comes_with_it():
    objects = thing("/a/1", "#1", "Fix login"), thing("/b/1", "#1", "Other"), thing("/b/2", "#2")
    assert mentioned("Fix login", objects) == objects[:2]


@pytest.mark.parametrize("padding", ["", " and so on" * 25])
def test_a_namesake_beyond_a_limit_keeps_the_name_in_doubt(padding):
    rows = [{"id": n, "name": f"Row {n}{padding}"} for n in range(3000)]
    rows[0]["name"], rows[-1]["name"] = "Twin", "TWIN"
    found = objects_in(rows, THINGS, ORIGIN)
    assert 300 < len(found.objects) <= OBJECTS_PER_RESULT
    assert len(to_json(found.objects)) <= REPORTED_BYTES + 1
    assert mentioned("Twin", *found) == (thing(f"{ORIGIN}/things/0", "#0"),)


def test_a_filter_holds_every_name_that_it_was_given_and_few_others():
    given, others = ({key_of(f"{word} {n}") for n in range(5000)} for word in ("Row", "Other"))
    filters = filters_of(given)
    assert held_by(filters, given) == given
    assert len(held_by(filters, others)) < 50
